"""Run every check on a set, and say what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit import findings, repetition, shortcuts
from chiaroscuro.evaluation.audit.cases import Case, Finding, case_of, one_per_scene
from chiaroscuro.evaluation.audit.confounds import Test, confounds
from chiaroscuro.evaluation.audit.mixed import mixed_baselines
from chiaroscuro.evaluation.audit.stock_ways import StockWay, stock_ways
from chiaroscuro.evaluation.audit.words import MIN_SCENES, easiest_first
from chiaroscuro.pipeline.operations.status import Yield
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.validators.suite import violations

GROUPS_LISTED = 100
GIVEN_AWAY_LISTED = 3


class Audit(Record):
    rows: int
    scenes: int
    # Those of a project's scenes that are over a quota. They are audited with the rest.
    spares: int
    verdict: str
    findings: list[Finding]
    balance: dict[str, dict[str, int]]
    confounds: list[Test]
    baselines: list[shortcuts.Baseline]
    telling_words: dict[str, list[str]]
    # If words are a shortcut: the ids and sentences of a few scenes that they give away most.
    given_away: dict[str, str]
    stock_ways: list[StockWay]
    diversity: repetition.Diversity
    near_duplicates: list[list[str]]
    split_leaks: list[list[str]]
    # Rows that fail each strict validator.
    violations: dict[str, int]
    work: Yield | None


def audit(
    rows: Iterable[Row], project: Project, work: Yield | None = None, spares: int = 0, checks_balance: bool = True
) -> Audit:
    cases = []
    failures = Counter[str]()
    invalid_rows = 0
    hidden = set()
    for row in rows:
        if row.hidden:
            hidden.add(row.scene_id)
        cases.append(case_of(row, project.rules))
        failed = {violation.validator for violation in violations(row.version, project.rules, "strict")}
        failures.update(sorted(failed))
        if failed:
            invalid_rows += 1
    if not cases:
        raise InputError("There are no scenes to audit. Run `build` or `import` first.")

    scenes = one_per_scene(cases)
    balance = _balance(cases, scenes, project)
    # These tests and baselines are about the positive and the negative person.
    opposite = [case for case in cases if case.is_opposite]
    tests = confounds(opposite)
    baselines = shortcuts.baselines(opposite)
    if len(opposite) < len(cases):
        baselines += mixed_baselines(cases)
    diversity = repetition.diversity(cases)
    duplicates = repetition.duplicate_groups(cases)
    leaks = repetition.split_leaks(cases, duplicates)
    words = shortcuts.telling_words(opposite)
    stock = stock_ways(scenes)

    faults = [findings.finding(test.code, test.message, test.p) for test in tests if test.raised]
    faults += findings.of_shortcuts(baselines, shortcuts.cues(opposite), words)
    faults += findings.of_stock_ways(stock)
    # What is left when a test split's labels are hidden need not be balanced.
    if checks_balance and not hidden:
        faults += findings.imbalance(balance["emotions"], project)
    faults += findings.frames(diversity, len(cases))
    faults += _repetition_findings(duplicates, leaks)
    if invalid_rows:
        message = f"A check of wording and form fails in {invalid_rows:,} of {plural(len(cases), 'sentence')}."
        faults.append(findings.finding("invalid_rows", message))
    faults = findings.worst_first(faults)
    verdict = findings.verdict(faults, tests, len(scenes), spares)
    if len(opposite) < len(cases):
        verdict += " The confound tests cover the opposite scenes, and the baselines for all contrasts cover the rest."
    if hidden:
        verdict += (
            f" The labels of {plural(len(hidden), 'test scene')} are hidden, so no check of balance, confounds or "
            "shortcuts covers them. --key FILE brings them in."
        )
    return Audit(
        rows=len(cases),
        scenes=len(scenes),
        spares=spares,
        verdict=verdict,
        findings=faults,
        balance=balance,
        confounds=tests,
        baselines=baselines,
        telling_words=words,
        given_away=_examples_of_the_word_shortcut(opposite, faults),
        stock_ways=stock,
        diversity=diversity,
        near_duplicates=duplicates[:GROUPS_LISTED],
        split_leaks=leaks[:GROUPS_LISTED],
        violations=dict(failures.most_common()),
        work=work,
    )


def _examples_of_the_word_shortcut(cases: Sequence[Case], faults: Sequence[Finding]) -> dict[str, str]:
    labelled = {case.scene_id for case in cases if case.pair}
    if len(labelled) < MIN_SCENES or not any(fault.code == "word_shortcut" for fault in faults):
        return {}
    return {scene.scene_id: scene.sentence for scene in easiest_first(cases)[:GIVEN_AWAY_LISTED]}


def _repetition_findings(duplicates: Sequence[Sequence[str]], leaks: Sequence[Sequence[str]]) -> Iterator[Finding]:
    if duplicates:
        yield findings.finding("near_duplicates", f"Some scenes are nearly the same: {_described(duplicates)}.")
    if leaks:
        message = f"Some scenes, or near copies of them, are in more than one split: {_described(leaks)}."
        yield findings.finding("split_leak", message)


def _described(groups: Sequence[Sequence[str]]) -> str:
    return f"{plural(len(groups), 'group')}, such as {', '.join(groups[0][:3])}"


def _balance(cases: Sequence[Case], scenes: Sequence[Case], project: Project) -> dict[str, dict[str, int]]:
    pairs = Counter(case.pair for case in scenes if case.pair)
    emotions = Counter(emotion for pair in pairs.elements() for emotion in pair)
    scenario_types = Counter(case.scenario_type for case in scenes if case.scenario_type)
    modes = Counter(case.mode for case in cases if case.mode)
    return {
        "emotions": {name: emotions[name] for name in project.taxonomy.emotions},
        "pairs": {"/".join(pair): pairs[pair] for pair in project.taxonomy.pairs()},
        "scenario_types": dict(sorted(scenario_types.items())),
        "modes": dict(sorted(modes.items())),
        "contrasts": dict(Counter(str(case.contrast) for case in scenes if case.contrast)),
    }


def audit_by(rows: Iterable[Row], project: Project, by: str) -> dict[str, Audit]:
    """Audit each generator's scenes apart, or each prompt's."""
    groups = defaultdict(list)
    for row in rows:
        name = row.provenance.generator if by == "generator" else row.provenance.prompt_hash
        groups[name or "not recorded"].append(row)
    return {name: audit(group, project) for name, group in groups.items()}
