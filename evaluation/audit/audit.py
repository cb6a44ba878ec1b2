"""Run every check on a set, and say what is wrong with it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from scipy.stats import binomtest

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit import repetition, shortcuts
from chiaroscuro.evaluation.audit.cases import Case, Finding, case_of, one_per_scene
from chiaroscuro.evaluation.audit.confounds import ALPHA, Test, confounds
from chiaroscuro.pipeline.operations.status import Yield
from chiaroscuro.pipeline.plan.quotas import emotion_shares
from chiaroscuro.pipeline.project import Project
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.validators.suite import violations

# How far an emotion may be from its share, beyond one scene.
IMBALANCE = 0.1
COMMON_FRAME = 0.4
SHORTCUT_ACCURACY = 60
GROUPS_LISTED = 100


class Audit(Record):
    rows: int
    scenes: int
    verdict: str
    findings: list[Finding]
    balance: dict[str, dict[str, int]]
    confounds: list[Test]
    baselines: list[shortcuts.Baseline]
    telling_words: dict[str, list[str]]
    diversity: repetition.Diversity
    near_duplicates: list[list[str]]
    split_leaks: list[list[str]]
    # Rows that fail each strict validator.
    violations: dict[str, int]
    work: Yield | None


def audit(rows: Iterable[Row], project: Project, work: Yield | None = None) -> Audit:
    cases, failures, invalid = [], Counter[str](), 0
    for row in rows:
        cases.append(case_of(row, project.rules))
        failed = {violation.validator for violation in violations(row.version, project.rules, "strict")}
        failures.update(sorted(failed))
        invalid += bool(failed)
    if not cases:
        raise InputError("There are no scenes to audit. Run `build` or `import` first.")
    scenes = one_per_scene(cases)
    balance, tests = _balance(cases, scenes, project), confounds(cases)
    baselines, diversity = shortcuts.baselines(cases), repetition.diversity(cases)
    duplicates = repetition.duplicate_groups(cases)
    leaks = repetition.split_leaks(cases, duplicates)
    findings = [Finding(code=test.code, message=test.message, p=test.p) for test in tests if test.raised]
    findings += [*_imbalance(balance["emotions"], project), *_shortcuts(baselines), *_frames(diversity, len(cases))]
    for code, groups, what in (
        ("near_duplicates", duplicates, "of near-duplicate scenes"),
        ("split_leak", leaks, "of versions or near-duplicates in more than one split"),
    ):
        if groups:
            message = f"{len(groups):,} group(s) {what}, such as {', '.join(groups[0][:3])}."
            findings.append(Finding(code=code, message=message))
    if invalid:
        message = f"{invalid:,} of {len(cases):,} rows fail a strict validator. `validate` shows where."
        findings.append(Finding(code="invalid_rows", message=message))
    return Audit(
        rows=len(cases),
        scenes=len(scenes),
        verdict=_verdict(findings, tests, len(scenes)),
        findings=findings,
        balance=balance,
        confounds=tests,
        baselines=baselines,
        telling_words=shortcuts.telling_words(cases),
        diversity=diversity,
        near_duplicates=duplicates[:GROUPS_LISTED],
        split_leaks=leaks[:GROUPS_LISTED],
        violations=dict(failures.most_common()),
        work=work,
    )


def _balance(cases: Sequence[Case], scenes: Sequence[Case], project: Project) -> dict[str, dict[str, int]]:
    pairs = Counter(case.pair for case in scenes if case.pair)
    emotions = Counter(emotion for pair in pairs.elements() for emotion in pair)
    return {
        "emotions": {name: emotions[name] for name in project.taxonomy.emotions},
        "pairs": {"/".join(pair): pairs[pair] for pair in project.taxonomy.pairs()},
        "scenario_types": dict(sorted(Counter(case.scenario_type for case in scenes if case.scenario_type).items())),
        "modes": dict(sorted(Counter(case.mode for case in cases if case.mode).items())),
    }


def _imbalance(counts: dict[str, int], project: Project) -> Iterator[Finding]:
    for shares in emotion_shares(project.taxonomy, project.config.weights):
        total = sum(counts[name] for name in shares)
        off = {name: counts[name] - total * float(share) for name, share in shares.items()}
        if any(abs(off[name]) >= max(1, IMBALANCE * total * float(shares[name])) for name in shares):
            least, most = min(off, key=off.__getitem__), max(off, key=off.__getitem__)
            message = f"Of {total:,} scenes, {counts[most]:,} have {most} and {counts[least]:,} have {least}."
            yield Finding(code="emotion_imbalance", message=message)


def _shortcuts(baselines: Sequence[shortcuts.Baseline]) -> Iterator[Finding]:
    for baseline in baselines:
        accuracy = baseline.valence_accuracy or 0
        p = binomtest(round(accuracy / 100 * baseline.scenes), baseline.scenes, alternative="greater").pvalue
        if accuracy >= SHORTCUT_ACCURACY and p < ALPHA:
            message = f"From the {baseline.name}, a model tells who is the positive person {accuracy:.0f}% of the time."
            yield Finding(code=f"{baseline.name.split()[0]}_shortcut", message=message, p=p)


def _frames(diversity: repetition.Diversity, rows: int) -> Iterator[Finding]:
    for verb, shares in (("open with", diversity.openings), ("hold", diversity.links)):
        for word, share in shares.items():
            if share >= COMMON_FRAME and rows >= shortcuts.MIN_SCENES:
                yield Finding(code="repeated_frame", message=f"{share:.0%} of the sentences {verb} '{word}'.")


def _verdict(findings: Sequence[Finding], tests: Sequence[Test], scenes: int) -> str:
    raised, untested = sum(test.raised for test in tests), sum(test.p is None for test in tests)
    if raised:
        counts = f"{len(findings)} finding(s) in {scenes:,} scenes, {raised} of them confounds"
        return f"{counts}: a model could score here without understanding."
    verdict = f"No confound found in {scenes:,} scenes, " + (
        f"but {len(findings)} other finding(s)." if findings else "and no other fault."
    )
    if untested:
        verdict += f" {untested} of the {len(tests)} confound tests could not run on these rows."
    return verdict + (" With so few scenes, only a gross fault would show." if scenes < shortcuts.MIN_SCENES else "")
