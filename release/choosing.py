"""From a project's scenes to the rows of a release.

A whole release takes one version of each eligible scene, leaves out those that would tie two splits together, takes
the largest balanced set of the rest, and gives each new scene a split. A patch takes the last release's scenes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit.cases import Case, case_of
from chiaroscuro.evaluation.audit.repetition import duplicate_groups
from chiaroscuro.pipeline.plan.balance import quotas_of
from chiaroscuro.pipeline.plan.quotas import (
    emotion_counts,
)
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.release import splits
from chiaroscuro.release.balancing import Kind, balanced_counts
from chiaroscuro.release.eligibility import Versions, eligible_scenes, one_version_each
from chiaroscuro.release.history import Past
from chiaroscuro.taxonomy.records import Row

NOT_QUITE_EVEN = "The emotions are not quite even, because the released test scenes stay. `build` asks for what lacks."


class Choice(NamedTuple):
    # One version of each scene, and then all their versions.
    rows: list[Row]
    paired: list[Row]
    left_out: dict[str, int]
    # The emotions to generate next, so that the scenes over a quota could come in.
    wanted_next: dict[str, int]
    size_with_all: int
    warnings: list[str]
    # Scenes of an imported test split that could be released, and are left out for balance or as near-duplicates.
    imported_test_left_out: list[str]


def choose(project: Project, past: Past, hides_test_labels: bool) -> Choice:
    eligible, left_out = eligible_scenes(project, past)
    candidates = one_version_each(project, eligible, past.ever)

    with_a_split = [row for row in scenes.rows_with_a_split(project.store) if row.version.sentence]
    known_splits = _splits_by_claim(with_a_split, past)
    cases = _cases_of([*with_a_split, *chain.from_iterable(eligible.values())], project)
    near_duplicates = duplicate_groups(list(cases.values()))
    among_known = duplicate_groups([case for case in cases.values() if case.scene_id in known_splits])
    imported = scenes.imported_ids(project.store) & candidates.keys()
    kept_whole = imported if project.config.release.keep_imported else set()
    straddling = splits.would_straddle(known_splits, among_known, near_duplicates) - kept_whole
    for scene_id in straddling & candidates.keys():
        del candidates[scene_id]
        left_out["near_duplicate_in_another_split"] += 1

    kinds = {scene_id: _kind(cases[row.id], past, scene_id in imported) for scene_id, row in candidates.items()}
    under_quotas = [row for scene_id, row in candidates.items() if scene_id not in kept_whole]
    have = Counter(kinds[row.scene_id] for row in under_quotas)
    taken, warnings = _balanced(project, have) if have else (have, [])
    rows = _pick(under_quotas, kinds, taken, project.secret_seed) + [candidates[scene_id] for scene_id in kept_whole]
    rows.sort(key=lambda row: row.id)
    left_out["over_quota"] = len(candidates) - len(rows)

    released = {
        row.scene_id: kinds[row.scene_id]._replace(named=any(cases[row.id].names), generator=row.provenance.generator)
        for row in rows
    }
    split_of = splits.Splitting(project, past, hides_test_labels, released, known_splits).assign(near_duplicates)
    if hides_test_labels:
        warnings += splits.secrecy_warnings(split_of, known_splits)
    wanted_next, size_with_all = _wanted_next(project, have)
    return Choice(
        rows=_with_splits(rows, split_of),
        paired=_with_splits(_all_versions(rows, eligible), split_of),
        left_out=dict(+left_out),
        wanted_next=wanted_next,
        size_with_all=size_with_all,
        warnings=warnings,
        imported_test_left_out=sorted(id for id in imported - released.keys() if known_splits.get(id) == "test"),
    )


def choose_patch(project: Project, past: Past) -> Choice:
    """The scenes of the last release as they are now. Nothing is added, and nothing is rebalanced."""
    unfiltered = project.with_config(project.config.overridden({"release": {"generators": (), "prompt_hashes": ()}}))
    members = past.to_patch()
    eligible, left_out = eligible_scenes(unfiltered, past)
    kept = {scene_id: rows for scene_id, rows in eligible.items() if scene_id in members}
    if not kept:
        raise InputError(f"No scene of {past.previous} is left to patch. Make a whole release, without --patch.")
    left_out["not_in_the_patched_release"] = len(eligible) - len(kept)
    rows = sorted(one_version_each(project, kept, members).values(), key=lambda row: row.id)
    return Choice(rows, _all_versions(rows, kept), dict(+left_out), {}, len(rows), [], [])


def _splits_by_claim(rows: Iterable[Row], past: Past) -> dict[str, str]:
    """Each scene's split. The last release's test scenes come first, then other released ones, then imported ones."""

    def weakness(row: Row) -> int:
        if row.scene_id in past.test_scenes:
            return 0
        return 1 if row.scene_id in past.ever else 2

    return {row.scene_id: row.split for row in sorted(rows, key=weakness) if row.split}


def _cases_of(rows: Iterable[Row], project: Project) -> dict[str, Case]:
    """In the order of their ids, so that near-duplicates are grouped alike whichever scenes have a split by now."""
    by_id = {row.id: row for row in rows}
    return {row_id: case_of(by_id[row_id], project.rules) for row_id in sorted(by_id)}


def _kind(case: Case, past: Past, imported: bool) -> Kind:
    assert case.pair
    return Kind(
        pair=case.pair,
        mode=case.mode,
        a_is_positive=bool(case.a_is_positive),
        positive_first=case.positive_first,
        scenario_type=case.scenario_type,
        released_before=case.scene_id in past.last,
        must_stay=case.scene_id in past.test_scenes,
        imported=imported,
    )


def _balanced(project: Project, have: Counter[Kind]) -> tuple[Counter[Kind], list[str]]:
    """How many scenes of each kind to release, and a warning if they could not be quite even."""
    size = project.config.release.size
    quotas = quotas_of(project)
    staying = sum(count for kind, count in have.items() if kind.must_stay)
    if size and staying > size:
        raise InputError(
            f"{staying} released test scenes must stay, which is more than --size. Raise it, or `drop` some."
        )
    taken = balanced_counts(have, quotas, size)
    if taken.total():
        return taken, []

    if not size:
        for leeway in range(1, staying + 1):
            taken = balanced_counts(have, quotas, None, leeway)
            if taken.total():
                return taken, [NOT_QUITE_EVEN]
    most = balanced_counts(have, quotas, None).total()
    raise InputError(
        f"No balanced set has {size or 'any'} scenes; the largest has {most}. Build and review more, or lower --size."
    )


def _pick(candidates: Iterable[Row], kinds: Mapping[str, Kind], wanted: Counter[Kind], seed: int) -> list[Row]:
    """As many rows of each kind as are wanted, drawn by lot."""
    room = wanted.copy()
    picked = []
    for row in sorted(candidates, key=lambda row: digest(seed, "release", row.scene_id)):
        if room[kinds[row.scene_id]] > 0:
            room[kinds[row.scene_id]] -= 1
            picked.append(row)
    return picked


def _all_versions(rows: Iterable[Row], versions: Versions) -> list[Row]:
    return [version for row in rows for version in versions[row.scene_id]]


def _with_splits(rows: Iterable[Row], split_of: Mapping[str, str]) -> list[Row]:
    return [row.model_copy(update={"split": split_of[row.scene_id]}) for row in rows]


def _wanted_next(project: Project, have: Counter[Kind]) -> tuple[dict[str, int], int]:
    """The emotions that are lacking for a balanced set with all these scenes in it, and the size of that set."""
    quotas = quotas_of(project)
    pairs = Counter(kind.pair for kind in have.elements() if kind.pair in quotas.pairs)

    # The commonest trait gives a size that is too small, from which to count up.
    size = pairs.total()
    for trait, share in quotas.traits.items():
        size = max(size, int((quotas.count(pairs, trait) - 1) / share))
    kept = quotas.largest_balanced(pairs, size)
    while kept.total() < pairs.total():
        size += 1
        kept = quotas.largest_balanced(pairs, size)
    lacking = emotion_counts(Counter(quotas.lacking(kept, size, 0)))
    return dict(lacking.most_common()), size
