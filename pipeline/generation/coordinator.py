"""Hand out attempts and take their outcomes back. Only this writes scenes to the store."""

from collections import Counter, deque
from collections.abc import Sequence

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.generation.vocabulary import Vocabulary
from chiaroscuro.pipeline.plan.planner import type_weights
from chiaroscuro.pipeline.plan.post_picker import PostPicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome, Slot
from chiaroscuro.pipeline.store import attempts, bands, scenes
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Provenance, Row

FAILURES_BEFORE_NEW_TYPE = 3
# With this many discards in a row and no scene yet, the model cannot do the job and every call is wasted.
HOPELESS = 100


class Coordinator:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store
        self._posts = PostPicker(self._store, project.taxonomy, project.seed)
        self._waiting = deque(attempts.open_slot_ids(self._store))
        self._vocabulary = Vocabulary(project, learns=bool(self._waiting))
        # Counted here and not in the store, so that each build starts afresh.
        self._failures: Counter[int] = Counter()
        self._without_post = 0
        self._given_up: list[tuple[Slot, str]] = []
        self._last_failure = ""
        self.planned = len(self._waiting)
        self.accepted = self.repairs = self.discards = 0

    @property
    def waiting(self) -> int:
        return 0 if self._is_hopeless() else len(self._waiting)

    def put_back(self, unfinished: Sequence[Attempt]) -> None:
        self._waiting.extendleft(attempt.slot.id for attempt in reversed(unfinished))

    def next_attempt(self) -> Attempt | None:
        while self.waiting:
            slot = attempts.slot_by_id(self._store, self._waiting.popleft())
            if attempt := attempts.unfinished(self._store, slot):
                return attempt
            if post := self._posts.take(slot.pair):
                id = f"s{digest(self._project.seed, slot.id, post.id, length=11)}"
                attempt = Attempt(id=id, slot=slot, post=post, avoid=self._vocabulary.advice(id, slot.pair))
                attempts.begin(self._store, attempt)
                return attempt
            self._without_post += 1
        return None

    def finish(self, attempt: Attempt, outcome: Outcome) -> None:
        store, slot = self._store, attempt.slot
        rows = rows_of(attempt, outcome)
        with store.transaction():
            if twin := next(filter(None, (bands.scene_like(store, row.version) for row in rows)), None):
                outcome = outcome.model_copy(update={"reason": "near_duplicate", "detail": f"It is much like {twin}."})
            attempts.finish(store, attempt, outcome)
            if not outcome.reason:
                scenes.add(store, rows, self._project.taxonomy, slot.positive_first, slot.names is not None)
        self.repairs += outcome.repairs
        if not outcome.reason:
            self.accepted += 1
            self._vocabulary.add([row.version for row in rows])
            return
        self.discards += 1
        self._failures[slot.id] += 1
        self._last_failure = f"{outcome.reason}, see `chiaroscuro show {attempt.id}`"
        if self._failures[slot.id] >= self._project.config.max_attempts:
            self._given_up.append((slot, self._last_failure))
            return
        failed = attempts.failed_types(store, slot)
        if failed[-FAILURES_BEFORE_NEW_TYPE:] == [slot.scenario_type] * FAILURES_BEFORE_NEW_TYPE:
            self._change_type(slot, set(failed))
        self._waiting.appendleft(slot.id)

    def raise_if_short(self) -> None:
        problems = []
        if self._is_hopeless():
            problems.append(
                f"The first {self.discards} attempts all failed (last: {self._last_failure}). "
                "Try a stronger model, or --style guided."
            )
        elif self._given_up:
            slot, failure = self._given_up[0]
            problems.append(
                f"{len(self._given_up)} slot(s) failed {self._project.config.max_attempts} times, such as "
                f"{slot.positive} and {slot.negative} as {slot.scenario_type} (last: {failure}). "
                "Run the same command to try them again, or use a stronger model."
            )
        if self._without_post:
            problems.append(f"Out of posts: at least {self._without_post} more needed. Add some with --source FILE.")
        if problems:
            raise Stopped(" ".join(problems))

    def _is_hopeless(self) -> bool:
        return not self.accepted and self.discards >= HOPELESS

    def _change_type(self, slot: Slot, failed: set[str]) -> None:
        """Trade types with a slot that has not begun, which keeps the totals.

        Failing that, a slot's last try takes the rarest type: until then its failures may be mere bad luck.
        """
        store, taxonomy = self._store, self._project.taxonomy
        weights = type_weights(taxonomy, self._project.config)
        untried = [name for name in taxonomy.types_for(slot.pair) if name in weights and name not in failed]
        if not untried:
            return
        with store.transaction():
            for other in (attempts.slot_by_id(store, id) for id in self._waiting):
                suits = other.pair != slot.pair and slot.scenario_type in taxonomy.types_for(other.pair)
                if suits and other.scenario_type in untried and not attempts.unfinished(store, other):
                    attempts.save_slot(store, other.model_copy(update={"scenario_type": slot.scenario_type}))
                    new_type = other.scenario_type
                    break
            else:
                if self._failures[slot.id] < self._project.config.max_attempts - 1:
                    return
                totals = Counter(one.scenario_type for one in scenes.factors(store, taxonomy))
                totals.update(one.scenario_type for one in attempts.open_slots(store))
                new_type = min(untried, key=lambda name: (totals[name] + 0.5) / weights[name])
            attempts.save_slot(store, slot.model_copy(update={"scenario_type": new_type}))


def rows_of(attempt: Attempt, outcome: Outcome) -> list[Row]:
    """The two versions of an attempt that succeeded, and none otherwise."""
    provenance = Provenance(
        scenario_type=attempt.slot.scenario_type,
        source_id=attempt.post.id,
        generator=attempt.slot.generator,
        prompt_hash=outcome.prompt_hash,
    )
    return [
        Row(
            id=f"{attempt.id}-{step.mode[0]}",
            scene_id=attempt.id,
            version=step.version,
            provenance=provenance,
            judge=step.judge,
        )
        for step in outcome.final_steps()
        if step.version and not outcome.reason
    ]
