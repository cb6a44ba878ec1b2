"""Compare what the generators of a pilot wrote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from chiaroscuro.evaluation.intervals import Interval, share_interval, total_interval
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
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


class Trial(NamedTuple):
    """One attempt, and what one generator wrote for it."""

    attempt: Attempt
    written: Written

    @property
    def outcome(self) -> Outcome:
        return self.written.outcome

    @property
    def is_accepted(self) -> bool:
        return not self.outcome.reason


class Estimate(NamedTuple):
    value: float
    interval: Interval


def compare(project: Project, piloted: Piloted) -> dict[str, GeneratorFigures]:
    """Return each generator's figures, by its label."""
    if not piloted.attempts:
        return {}
    figures = {}
    for generator in project.config.all_generators():
        trials = [Trial(attempt, by_generator[generator.label]) for attempt, by_generator in piloted.attempts]
        figures[generator.label] = _figures(project, generator.public_name, trials)
    return figures


def _figures(project: Project, model: str, trials: Sequence[Trial]) -> GeneratorFigures:
    accepted = [trial for trial in trials if trial.is_accepted]
    estimates = _shares(trials) | _rates_per_scene(trials, len(accepted))
    values = {name: estimate.value for name, estimate in estimates.items()}
    return GeneratorFigures(
        model=model,
        prompt_hash=trials[0].outcome.prompt_hash,
        attempts=len(trials),
        scenes=len(accepted),
        first_pass=values["first_pass"],
        judge_agreement=values.get("judge_agreement"),
        stock_words=values.get("stock_words"),
        repairs_per_scene=values.get("repairs_per_scene"),
        calls_per_scene=values.get("calls_per_scene"),
        cost_per_scene=values.get("cost_per_scene"),
        intervals={name: estimate.interval for name, estimate in estimates.items()},
        habits=_word_habits(project, accepted),
        violations=_violation_counts(trials),
    )


def _shares(trials: Sequence[Trial]) -> dict[str, Estimate]:
    """Estimate the figures that are shares of the versions, leaving out any that no attempt bears on."""
    habits = load_habits()
    verdicts_by_trial = [_first_verdicts(trial.outcome) for trial in trials]
    shares_by_figure = {
        "first_pass": [_first_pass_share(trial.outcome) for trial in trials],
        "judge_agreement": [fmean(verdicts) for verdicts in verdicts_by_trial if verdicts],
        "stock_words": [_stock_word_share(trial, habits) for trial in trials if trial.is_accepted],
    }
    estimates = {}
    for name, shares in shares_by_figure.items():
        if interval := share_interval(shares):
            estimates[name] = Estimate(fmean(shares), interval)
    return estimates


def _first_pass_share(outcome: Outcome) -> float:
    valid = 0
    for mode in MODES:
        steps = outcome.steps_of(mode)
        if steps and not steps[0].violations:
            valid += 1
    return valid / len(MODES)


def _first_verdicts(outcome: Outcome) -> list[bool]:
    """Say, for each version that the judge saw, whether it agreed the first time.

    Later verdicts say nothing: a judge that sends versions back for repair agrees with all of them in the end.
    """
    verdicts = []
    for mode in MODES:
        first_judged = next((step for step in outcome.steps_of(mode) if step.judge), None)
        if first_judged:
            sent_back = any(violation.validator == "judge" for violation in first_judged.violations)
            verdicts.append(not first_judged.doubts and not sent_back)
    return verdicts


def _stock_word_share(trial: Trial, habits: Mapping[str, Sequence[str]]) -> float:
    """Return the share of a scene's versions with a word that the packaged list has for one of its emotions."""
    terms = [term for emotion in trial.attempt.slot.pair for term in habits.get(emotion, ())]
    sentences = [step.version.sentence for step in trial.outcome.final_steps() if step.version]
    return fmean(_has_any_term(sentence, terms) for sentence in sentences)


def _has_any_term(sentence: str, terms: Sequence[str]) -> bool:
    padded = f" {' '.join(words(sentence))} "
    return any(f" {term} " in padded for term in terms)


def _rates_per_scene(trials: Sequence[Trial], scenes: int) -> dict[str, Estimate]:
    """Estimate the repairs, calls and cost for each accepted scene. Cost is left out unless every reply has one."""
    if not scenes:
        return {}

    def rate(counts: Sequence[int], least: int = 0, unit: float = 1.0) -> Estimate:
        value, low, high = (unit * (least + total / scenes) for total in (sum(counts), *total_interval(counts)))
        return Estimate(value, (low, high))

    extra_calls = [_extra_calls(trial) for trial in trials]
    rates = {
        "repairs_per_scene": rate([trial.outcome.repairs for trial in trials]),
        "calls_per_scene": rate(extra_calls, least=LEAST_CALLS),
    }
    costs = [reply.cost for trial in trials for reply in trial.written.replies]
    if None not in costs:
        cost_per_call = sum(filter(None, costs)) / len(costs)
        rates["cost_per_scene"] = rate(extra_calls, least=LEAST_CALLS, unit=cost_per_call)
    return rates


def _extra_calls(trial: Trial) -> int:
    """Count the calls beyond the least that a scene needs. All the calls of a failed attempt are extra."""
    calls = len(trial.written.replies)
    return calls - LEAST_CALLS if trial.is_accepted else calls


