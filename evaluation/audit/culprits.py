"""The scenes behind each kind of finding. Without them, and with new scenes in their places, it is gone."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit import confounds, findings, repetition, shortcuts
from chiaroscuro.evaluation.audit.cases import Case, case_of, one_per_scene
from chiaroscuro.evaluation.audit.stock_ways import stock_ways
from chiaroscuro.evaluation.audit.words import easiest_first
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.plan.balance import quotas_of
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.pipeline.support.similarity import SAME_WAY, way_gist, way_likeness
from chiaroscuro.taxonomy.records import Row
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.suite import violations

Cases = Sequence[Case]
# A role's word or a name tells something if it is used this often, and this share of its uses go one way.
TELLING_USES = 4
TELLING_SHARE = 0.75
_ABOUT_OPPOSITE_SCENES = ("word_shortcut", "pair_confound", "slot_mode_confound", "slot_valence", "mention_order")


def culprits(code: str, rows: Sequence[Row], project: Project) -> set[str]:
    """Return the ids of the scenes to replace."""
    if code not in findings.CODES:
        raise InputError(f"'{code}' is no finding of the audit. {suggestion(code, findings.CODES)}")
    if code == "invalid_rows":
        return {row.scene_id for row in rows if any(violations(row.version, project.rules, "strict"))}
    # In an order by lot, so that a surplus is not taken from one end of the set.
    cases = sorted((case_of(row, project.rules) for row in rows), key=lambda case: digest(case.scene_id))
    if code == "emotion_imbalance":
        return set(_over_their_share(one_per_scene(cases), project))
    if code in _ABOUT_OPPOSITE_SCENES:
        cases = [case for case in cases if case.is_opposite]
    return set(_FINDERS[code](cases))


def _given_away(cases: Cases) -> Iterator[str]:
    ranked = easiest_first(cases)
    # Replacing the easiest third was enough to bring a set down to the level of people's own accounts.
    yield from (scene.scene_id for scene in ranked[: len(ranked) // 3])
    for cue in shortcuts.cues(cases):
        if cue.p < confounds.ALPHA:
            yield from (case.scene_id for case in _holding(cases, cue.word) if cue.emotion in (case.pair or ()))


def _holding(cases: Cases, word: str) -> list[Case]:
    return [case for case in cases if word in re.findall(r"\w+|[;:]", case.sentence.lower())]


def _one_sided(cases: Cases, marks_of: Callable[[Case, int], Iterable[str | None]]) -> Iterator[str]:
    """Yield the scenes in which a person has a mark that mostly goes with one valence, or with one emotion."""
    uses = defaultdict(list)
    for case in one_per_scene(cases):
        for side, emotion in enumerate(case.pair or ()):
            for mark in filter(None, marks_of(case, side)):
                uses[mark].append((case.scene_id, side, emotion))
    for of_mark in uses.values():
        scene_ids, sides, emotions = zip(*of_mark, strict=True)
        commonest = max(*Counter(sides).values(), *Counter(emotions).values())
        if len(of_mark) >= TELLING_USES and commonest > TELLING_SHARE * len(of_mark):
            yield from scene_ids


def _frequent_names(cases: Cases) -> Iterator[str]:
    scenes = one_per_scene(cases)
    by_name = defaultdict(list)
    for case in scenes:
        for name in filter(None, set(case.names)):
            by_name[name].append(case.scene_id)
    allowed = max(int(confounds.MIN_EFFECT * len(scenes)) - 1, 1)
    for scene_ids in by_name.values():
        yield from scene_ids[allowed:]


def _lean(
    cases: Cases, side_of: Callable[[Case], bool | None], *groupings: Callable[[Case], Hashable]
) -> Iterator[str]:
    """Yield the scenes by which one side outnumbers the other, within each group of each grouping."""
    versions = Counter(case.scene_id for case in cases)
    for group_of in groupings:
        groups = defaultdict[Hashable, dict[bool | None, list[str]]](lambda: defaultdict(list))
        for case in one_per_scene(cases):
            # A scene with both versions is in both modes alike.
            in_its_mode = case._replace(mode=None) if versions[case.scene_id] > 1 else case
            groups[group_of(in_its_mode)][side_of(case)].append(case.scene_id)
        for sides in groups.values():
            fewer, more = sorted((sides[True], sides[False]), key=len)
            yield from more[len(fewer) :]


def _position_lean(cases: Cases) -> Iterator[str]:
    # With as many scenes of each layout as of its mirror image, neither place tells who is positive.
    def mode_and_order(case: Case) -> Hashable:
        return case.mode, case.a_is_positive == case.positive_first

    yield from _lean(cases, lambda case: case.a_is_positive, mode_and_order)
    for side_of in (lambda case: case.a_is_positive, lambda case: case.positive_first):
        for emotion in {emotion for case in cases for emotion in case.pair or ()}:
            with_emotion = [case for case in cases if emotion in (case.pair or ())]
            surplus = list(_lean(with_emotion, side_of, lambda case: None))
            if len(surplus) > len(one_per_scene(with_emotion)) / 2:
                yield from surplus


def _surplus_of_pairs(cases: Cases) -> Iterator[str]:
    by_pair = defaultdict(list)
    for case in one_per_scene(cases):
        if case.pair:
            by_pair[case.pair].append(case.scene_id)
    total = sum(map(len, by_pair.values()))
    counts = Counter(emotion for pair, scene_ids in by_pair.items() for emotion in pair * len(scene_ids))
    for (first, second), scene_ids in by_pair.items():
        by_chance = counts[first] * counts[second] / total
        if len(scene_ids) - by_chance >= confounds.MIN_PAIR_EFFECT * min(counts[first], counts[second]):
            yield from scene_ids[math.ceil(by_chance) :]


def _over_their_share(scenes: Cases, project: Project) -> Iterator[str]:
    """Yield the spares. The rest is part of a balanced set, which a build completes."""
    have = Counter(case.pair for case in scenes if case.pair)
    room = quotas_of(project).largest_balanced(have, status(project).target)
    for case in scenes:
        if case.pair:
            room[case.pair] -= 1
            if room[case.pair] < 0:
                yield case.scene_id


def _copies(groups: Iterable[Sequence[str]]) -> Iterator[str]:
    for group in groups:
        yield from group[1:] or group


def _with_a_stock_way(cases: Cases) -> Iterator[str]:
    for stock in stock_ways(one_per_scene(cases)):
        for case in cases:
            way = dict(case.ways).get(stock.emotion)
            if way and way_likeness(way_gist(way), way_gist(stock.way)) >= SAME_WAY:
                yield case.scene_id


def _in_a_common_frame(cases: Cases) -> Iterator[str]:
    diversity = repetition.diversity(cases)
    for word, share in (*diversity.openings.items(), *diversity.links.items()):
        if share >= findings.COMMON_FRAME:
            holding = _holding(cases, word)
            yield from (case.scene_id for case in holding[int(findings.COMMON_FRAME / 2 * len(cases)) :])


_FINDERS: dict[str, Callable[[Cases], Iterable[str]]] = {
    "word_shortcut": _given_away,
    "role_shortcut": lambda cases: _one_sided(cases, lambda case, side: case.roles[side].lower().split()),
    "pair_confound": _surplus_of_pairs,
    "position_shortcut": _position_lean,
    "slot_mode_confound": lambda cases: _lean(cases, lambda case: case.a_is_positive, lambda case: case.mode),
    "slot_valence": lambda cases: _lean(cases, lambda case: case.a_is_positive, lambda case: None),
    "mention_order": lambda cases: _lean(cases, lambda case: case.positive_first, lambda case: None),
    "name_valence": lambda cases: _one_sided(cases, lambda case, side: case.names[side : side + 1]),
    "name_concentration": _frequent_names,
    "split_leak": lambda cases: _copies(repetition.split_leaks(cases, repetition.duplicate_groups(cases))),
    "near_duplicates": lambda cases: _copies(repetition.duplicate_groups(cases)),
    "stock_way": _with_a_stock_way,
    "repeated_frame": _in_a_common_frame,
}
