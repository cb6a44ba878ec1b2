"""From a project's scenes to the rows of a release."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit.cases import Case, case_of
from chiaroscuro.evaluation.audit.repetition import duplicate_groups
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs, largest_balanced
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import releases, scenes
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.release import splits
from chiaroscuro.release.balancing import Kind, balanced_counts
from chiaroscuro.release.history import Past
from chiaroscuro.taxonomy.records import MODES, Row


class Choice(NamedTuple):
    # One version of each scene, and then all their versions.
    rows: list[Row]
    paired: list[Row]
    left_out: dict[str, int]
    # The emotions to generate next, so that the scenes over a quota could come in.
    wanted_next: dict[str, int]
    size_with_all: int
    warnings: list[str]


def choose(project: Project, past: Past) -> Choice:
    store, settings = project.store, project.config.release
    left_out, earlier = _set_aside(project), past.ever
    eligible, staying = _eligible(project, left_out), {id for id, member in past.last.items() if member.split == "test"}
    _require_test_scenes(project, past, staying - eligible.keys())
    chosen_version = _one_version_each(project, eligible, earlier)
    old = [row for row in scenes.rows_with_a_split(store) if row.version.sentence]
    known = {
        row.scene_id: row.split
        for row in sorted(old, key=lambda row: (row.scene_id not in staying, row.scene_id not in earlier))
        if row.split
    }
    cases = {
        row.id: case_of(row, project.rules) for row in [*old, *(row for rows in eligible.values() for row in rows)]
    }
    # In the order of their ids, so that the groups do not depend on which scenes have a split by now.
    ordered = [cases[id] for id in sorted(cases)]
    groups = duplicate_groups(ordered)
    among_known = duplicate_groups([case for case in ordered if case.scene_id in known])
    for id in splits.would_straddle(known, among_known, groups) & chosen_version.keys():
        del chosen_version[id]
        left_out["near_duplicate_in_another_split"] += 1
    by_kind: dict[Kind, list[Row]] = defaultdict(list)
    for row in sorted(chosen_version.values(), key=lambda row: digest(project.seed, "release", row.scene_id)):
        by_kind[_kind(cases[row.id], row.scene_id in past.last, row.scene_id in staying)].append(row)
    have = {kind: len(rows) for kind, rows in by_kind.items()}
    shares = emotion_shares(project.taxonomy, project.config.weights)
    taken, warnings = balanced_counts(have, shares, settings.size), []
    pinned = sum(count for kind, count in have.items() if kind.must_stay)
    if pinned > (settings.size or pinned):
        raise InputError(
            f"{pinned} released test scenes must stay, which is more than --size. Raise it, or `drop` some."
        )
    for leeway in range(1, pinned + 1 if not settings.size else 0):
        if taken.total():
            break
        taken = balanced_counts(have, shares, None, leeway)
        warnings = [
            "The emotions are not quite even, because the released test scenes stay. `build` asks for what lacks."
        ]
    if not taken.total():
        most = balanced_counts(have, shares, None).total()
        raise InputError(
            f"No balanced set has {settings.size or 'any'} scenes; the largest has {most}. "
            "Build and review more, or lower --size."
        )
    left_out["over_quota"] = len(chosen_version) - taken.total()
    rows = sorted((row for kind, count in taken.items() for row in by_kind[kind][:count]), key=lambda row: row.id)
    kinds, given = {row.scene_id: _kind(cases[row.id], False, False) for row in rows}, scenes.with_given_split(store)
    split_of = splits.assign(kinds, known, given, groups, dict(settings.splits), shares, project.seed)

    def with_split(row: Row) -> Row:
        return row.model_copy(update={"split": split_of[row.scene_id]})

    paired = [with_split(twin) for row in rows for twin in eligible[row.scene_id]]
    return Choice([*map(with_split, rows)], paired, dict(+left_out), *_wanted_next(project, have), warnings)


def choose_patch(project: Project, past: Past) -> Choice:
    """The scenes of the last release as they are now. Nothing is added, and nothing is rebalanced."""
    unfiltered = project.with_config(project.config.overridden({"release": {"generators": (), "prompt_hashes": ()}}))
    left_out, members = _set_aside(project), past.to_patch()
    eligible = _eligible(unfiltered, left_out)
    _require_test_scenes(project, past, {id for id, one in past.last.items() if one.split == "test"} - eligible.keys())
    kept = {id: rows for id, rows in eligible.items() if id in members}
    if not kept:
        raise InputError(f"No scene of {past.previous} is left to patch. Make a whole release, without --patch.")
    left_out["not_in_the_patched_release"] = len(eligible) - len(kept)
    rows = sorted(_one_version_each(project, kept, members).values(), key=lambda row: row.id)
    return Choice(rows, [twin for row in rows for twin in kept[row.scene_id]], dict(+left_out), {}, len(rows), [])


def _set_aside(project: Project) -> Counter[str]:
    left_out = Counter(scenes.set_aside(project.store))
    left_out["from_sample_narratives"] = left_out.pop("sample", 0)
    return left_out


def _require_test_scenes(project: Project, past: Past, missing: set[str]) -> None:
    """A released test scene leaves only when someone names it, not through a new rule or a voided annotator."""
    store, unnamed = project.store, []
    by_gold = past.made and past.made.labels == project.config.release.labels == "gold"
    for id in sorted(missing):
        state, member = scenes.standing_of(store, id).state, past.last[id]
        lost_gold = by_gold and state == "accepted" and not any(row.version.gold for row in scenes.rows_of(store, id))
        if (state == "invalid" or lost_gold) and scenes.revision_of(store, member.version_id) == member.revision:
            unnamed.append(id)
    if unnamed:
        raise InputError(
            f"{plural(len(unnamed), 'test scene')} of {past.previous} would leave the test set, for lack of gold or "
            f"for failing a validator: {', '.join(unnamed[:10])}. Finish their review, `edit` them, or `drop` them."
        )


def _eligible(project: Project, left_out: Counter[str]) -> dict[str, list[Row]]:
    settings, eligible = project.config.release, {}
    for scene_id, group in groupby(scenes.rows(project.store), lambda row: row.scene_id):
        rows = [_without_gold(row) if settings.labels == "generation" else row for row in group]
        origin = rows[0].provenance
        if settings.generators and origin.generator not in settings.generators:
            left_out["other_generator"] += 1
        elif settings.prompt_hashes and origin.prompt_hash not in settings.prompt_hashes:
            left_out["other_prompt"] += 1
        elif not all(_emotions_in(row) <= project.taxonomy.emotions.keys() for row in rows):
            left_out["emotion_not_in_taxonomy"] += 1
        elif not any(row.version.gold if settings.labels == "gold" else row.version.asked for row in rows):
            left_out[f"no_{settings.labels}_labels"] += 1
        else:
            eligible[scene_id] = rows
    if not eligible and left_out["no_gold_labels"]:
        raise InputError(
            "No scene has gold labels. Have them reviewed (`review export`), "
            "or release them as model-labelled with --labels generation."
        )
    if not eligible:
        reasons = ", ".join(f"{reason.replace('_', ' ')} {count}" for reason, count in (+left_out).items())
        cause = f"left out: {reasons}" if reasons else "none were built"
        raise InputError(f"There are no scenes to release ({cause}). Run `build`, or widen the filters.")
    return eligible


def _emotions_in(row: Row) -> set[str]:
    return {
        name for labels in (row.version.asked, row.version.gold, *row.annotations.values()) for name in labels or ()
    }


def _without_gold(row: Row) -> Row:
    """A model-labelled release has one set of labels, so that nobody scores against another by mistake."""
    return row.model_copy(update={"version": row.version.with_gold(None), "annotations": {}})


def _one_version_each(
    project: Project, eligible: Mapping[str, list[Row]], earlier: Mapping[str, releases.Member]
) -> dict[str, Row]:
    """The version that has gold. Without gold, the one released before, or else either, with the modes even."""
    chosen, free = {}, []
    with_gold = scenes.gold_versions(project.store) if project.config.release.labels == "gold" else {}
    for scene_id, rows in eligible.items():
        labelled = [row for row in rows if row.version.labels]
        before = earlier[scene_id].version_id if scene_id in earlier else None
        still_has_gold = any(row.id == before and row.version.gold for row in rows)
        fixed = before if still_has_gold else with_gold.get(scene_id) or before
        chosen[scene_id] = next((row for row in labelled if row.id == fixed), labelled[0])
        if not fixed and {row.version.mode for row in labelled} >= set(MODES):
            free.append(scene_id)
    random, even = rng(project.seed, "modes"), dict.fromkeys(map(str, MODES), 1)
    settled = [chosen[id] for id in chosen.keys() - free]

    def groups(row: Row) -> list[str]:
        a, b = row.version.labels or ("", "")
        return [a, b, *[f"A is {project.taxonomy.valence(a)}"] * 2]

    values = next_values(Counter(str(row.version.mode) for row in settled), even, len(free), random)
    placed = Counter[tuple[object, str]]((group, str(row.version.mode)) for row in settled for group in groups(row))
    for id, mode in zip(free, deal(values, even, placed, [groups(chosen[id]) for id in free], random), strict=True):
        chosen[id] = next(row for row in eligible[id] if row.version.mode == mode and row.version.labels)
    return chosen


def _kind(case: Case, released_before: bool, must_stay: bool) -> Kind:
    assert case.pair
    return Kind(
        case.pair,
        case.mode,
        bool(case.a_is_positive),
        case.positive_first,
        case.scenario_type,
        released_before,
        must_stay,
    )


def _wanted_next(project: Project, have: Mapping[Kind, int]) -> tuple[dict[str, int], int]:
    shares = emotion_shares(project.taxonomy, project.config.weights)
    pairs = Counter(kind.pair for kind in Counter(have).elements())
    counts = Counter(emotion for pair in pairs.elements() for emotion in pair)
    usable = sum(count for (p, n), count in pairs.items() if p in shares[0] and n in shares[1])
    size = max(usable, *(int((counts[name] - 1) / share) for own in shares for name, share in own.items()))
    while (kept := largest_balanced(pairs, shares, size)).total() < usable:
        size += 1
    lacking = Counter(emotion for pair in lacking_pairs(kept, shares, size, 0) for emotion in pair)
    return dict(lacking.most_common()), size
