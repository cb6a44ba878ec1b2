"""Splits that never change. A scene shares one with its near-duplicates, unless it was imported with another."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.plan.balance import quotas_of
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import exposure, remembered, scenes
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.balancing import Kind, even_part
from chiaroscuro.release.history import Past
from chiaroscuro.taxonomy.records import Pair

Groups = Sequence[Sequence[str]]
TEST = "test"
# So that a share such as 0.1 of 30 is 3, and not just under it.
_ROUNDING = 1e-9
# Odd weights can need hundreds of scenes for one even round. A longer one than this must fit the test split's share.
SHORT_ROUND = 5
# Four for each emotion can show the same mix of modes, positions and names, so that all emotions look alike.
# With fewer, what the public rows lack tells which hidden row has which emotion. `benchmarks/secrecy.py` measures that.
FEWEST_HIDDEN = 20
DID_NOT_GROW = (
    f"No new scene joins the test split. To stay secret it grows by {FEWEST_HIDDEN} or more at once: when its share "
    "calls for that many, or when you raise --test-scenes."
)


def would_straddle(known: Mapping[str, str], among_known: Groups, among_all: Groups) -> set[str]:
    """The scenes to leave out, so that no near-duplicates end up in two splits.

    `known` maps scenes to their splits, those with the strongest claim first.
    """
    rank = {scene_id: place for place, scene_id in enumerate(known)}
    left_out = set()
    for group in among_known:
        strongest = min(group, key=rank.__getitem__)
        left_out |= {scene_id for scene_id in group if known[scene_id] != known[strongest]}
    for group in among_all:
        splits = {known[scene_id] for scene_id in group if scene_id in known}
        if len(splits) > 1:
            left_out |= {scene_id for scene_id in group if scene_id not in known}
    return left_out


def secrecy_warnings(split_of: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    """Say if a release hides no new scene, or too few, as a first release or `--test-scenes` can."""
    added = sum(1 for scene_id, split in split_of.items() if split == TEST and scene_id not in known)
    has_public_rows = any(split != TEST for split in split_of.values())
    if not has_public_rows or added >= FEWEST_HIDDEN:
        return []
    if not added:
        has_grown = bool(split_of.keys() - known.keys())
        return [DID_NOT_GROW] if has_grown and TEST in split_of.values() else []
    return [
        f"This version adds only {plural(added, 'hidden scene')}. With fewer than {FEWEST_HIDDEN}, what the public "
        "rows lack gives many of their labels away. To keep them secret, release a larger step, or raise --test-scenes."
    ]


@dataclass
class Splitting:
    """Gives each scene of a release a split. Those that have one keep it."""

    project: Project
    past: Past
    hides_test_labels: bool
    # The scenes of the release, and every scene that has a split already.
    kinds: Mapping[str, Kind]
    known: Mapping[str, str]

    def __post_init__(self) -> None:
        store = self.project.store
        self._quotas = quotas_of(self.project)
        self._wanted_test_scenes = self.project.config.release.test_scenes
        self._imported = scenes.imported_ids(store)
        # A set that came with its splits has no say in where new scenes go.
        self._came_with_a_split = scenes.with_given_split(store) & self._imported
        # Their labels were public, so they hide nothing and new hidden scenes are not evened with them.
        self._shown = exposure.shown(store, self.past.versions)
        # The test split takes these last.
        self._guessable = self._shown | exposure.planned_from_the_seed(store)
        self._never_in_test = exposure.practised(store)
        if self._wanted_test_scenes:
            self._never_in_test |= self._imported
        self._split_of = {scene_id: self.known[scene_id] for scene_id in self.kinds if scene_id in self.known}

    def assign(self, near_duplicates: Groups) -> dict[str, str]:
        """The smaller splits are made as even as they can be, and the largest takes what is left."""
        ratios = self._ratios()
        room = self._room(ratios)
        largest = max(ratios, key=lambda name: (ratios[name], name))
        self._place_together(near_duplicates, largest)
        for name in (TEST, "val", "train"):
            if name in room and name != largest:
                self._fill(name, room[name])
        for scene_id in self._unplaced():
            is_barred = largest == TEST and scene_id in self._never_in_test
            self._split_of[scene_id] = "train" if is_barred else largest
        if self._wanted_test_scenes:
            self._require_the_test_split(self._wanted_test_scenes)
        return self._split_of

    def _ratios(self) -> dict[str, float]:
        """The shares of the splits that go by ratio. A test split of a given size does not."""
        weights = {name: weight for name, weight in self.project.config.release.splits if weight}
        if self._wanted_test_scenes:
            weights.pop(TEST, None)
        weights = weights or {"train": 1}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}

    def _room(self, ratios: Mapping[str, float]) -> dict[str, int]:
        """How many of the new scenes each split is due."""
        new = len(self._unplaced())
        earlier = Counter(split for scene_id, split in self.known.items() if scene_id not in self._came_with_a_split)
        if self._wanted_test_scenes:
            for_test = min(max(self._wanted_test_scenes - len(self._own_test_scenes()), 0), new)
            return {**_sizes(new - for_test, ratios, earlier), TEST: for_test}
        room = _sizes(new, ratios, earlier)
        if self.hides_test_labels and TEST in ratios:
            room[TEST] = self._in_whole_rounds(ratios[TEST], earlier, new)
        return room

    def _in_whole_rounds(self, ratio: float, earlier: Counter[str], new: int) -> int:
        """How many scenes to add to a hidden test split, so that its secret scenes make whole even rounds.

        The whole set is balanced. If a release added just two hidden scenes, the gaps in the public counts would tell
        their emotions. So a split that exists waits until enough are due, and there are twice as many to choose from.
        """
        share_of_all = ratio * (earlier.total() + new)
        round_size = self._quotas.even_round
        if round_size > max(SHORT_ROUND, share_of_all):
            round_size = 1
        # What earlier releases fell short of is made up little by little, since their ratio may have been lower.
        due = min(share_of_all - earlier[TEST], ratio * new + max(round_size, FEWEST_HIDDEN))
        if not self._in_split(TEST):
            return min(max(round(due / round_size), 1) * round_size, new)
        step = math.ceil(FEWEST_HIDDEN / round_size) * round_size
        if new < 2 * FEWEST_HIDDEN:
            return 0
        return step * min(max(round(due / step), 0), new // step)

    def _place_together(self, near_duplicates: Groups, largest: str) -> None:
        """Near-duplicates go to the split that one of them has, or else to the largest."""
        for group in near_duplicates:
            their_splits = [self.known[scene_id] for scene_id in group if scene_id in self.known]
            split = their_splits[0] if their_splits else largest
            for scene_id in group:
                if scene_id in self.kinds:
                    self._split_of.setdefault(scene_id, split)

    def _fill(self, split: str, room: int) -> None:
        joined_already = [scene_id for scene_id in self._in_split(split) if scene_id not in self.known]
        candidates = self._unplaced()
        if split == TEST:
            candidates = [scene_id for scene_id in candidates if scene_id not in self._never_in_test]
        is_hidden = split == TEST and self.hides_test_labels
        pool: dict[Kind, list[str]] = defaultdict(list)
        lot = rng(self.project.secret_seed, "splits", split, len(self.kinds))
        for scene_id in lot.sample(candidates, len(candidates)):
            kind = self.kinds[scene_id]._replace(scenario_type=None, released_before=False, imported=False)
            if not is_hidden:
                kind = kind._replace(named=None, generator=None)
            pool[kind._replace(guessable=split == TEST and scene_id in self._guessable)].append(scene_id)

        have = {kind: len(scene_ids) for kind, scene_ids in pool.items()}
        size = min(max(room - len(joined_already), 0), len(candidates))
        placed = [self.kinds[scene_id] for scene_id in self._evened_with(split)]
        for kind in even_part(have, self._quotas, size, placed, is_hidden).elements():
            self._split_of[pool[kind].pop()] = split

    def _evened_with(self, split: str) -> list[str]:
        """The scenes of a split that new ones are to be even with. Hidden ones never make up for public ones' lean."""
        if split == TEST and self._wanted_test_scenes:
            return self._own_test_scenes()
        scene_ids = [scene_id for scene_id in self._in_split(split) if scene_id not in self._came_with_a_split]
        if split == TEST and self.hides_test_labels:
            return [scene_id for scene_id in scene_ids if scene_id not in self._shown]
        return scene_ids

    def _require_the_test_split(self, wanted: int) -> None:
        """Refuse a test split that is not the balanced one of the size that was asked for, and say what to build."""
        test_scenes = self._own_test_scenes()
        if len(test_scenes) > wanted:
            raise InputError(
                f"{plural(len(test_scenes), 'scene')} of your own must stay in the test split, which is more than "
                f"the {wanted:,} asked for. Raise --test-scenes, or `drop` some."
            )
        have = Counter(self.kinds[scene_id].pair for scene_id in test_scenes)
        lacking = Counter[str]()
        to_build = wanted - len(test_scenes)
        for trait, (least, _) in self._quotas.bounds(wanted).items():
            lacking[trait] = least - self._quotas.count(have, trait)
            # New scenes come evenly, so only its share of them has this emotion or contrast.
            to_build = max(to_build, math.ceil(lacking[trait] / self._quotas.traits[trait]))
        if not to_build:
            self._refuse_a_surplus(have, wanted)
            return
        emotions = ", ".join(f"{emotion} {count}" for emotion, count in (+lacking).items())
        cause = f"lacks {emotions}" if emotions else f"has only {len(test_scenes):,}"
        target = max(remembered.TARGET.get(self.project.store), len(self.kinds.keys() - self._imported)) + to_build
        review = " and review them" if self.project.config.release.labels == "gold" else ""
        raise InputError(
            f"A balanced test split of {wanted:,} scenes of your own cannot be made: the best {cause}. It takes no "
            "scene that was imported, was released in another split, or was a crowd's practice item. Run "
            f"`build --scenes {target}`{review}, or change --test-scenes."
        )

    def _refuse_a_surplus(self, have: Counter[Pair], wanted: int) -> None:
        for trait, (_, most) in self._quotas.bounds(wanted).items():
            count = self._quotas.count(have, trait)
            if count > most:
                raise InputError(
                    f"A balanced test split of {wanted:,} scenes of your own cannot be made: the best has {count:,} "
                    f"with {trait}, where {most:,} is the most. Raise --test-scenes, or `drop` some."
                )

    def _unplaced(self) -> list[str]:
        return [scene_id for scene_id in self.kinds if scene_id not in self._split_of]

    def _in_split(self, split: str) -> list[str]:
        return [scene_id for scene_id, its_split in self._split_of.items() if its_split == split]

    def _own_test_scenes(self) -> list[str]:
        return [scene_id for scene_id in self._in_split(TEST) if scene_id not in self._imported]


def _sizes(new: int, ratios: Mapping[str, float], earlier: Counter[str]) -> Counter[str]:
    """Share out the new scenes by the ratios."""
    sizes = Counter({name: int(share * new + _ROUNDING) for name, share in ratios.items()})
    rounded_down = [name for name, share in ratios.items() if sizes[name] + _ROUNDING < share * new]
    # What rounding leaves goes where earlier releases fell short, or small steps would never reach the test split.
    rounded_down.sort(key=lambda name: (earlier[name] + sizes[name] + 0.5) / ratios[name])
    sizes.update(rounded_down[: new - sizes.total()])
    return sizes
