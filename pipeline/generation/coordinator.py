"""Hand out attempts and take their outcomes back. Only this writes scenes to the store."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.halt import is_cancelled
from chiaroscuro.pipeline.generation.briefing import Briefing, attempt_id_for
from chiaroscuro.pipeline.generation.waste import Waste, commonest_cause, is_no_fault_of_the_post
from chiaroscuro.pipeline.plan.planner import type_weights
from chiaroscuro.pipeline.plan.topic_picker import SourcePicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome, Post, Slot
from chiaroscuro.pipeline.store import attempts, bands, posts, runs, scenes, tallies
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Provenance, Row

FAILURES_BEFORE_NEW_TYPE = 3
# A generator with this many scenes has shown that it can do the job.
PROOF = 5


class Coordinator:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._store = project.store
        self._sources = SourcePicker(project)
        self._waiting = deque(attempts.open_slot_ids(self._store))
        self._briefing = Briefing(project, learns=bool(self._waiting))
        # For each slot, its failed attempts. They are counted here and not in the store, so each build starts afresh.
        self._failures: defaultdict[int, dict[str, Outcome]] = defaultdict(dict)
        self._without_post = 0
        self._given_up: list[Slot] = []
        self._has_named_cause = False
        self._scenes_before = _fewest_scenes_of_a_generator(project) if self._waiting else 0
        self.waste = Waste(project.config.max_wasted_calls)
        self.planned = len(self._waiting)
        self.accepted = 0
        self.repairs = 0
        self.discards = 0

    @property
    def is_proven(self) -> bool:
        return self._scenes_before + self.accepted >= PROOF

    @property
    def waiting(self) -> int:
        return 0 if self.waste.is_too_much else len(self._waiting)

    def put_back(self, unfinished: Sequence[Attempt]) -> None:
        self._waiting.extendleft(attempt.slot.id for attempt in reversed(unfinished))

    def next_attempt(self) -> Attempt | None:
        """The next slot's unfinished attempt, or else a new one. None when no slot waits that can have a post."""
        while self.waiting:
            slot = attempts.slot_by_id(self._store, self._waiting.popleft())
            if attempt := attempts.unfinished(self._store, slot):
                self._briefing.resumed(attempt)
                return attempt
            if post := self._sources.take(slot.pair):
                return self._begin(slot, post)
            self._without_post += 1
        return None

    def _begin(self, slot: Slot, post: Post) -> Attempt:
        id = attempt_id_for(self._project, slot, post)
        while attempts.has_ended(self._store, id):
            id = f"s{digest(id, length=11)}"  # The post is back in the pool, and its old replies failed.
        attempt = self._briefing.new_attempt(id, slot, post)
        attempts.begin(self._store, attempt)
        return attempt

    def finish(self, attempt: Attempt, outcome: Outcome) -> None:
        """Store the attempt's scene, or else its reason, and then give its slot another turn."""
        store = self._store
        slot = attempt.slot
        rows = rows_of(attempt, outcome)
        with store.transaction():
            if repeated := self._near_duplicate(rows):
                detail = f"It is much like {repeated}."
                outcome = outcome.model_copy(update={"reason": "near_duplicate", "detail": detail})
            attempts.finish(store, attempt, outcome)
            if is_no_fault_of_the_post(outcome):
                attempts.free_posts(store, [attempt.id])
            if not outcome.reason:
                scenes.add(store, rows, self._project.taxonomy, slot.positive_first, slot.names is not None)

        self.repairs += outcome.repairs
        self.waste.add(attempt.id, outcome)
        if outcome.reason:
            self.discards += 1
            self._briefing.ended(attempt, [])
            self._try_again(attempt, outcome)
        else:
            self.accepted += 1
            self._failures.pop(slot.id, None)
            self._briefing.ended(attempt, [row.version for row in rows])

    def _near_duplicate(self, rows: Sequence[Row]) -> str | None:
        for row in rows:
            if scene_id := bands.scene_like(self._store, row.version):
                return scene_id
        return None

    def _try_again(self, failed: Attempt, outcome: Outcome) -> None:
        slot = failed.slot
        self._failures[slot.id][failed.id] = outcome
        if len(self._failures[slot.id]) >= self._project.config.max_attempts:
            self._given_up.append(slot)
            return
        failed_types = attempts.failed_types(self._store, slot)
        type_keeps_failing = (
            failed_types[-FAILURES_BEFORE_NEW_TYPE:].count(slot.scenario_type) == FAILURES_BEFORE_NEW_TYPE
        )
        if type_keeps_failing and not is_no_fault_of_the_post(outcome):
            self._change_type(slot, set(failed_types))
        self._waiting.appendleft(slot.id)

    def going_badly(self, failed: dict[str, Outcome], what: str) -> Stopped:
        """The error that stops a run of many failures. So many are not the posts' fault, so those are freed."""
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
        is_guided = all(generator.is_guided for generator in self._project.config.all_generators())
        cause = commonest_cause(failed, is_guided)
        runs.note_quote(cause.attempt_id, f" {cause.advice}")
        return f"{cause.summary} {cause.advice}"

    def raise_if_short(self) -> None:
        self.raise_if_wasteful()
        problems = []
        if self._given_up:
            slot = self._given_up[0]
            tries: dict[str, Outcome] = {}
            for given_up in self._given_up:
                tries |= self._failures[given_up.id]
            attempts.free_posts(self._store, list(self.waste.failed))
            problems.append(
                f"{plural(len(self._given_up), 'planned scene')} failed {self._project.config.max_attempts} "
                f"times, such as {slot.positive} and {slot.negative} as {slot.scenario_type}. {self._cause(tries)} "
                "Run the same command to try again."
            )
        if self._without_post:
            problems.append(f"Out of posts: at least {self._without_post} more needed. Add some with --source FILE.")
            problems.append("Topics never run out: --topics everyday, or a file of your own.")
            if absent := posts.counts(self._store).get("absent"):
                problems.append(f"A backup left out the text of {plural(absent, 'post')}. Ingest your sources again.")
            if self.discards:
                problems.append("`restore --discarded` frees the posts of attempts that failed.")
        if problems:
            raise Stopped(" ".join(problems))

    def _change_type(self, slot: Slot, failed: set[str]) -> None:
        """Give a slot that keeps failing a scenario type that it has not tried."""
        weights = type_weights(self._project.taxonomy, self._project.config)
        untried = [name for name in self._project.taxonomy.types_for(slot.pair) if name in weights.keys() - failed]
        if not untried:
            return
        is_last_try = len(self._failures[slot.id]) == self._project.config.max_attempts - 1
        with self._store.transaction():
            # A trade keeps the totals. Without one, wait for the last try: the failures may be mere bad luck.
            if partner := self._slot_to_trade_with(slot, untried):
                self._set_type(partner, slot.scenario_type)
                self._set_type(slot, partner.scenario_type)
            elif is_last_try:
                totals = Counter(scene.scenario_type for scene in tallies.factors(self._store, self._project.taxonomy))
                totals.update(open_slot.scenario_type for open_slot in attempts.open_slots(self._store))
                rarest = min(untried, key=lambda name: (totals[name] + 0.5) / weights[name])
                self._set_type(slot, rarest)

    def _slot_to_trade_with(self, slot: Slot, wanted_types: Sequence[str]) -> Slot | None:
        """A slot of another pair that has not begun, has one of these types, and may take this slot's."""
        for slot_id in self._waiting:
            candidate = attempts.slot_by_id(self._store, slot_id)
            if candidate.pair == slot.pair or candidate.scenario_type not in wanted_types:
                continue
            may_take_ours = slot.scenario_type in self._project.taxonomy.types_for(candidate.pair)
            if may_take_ours and not attempts.unfinished(self._store, candidate):
                return candidate
        return None

    def _set_type(self, slot: Slot, scenario_type: str) -> None:
        attempts.save_slot(self._store, slot.model_copy(update={"scenario_type": scenario_type}))


def _fewest_scenes_of_a_generator(project: Project) -> int:
    yields = tallies.counts_by(project.store, "generator")
    return min(yields.get(generator.label, tallies.Yield()).scenes for generator in project.config.all_generators())


def rows_of(attempt: Attempt, outcome: Outcome) -> list[Row]:
    """The two versions of an attempt that succeeded, and none otherwise."""
    provenance = Provenance(
        scenario_type=attempt.slot.scenario_type,
        source_id=None if attempt.post.is_topic else attempt.post.id,
        topic=attempt.post.body if attempt.post.is_topic else None,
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