def _word_habits(project: Project, accepted: Sequence[Trial]) -> list[str]:
    steered_project = replace(project, config=project.config.overridden({"steer_vocabulary": True}))
    vocabulary = Vocabulary(steered_project, False)
    for trial in accepted:
        vocabulary.add([step.version for step in trial.outcome.final_steps() if step.version])
    return [f"'{term}' in {share:.0%} of {group}" for group, term, share in vocabulary.strongest()[:HABITS_NAMED]]


def _violation_counts(trials: Sequence[Trial]) -> dict[str, int]:
    counts = Counter[str]()
    for trial in trials:
        for step in trial.outcome.steps:
            counts.update(f"{violation.validator}/{violation.code}" for violation in step.violations)
    return dict(counts.most_common())


_LABELS = {
    "first_pass": "Valid at the first pass",
    "repairs_per_scene": "Repairs for each scene",
    "calls_per_scene": "Calls for each scene",
    "cost_per_scene": "Cost for each scene",
    "judge_agreement": "The judge agrees",
    "stock_words": "Sentences with a stock word",
}


_BETTER_IF_HIGHER = ("first_pass", "judge_agreement")


def verdict(generators: dict[str, GeneratorFigures], stopped: str | None) -> str:
    attempts = plural(next(iter(generators.values())).attempts, "attempt")
    if stopped:
        return (
            f"This pilot is incomplete, and ranks nobody. {stopped} It shows only the {attempts} that every generator "
            "finished. Those are the easy ones, which flatters a generator that needs many repairs."
        )
    if len(generators) == 1:
        return f"One generator made {attempts}. To compare several, list them under `generators` in chiaroscuro.yaml."
    clear = _clear_differences(generators)
    if not clear:
        return f"All intervals overlap, so {attempts} each cannot tell the generators apart. Read their sentences."
    return f"After {attempts} each, these intervals do not overlap: {'; '.join(clear)}."


def _clear_differences(generators: dict[str, GeneratorFigures]) -> list[str]:
    """Describe each case in which one generator's interval lies wholly above another's."""
    differences = []
    for name, label in _LABELS.items():
        intervals = {
            generator: figures.intervals[name] for generator, figures in generators.items() if name in figures.intervals
        }
        for upper, lower in permutations(intervals, 2):
            floor, _ = intervals[upper]
            _, ceiling = intervals[lower]
            if floor > ceiling:
                better, worse = (upper, lower) if name in _BETTER_IF_HIGHER else (lower, upper)
                differences.append(f"{better} does better than {worse} on '{label.lower()}'")
    return differences


def summary(generators: dict[str, GeneratorFigures]) -> Section:
    columns = generators.values()
    rows: list[list[Cell]] = [
        ["Model", *(figures.model for figures in columns)],
        ["Prompts", *(figures.prompt_hash for figures in columns)],
        ["Scenes", *(f"{figures.scenes} of {figures.attempts}" for figures in columns)],
    ]
    for name, label in _LABELS.items():
        rows.append([label, *(_with_interval(figures, name) for figures in columns)])
    rows.append(["Word habits", *("; ".join(figures.habits) or "none seen" for figures in columns)])
    rows.append(["Commonest violation", *(next(iter(figures.violations), "none") for figures in columns)])
    first_pass_intervals = [figures.intervals["first_pass"] for figures in columns]
    return Section(
        title="Generators",
        text="With 95% intervals. Calls and cost leave the judge out. A stock word is one that models often use to "
        "mark that emotion.",
        table=Table(header=["", *generators], rows=rows),
        plot=Bars(
            labels=list(generators),
            series={"valid": [100 * figures.first_pass for figures in columns]},
            axis="% of versions valid at the first pass",
            intervals=[(100 * low, 100 * high) for low, high in first_pass_intervals],
        ),
    )


def _with_interval(figures: GeneratorFigures, name: str) -> str | None:
    if name not in figures.intervals:
        return None
    low, high = figures.intervals[name]
    return f"{_formatted(name, getattr(figures, name))} ({_formatted(name, low)}–{_formatted(name, high)})"


def _formatted(name: str, value: float) -> str:
    if name == "cost_per_scene":
        return dollars(value)
    if name.endswith("_per_scene"):
        return f"{value:.1f}"
    return f"{value:.0%}"


def side_by_side(piloted: Piloted) -> list[Section]:
    """Return a table for each attempt, with every generator's sentences next to one another."""
    sections = []
    for number, (attempt, by_generator) in enumerate(piloted.attempts, 1):
        rows = []
        for mode in MODES:
            rows.append([mode, *(_sentence_with_notes(written.outcome, mode) for written in by_generator.values())])
        title = f"{number}. {' and '.join(attempt.slot.pair)}, {attempt.slot.scenario_type}"
        sections.append(Section(title=title, table=Table(header=["", *by_generator], rows=rows)))
    return sections


def _sentence_with_notes(outcome: Outcome, mode: Mode) -> str:
    steps = outcome.steps_of(mode)
    last = steps[-1] if steps else None
    if not last or not last.version:
        return f"None ({outcome.reason})."
    notes = []
    if len(steps) > 1:
        notes.append(plural(len(steps) - 1, "repair"))
    notes += [f"{fault.validator}/{fault.code}" for fault in (*last.violations, *last.doubts)]
    if not notes:
        return last.version.sentence
    return f"{last.version.sentence} [{', '.join(notes)}]"
