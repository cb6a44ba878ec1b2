"""Compare what the generators of a pilot wrote."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean

from chiaroscuro.evaluation.intervals import Interval, share_interval, total_interval
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.pipeline.generation.vocabulary import Vocabulary
from chiaroscuro.pipeline.operations.pilot import Piloted, Written
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome
from chiaroscuro.pipeline.support.console import dollars, plural
from chiaroscuro.taxonomy.lexicon import load_habits
from chiaroscuro.taxonomy.records import MODES, Mode, Record
from chiaroscuro.validators.text import words

# A draft and two renders.
LEAST_CALLS = 3
HABITS_NAMED = 4


class GeneratorFigures(Record):
    model: str
    prompt_hash: str
    attempts: int
    scenes: int
    # Shares of the versions. A draft that failed counts as two versions that did.
    first_pass: float
    judge_agreement: float | None
    stock_words: float | None
    repairs_per_scene: float | None
    calls_per_scene: float | None
    cost_per_scene: float | None
    # 95%, for each of the six figures above that there is.
    intervals: dict[str, Interval]
    habits: list[str]
    violations: dict[str, int]


def compare(project: Project, piloted: Piloted) -> dict[str, GeneratorFigures]:
    return {
        one.label: _figures(project, one.public_name, [(attempt, by[one.label]) for attempt, by in piloted.attempts])
        for one in project.config.all_generators()
        if piloted.attempts
    }


def _figures(project: Project, model: str, work: Sequence[tuple[Attempt, Written]]) -> GeneratorFigures:
    outcomes = [written.outcome for _, written in work]
    accepted = [(attempt, own.outcome) for attempt, own in work if not own.outcome.reason]
    shares = {
        "first_pass": [
            fmean(bool(steps := own.steps_of(mode)) and not steps[0].violations for mode in MODES) for own in outcomes
        ],
        "judge_agreement": [fmean(verdicts) for own in outcomes if (verdicts := _first_verdicts(own))],
        "stock_words": _stock_words(accepted),
    }
    figures = {name: fmean(own) if own else None for name, own in shares.items()}
    intervals = {name: found for name, own in shares.items() if (found := share_interval(own))}
    figures |= dict.fromkeys(("repairs_per_scene", "calls_per_scene", "cost_per_scene"))
    if scenes := len(accepted):
        costs = [reply.cost for _, own in work for reply in own.replies]
        extra = [len(own.replies) - LEAST_CALLS * (not own.outcome.reason) for _, own in work]
        rates = {
            "repairs_per_scene": ([own.repairs for own in outcomes], 0, 1.0),
            "calls_per_scene": (extra, LEAST_CALLS, 1.0),
        }
        if None not in costs:
            rates["cost_per_scene"] = (extra, LEAST_CALLS, sum(filter(None, costs)) / len(costs))
        for name, (counts, least, unit) in rates.items():
            figures[name], low, high = (unit * (least + n / scenes) for n in (sum(counts), *total_interval(counts)))
            intervals[name] = low, high
    vocabulary = Vocabulary(replace(project, config=project.config.overridden({"steer_vocabulary": True})), False)
    for _, outcome in accepted:
        vocabulary.add([step.version for step in outcome.final_steps() if step.version])
    faults = Counter(f"{v.validator}/{v.code}" for own in outcomes for step in own.steps for v in step.violations)
    return GeneratorFigures(
        model=model,
        prompt_hash=outcomes[0].prompt_hash,
        attempts=len(work),
        scenes=scenes,
        intervals=intervals,
        habits=[f"'{term}' in {share:.0%} of {group}" for group, term, share in vocabulary.strongest()[:HABITS_NAMED]],
        violations=dict(faults.most_common()),
        **figures,
    )


def _first_verdicts(outcome: Outcome) -> list[bool]:
    """A judge that sends versions back for repair agrees with all of them in the end."""
    firsts = (next((step for step in outcome.steps_of(mode) if step.judge), None) for mode in MODES)
    return [not (step.doubts or any(v.validator == "judge" for v in step.violations)) for step in firsts if step]


def _stock_words(accepted: Iterable[tuple[Attempt, Outcome]]) -> list[float]:
    """For each scene, the share of its versions with a word that the packaged list has for one of its emotions."""
    habits, shares = load_habits(), []
    for attempt, outcome in accepted:
        texts = [f" {' '.join(words(step.version.sentence))} " for step in outcome.final_steps() if step.version]
        listed = [f" {term} " for emotion in attempt.slot.pair for term in habits.get(emotion, ())]
        shares.append(fmean(any(term in text for term in listed) for text in texts))
    return shares


_LABELS = {
    "first_pass": "Valid at the first pass",
    "repairs_per_scene": "Repairs for each scene",
    "calls_per_scene": "Calls for each scene",
    "cost_per_scene": "Cost for each scene",
    "judge_agreement": "The judge agrees",
    "stock_words": "Sentences with a stock word",
}


def verdict(generators: dict[str, GeneratorFigures]) -> str:
    attempts = plural(next(iter(generators.values())).attempts, "attempt")
    if len(generators) == 1:
        return f"One generator made {attempts}. To compare several, list them under `generators` in chiaroscuro.yaml."
    clear = [
        f"{label.lower()}, {a} is above {b}"
        for name, label in _LABELS.items()
        for (a, first), (b, second) in permutations(generators.items(), 2)
        if name in first.intervals.keys() & second.intervals.keys()
        and first.intervals[name][0] > second.intervals[name][1]
    ]
    if not clear:
        return f"All intervals overlap, so {attempts} each cannot tell the generators apart. Read their sentences."
    return f"After {attempts} each, these intervals do not overlap: {'; '.join(clear)}."


def summary(generators: dict[str, GeneratorFigures]) -> Section:
    def cell(own: GeneratorFigures, name: str) -> str | None:
        if name not in own.intervals:
            return None
        show = dollars if "cost" in name else "{:.1f}".format if name.endswith("scene") else "{:.0%}".format
        return "{} ({}–{})".format(*map(show, (getattr(own, name), *own.intervals[name])))

    everyone = generators.values()
    rows = [
        ["Model", *(own.model for own in everyone)],
        ["Prompts", *(own.prompt_hash for own in everyone)],
        ["Scenes", *(f"{own.scenes} of {own.attempts}" for own in everyone)],
        *([label, *(cell(own, name) for own in everyone)] for name, label in _LABELS.items()),
        ["Word habits", *("; ".join(own.habits) or "none seen" for own in everyone)],
        ["Commonest violation", *(next(iter(own.violations), "none") for own in everyone)],
    ]
    return Section(
        title="Generators",
        text="With 95% intervals. Calls and cost leave the judge out. A stock word is one that models often use to "
        "mark that emotion.",
        table=Table(header=["", *generators], rows=rows),
        plot=Bars(
            labels=list(generators),
            series={"valid": [100 * own.first_pass for own in everyone]},
            axis="% of versions valid at the first pass",
            intervals=[(100 * low, 100 * high) for low, high in (own.intervals["first_pass"] for own in everyone)],
        ),
    )


def side_by_side(piloted: Piloted) -> list[Section]:
    return [
        Section(
            title=f"{number}. {' and '.join(attempt.slot.pair)}, {attempt.slot.scenario_type}",
            table=Table(
                header=["", *by], rows=[[mode, *(_told(own.outcome, mode) for own in by.values())] for mode in MODES]
            ),
        )
        for number, (attempt, by) in enumerate(piloted.attempts, 1)
    ]


def _told(outcome: Outcome, mode: Mode) -> str:
    steps = outcome.steps_of(mode)
    if not steps or not steps[-1].version:
        return f"None ({outcome.reason})."
    notes = [plural(len(steps) - 1, "repair")] * (len(steps) > 1)
    notes += [f"{fault.validator}/{fault.code}" for fault in (*steps[-1].violations, *steps[-1].doubts)]
    return steps[-1].version.sentence + f" [{', '.join(notes)}]" * bool(notes)
