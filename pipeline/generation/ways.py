"""Keep a set's situations varied. A way is the kind of situation in which an emotion comes about, in a few words.

Left alone, a model gives each emotion one stock situation. So a draft is shown the ways that its emotions have had, and
asked for others. Attempts at one pair that begin together see the same past, and would pick the same new ways. They are
told apart by dealing one of the two people a way from a list. A dealt way costs some naturalness, so no other attempt
gets one once there is a past. Both people never do: two forced ways read as bolted together.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import DealtWay, Ways
from chiaroscuro.pipeline.store import attempts, scenes
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.lexicon import load_ways
from chiaroscuro.taxonomy.records import Pair, Version

# All that one draft is shown of the past, which keeps its cost the same however large the set grows.
SHOWN_CHARACTERS = 640
REMEMBERED_PER_EMOTION = 40
# Enough of the latest scenes to fill that memory.
SCENES_READ = 500


class WayMemory:
    """The ways of a project's latest scenes, and those that it has dealt. Without `learns`, the store is not read."""

    def __init__(self, project: Project, learns: bool = True) -> None:
        self._is_on = project.config.steer_ways
        self._listed = load_ways(project.path(project.config.files.ways))
        # For each emotion, its distinct ways as the keys of a dict, oldest first.
        self._latest: dict[str, dict[str, None]] = defaultdict(dict)
        self._times_dealt: dict[str, Counter[str]] = defaultdict(Counter)
        # For each pair, the attempts that have begun and not ended.
        self._under_way: dict[Pair, set[str]] = defaultdict(set)
        if self._is_on and learns:
            for scene in scenes.latest(project.store, SCENES_READ):
                self.add(scene.versions)
            for dealt, count in attempts.dealt_ways(project.store).items():
                self._times_dealt[dealt.emotion][dealt.way] = count

    def add(self, versions: Sequence[Version]) -> None:
        """Remember a new scene's two ways, which its versions share."""
        for agent in versions[0].agents:
            if not agent.emotion or not agent.way:
                continue
            latest = self._latest[agent.emotion]
            latest.pop(agent.way, None)
            latest[agent.way] = None
            if len(latest) > REMEMBERED_PER_EMOTION:
                del latest[next(iter(latest))]

    def began(self, attempt_id: str, pair: Pair) -> None:
        self._under_way[pair].add(attempt_id)

    def ended(self, attempt_id: str, pair: Pair) -> None:
        self._under_way[pair].discard(attempt_id)

    def for_attempt(self, attempt_id: str, pair: Pair) -> Ways:
        """What a new attempt's draft is told. It counts as under way from now on."""
        if not self._is_on:
            return Ways()
        can_differ_by_memory = all(self._latest[emotion] for emotion in pair) and not self._under_way[pair]
        dealt = None if can_differ_by_memory else self._deal(attempt_id, pair)
        self.began(attempt_id, pair)
        free = [emotion for emotion in pair if not dealt or dealt.emotion != emotion]
        used = {emotion: self._newest(emotion, SHOWN_CHARACTERS // len(free)) for emotion in free}
        return Ways(dealt=dealt, used=used)

    def _deal(self, attempt_id: str, pair: Pair) -> DealtWay | None:
        """The least dealt way of the emotion that has been dealt fewer. An emotion without a list is never dealt."""
        random = rng(attempt_id, "way")
        emotions = [emotion for emotion in random.sample(pair, len(pair)) if self._listed.get(emotion)]
        if not emotions:
            return None
        emotion = min(emotions, key=lambda name: self._times_dealt[name].total())
        times_dealt = self._times_dealt[emotion]
        fewest = min(times_dealt[way] for way in self._listed[emotion])
        way = random.choice([way for way in self._listed[emotion] if times_dealt[way] == fewest])
        times_dealt[way] += 1
        return DealtWay(emotion=emotion, way=way)

    def _newest(self, emotion: str, characters: int) -> tuple[str, ...]:
        shown = []
        for way in reversed(self._latest[emotion]):
            characters -= len(way)
            if characters < 0:
                break
            shown.append(way)
        return tuple(shown)
