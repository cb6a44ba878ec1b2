"""Hand out attempts and take their outcomes back. Only this writes scenes to the store."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.halt import is_cancelled
from chiaroscuro.pipeline.generation.vocabulary import Vocabulary
from chiaroscuro.pipeline.generation.waste import Waste, commonest_cause, is_no_fault_of_the_post
from chiaroscuro.pipeline.plan.planner import type_weights
from chiaroscuro.pipeline.plan.post_picker import PostPicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome, Slot
from chiaroscuro.pipeline.store import attempts, bands, posts, scenes
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Provenance, Row

FAILURES_BEFORE_NEW_TYPE = 3
# A generator with this many scenes has shown that it can do the job.
PROOF = 5


class Coordinator:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store
        self._posts = PostPicker(self._store, project.taxonomy, project.seed)
        self._waiting = deque(attempts.open_slot_ids(self._store))
        self._vocabulary = Vocabulary(project, learns=bool(self._waiting))
        # Counted here and not in the store, so that each build starts afresh.
        self._failures: defaultdict[int, dict[str, Outcome]] = defaultdict(dict)
        self._without_post = 0
        self._given_up: list[Slot] = []
        self.waste = Waste(project.config.max_wasted_calls)
        earlier = scenes.counts_by(self._store, "generator") if self._waiting else {}
        self._scenes_before = min(earlier.get(one.label, (0,))[0] for one in project.config.all_generators())
        self.planned = len(self._waiting)
        self.accepted = self.repairs = self.discards = 0
        self._has_named_cause = False

    @property
    def is_proven(self) -> bool:
        return self._scenes_before + self.accepted >= PROOF

    @property
    def waiting(self) -> int:
        return 0 if self.waste.is_too_much else len(self._waiting)

    def put_back(self, unfinished: Sequence[Attempt]) -> None:
        self._waiting.extendleft(attempt.slot.id for attempt in reversed(unfinished))

    def next_attempt(self) -> Attempt | None:
        while self.waiting:
            slot = attempts.slot_by_id(self._store, self._waiting.popleft())
            if attempt := attempts.unfinished(self._store, slot):
                return attempt
            if post := self._posts.take(slot.pair):
                id = f"s{digest(self._project.seed, slot.id, post.id, length=11)}"
                while attempts.has_ended(self._store, id):
                    id = f"s{digest(id, length=11)}"  # The post is back in the pool, and its old replies failed.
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
            if is_no_fault_of_the_post(outcome):
                attempts.free_posts(store, [attempt.id])
            if not outcome.reason:
                scenes.add(store, rows, self._project.taxonomy, slot.positive_first, slot.names is not None)
        self.repairs += outcome.repairs
        self.waste.add(attempt.id, outcome)
        if not outcome.reason:
            self.accepted += 1
            self._failures.pop(slot.id, None)
            self._vocabulary.add([row.version for row in rows])
            return
        self.discards += 1
        self._failures[slot.id][attempt.id] = outcome
        if len(self._failures[slot.id]) >= self._project.config.max_attempts:
            self._given_up.append(slot)
            return
        failed = attempts.failed_types(store, slot)
        if (
            not is_no_fault_of_the_post(outcome)
            and failed[-FAILURES_BEFORE_NEW_TYPE:] == [slot.scenario_type] * FAILURES_BEFORE_NEW_TYPE
        ):
            self._change_type(slot, set(failed))
        self._waiting.appendleft(slot.id)

    def going_badly(self, failed: dict[str, Outcome], what: str) -> Stopped:
        """So many failures are not the posts' fault."""
        attempts.free_posts(self._store, list(failed))
        cause = f" {self._cause(failed)} Their posts can be used again." if failed else ""
        return Stopped(f"The run is going badly: {what}.{cause} Once that is mended, run the same command.")

    def raise_if_wasteful(self) -> None:
        if self.waste.is_too_much:
            raise self._too_wasteful()

    def explained(self, stop: Stopped) -> str:
        """Why the run ended, now that all its attempts have. A cap must not hide that the money bought nothing."""
        if self.waste.is_too_much:
            wasteful = self._too_wasteful()  # This frees the posts, which a cancelled run needs too.
            return str(stop if is_cancelled() else wasteful)
        if self.discards > self.accepted and self.waste.failed and not self._has_named_cause:
            return f"{stop} But most attempts failed. {self._cause(self.waste.failed)}"
        return str(stop)

    def _too_wasteful(self) -> Stopped:
        return self.going_badly(self.waste.failed, f"{plural(len(self.waste.failed), 'attempt')} in a row failed")

    def _cause(self, failed: dict[str, Outcome]) -> str:
        self._has_named_cause = True
        return commonest_cause(failed, all(one.is_guided for one in self._project.config.all_generators()))

    def raise_if_short(self) -> None:
        self.raise_if_wasteful()
        problems = []
        if self._given_up:
            slot = self._given_up[0]
            tries = {id: outcome for one in self._given_up for id, outcome in self._failures[one.id].items()}
            attempts.free_posts(self._store, list(self.waste.failed))
            problems.append(
                f"{plural(len(self._given_up), 'planned scene')} failed {self._project.config.max_attempts} "
                "times, such as "
                f"{slot.positive} and {slot.negative} as {slot.scenario_type}. {self._cause(tries)} "
                "Run the same command to try again."
            )
        if self._without_post:
            problems.append(f"Out of posts: at least {self._without_post} more needed. Add some with --source FILE.")
            if absent := posts.counts(self._store).get("absent"):
                problems.append(f"A backup left out the text of {plural(absent, 'post')}. Ingest your sources again.")
            if self.discards:
                problems.append("`restore --discarded` frees the posts of attempts that failed.")
        if problems:
            raise Stopped(" ".join(problems))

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
                if len(self._failures[slot.id]) < self._project.config.max_attempts - 1:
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
