"""What `release` tells the maintainer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from chiaroscuro.pipeline.plan.balance import quotas_of
from chiaroscuro.pipeline.review.identity import same_person_warnings
from chiaroscuro.pipeline.store import releases, review
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.release.card import Audits
from chiaroscuro.release.contents import Contents
from chiaroscuro.release.data_files import HUB_SPLITS
from chiaroscuro.release.judging import judge_test_split
from chiaroscuro.release.licences import doubt_about
from chiaroscuro.release.result import Released, ReleaseOutcome, key_beside
from chiaroscuro.taxonomy.records import Row


def report(contents: Contents, folder: Path, outcome: ReleaseOutcome, audits: Audits) -> Released:
    choice = contents.choice
    changes = contents.changes
    made = contents.made
    splits = split_sizes(contents.rows)
    findings = []
    for part, audit in audits.items():
        findings += [f"{part}, {finding.code}: {finding.message}" for finding in audit.findings]
    return Released(
        version=contents.version,
        folder=folder,
        outcome=outcome,
        scenes=len(contents.rows),
        labels=made.labels,
        splits=splits,
        emotions=_emotions(contents),
        split_emotions={split: _emotions(contents, split) for split in splits},
        left_out=choice.left_out,
        wanted_next=choice.wanted_next,
        size_with_all=choice.size_with_all,
        previous=changes.previous,
        added=len(changes.added),
        removed=len(changes.removed),
        changed=len(changes.changed),
        changes=changes,
        key=key_beside(folder) if made.hides_test_labels else None,
        hard=len(made.hard) if made.hard_scores else None,
        findings=findings,
        test=judge_test_split(contents),
        imported_test_left_out=choice.imported_test_left_out,
        warnings=list(_warnings(contents)),
    )


def split_sizes(rows: Sequence[Row]) -> dict[str, int]:
    counts = Counter(row.split for row in rows)
    return {split: counts[split] for split in HUB_SPLITS if counts[split]}


def _emotions(contents: Contents, split: str | None = None) -> dict[str, int]:
    """How often each emotion occurs in a split, or in the whole release."""
    counts = Counter[str]()
    for row in contents.rows:
        if split is None or row.split == split:
            counts.update(row.version.labels or ())
    return {name: counts[name] for name in contents.project.taxonomy.emotions}


def _warnings(contents: Contents) -> Iterator[str]:
    store = contents.project.store
    made = contents.made
    yield from contents.choice.warnings
    yield from same_person_warnings(store)
    if doubt := doubt_about(contents.project.config.release.license):
        yield doubt

    previous = contents.changes.previous
    follows_format_1 = previous and not releases.made(store, previous)
    moved = review.moved_columns(store)
    if follows_format_1 and moved:
        yield f"{moved} Tell those who read these columns in {previous}."

    yield from _gaps_in_splits(contents)
    wanted_test_scenes = contents.project.config.release.test_scenes or 0
    round_size = quotas_of(contents.project).even_round
    if made.hides_test_labels and round_size <= wanted_test_scenes and wanted_test_scenes % round_size:
        yield (
            f"{wanted_test_scenes:,} test scenes cannot be even, so the public counts tell which emotions have one "
            f"more. Ask for a multiple of {round_size}."
        )
    if narrow := contents.with_fewer_options:
        yield (
            f"{plural(narrow, 'scene')} had their labels chosen within one valence, and keep those options, which "
            "tell their contrast. The card says so. To offer them every emotion, `drop` them and build again."
        )
    if made.hard_scores and not made.hard:
        yield "No scene is hard, so there is no `hard` config."
    if "no headroom" in made.hard_scores:
        yield "There is no headroom: the best model is level with the annotators. The card says so."

    wanted = ["contact"]
    if made.labels == "gold":
        wanted += ["annotators", "guidelines", "pay"]
    if blank := [f"release.{key}" for key in wanted if not getattr(contents.project.config.release, key)]:
        yield f"The card shows what is left unstated. Set {', '.join(blank)} in chiaroscuro.yaml."
    if blank := [f"release.{key}" for key in ("repo", "authors") if not getattr(contents.project.config.release, key)]:
        yield f"croissant.json meets its spec only with {' and '.join(blank)} set."


def _gaps_in_splits(contents: Contents) -> Iterator[str]:
    """A warning for each split that is large enough for every emotion, and lacks one."""
    overall = _emotions(contents)
    for split, size in split_sizes(contents.rows).items():
        lacking = [name for name, count in _emotions(contents, split).items() if overall[name] and not count]
        if lacking and size >= 2 * len(overall):
            yield f"The {split} split has no scene for {', '.join(lacking)}. Building more scenes adds some."
