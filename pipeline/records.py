"""What the stages hand to one another, and the store keeps."""

from collections.abc import Container
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from chiaroscuro.prompts import FORMAT_1, FORMAT_2
from chiaroscuro.taxonomy.records import MODES, Labels, Mode, Pair, Record, Version, Violation

# As much of a post as a model is shown.
EXCERPT_CHARACTERS = 2000
# The adjudicator's rulings are stored as answers, under a name that no annotator can have.
ADJUDICATOR = ""
# Nor can a name on the team begin like a crowd worker's.
WORKER = "worker:"
# The last two are failures: one that may have been billed, and a request that the endpoint would not take.
Finish = Literal["stop", "truncated", "filtered", "refused", "failed", "rejected"]


class PostState(StrEnum):
    FRESH = "fresh"
    USED = "used"
    # It comes from a backup that left the posts' text out.
    ABSENT = "absent"
    # It was taken down.
    DROPPED = "dropped"
    # Its source marks it as removed.
    WITHDRAWN = "withdrawn"
    # It is no post but a topic, which is never used up.
    TOPIC = "topic"


class AttemptState(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISCARDED = "discarded"
    # It was given up before it ended, with its slot or its post.
    RETIRED = "retired"


class SceneState(StrEnum):
    """Only an accepted scene counts."""

    ACCEPTED = "accepted"
    # The maintainer dropped it, or its post was taken down.
    DROPPED = "dropped"
    # It came of a packaged narrative, and the project now has posts of its own.
    SAMPLE = "sample"
    # The adjudicator dropped it.
    REJECTED = "rejected"
    # An annotator skipped it.
    SKIPPED = "skipped"
    # It was built here, and fails a validator now.
    INVALID = "invalid"


class ItemState(StrEnum):
    """How far the review of one version has come."""

    # It has fewer answers than it needs.
    WAITING = "waiting"
    AGREED = "agreed"
    # Its annotators disagree, and one more is asked.
    TIEBREAK = "tiebreak"
    MAJORITY = "majority"
    # Its annotators disagree, and it waits for the adjudicator.
    DISPUTED = "disputed"
    SKIPPED = "skipped"
    # The adjudicator gave its gold.
    RULED = "ruled"
    # The adjudicator took it out.
    DROPPED = "dropped"


class RunState(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    STOPPED = "stopped"
    REFUSED = "refused"
    CRASHED = "crashed"
    KILLED = "killed"


class Post(Record):
    """What an attempt is written from. A topic is kept as a post whose body is the topic."""

    id: str
    title: str
    body: str
    # The file and line that it came from, and its id there.
    origin: str
    external_id: str | None = None
    is_topic: bool = False

    def excerpt(self, limit: int = EXCERPT_CHARACTERS) -> str:
        text = f"{self.title}\n{self.body}".strip()
        return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]


class Slot(Record):
    """All that we fix before a model writes."""

    id: int
    positive: str
    negative: str
    scenario_type: str
    a_is_positive: bool
    positive_first: bool
    # The positive person's name, then the negative person's. None asks for role nouns.
    names: Pair | None
    generator: str

    @property
    def pair(self) -> Pair:
        return self.positive, self.negative

    def factors(self) -> "Factors":
        layout = (self.a_is_positive, self.positive_first)
        return Factors(self.pair, self.scenario_type, layout, self.names is not None, self.generator)


class Factors(NamedTuple):
    """What a scene or a slot counts toward. An imported scene may leave some unknown."""

    pair: Pair
    scenario_type: str | None = None
    # Whether A is the positive person, and whether the positive person comes first.
    layout: tuple[bool, bool] | None = None
    named: bool | None = None
    generator: str | None = None
    imported: bool = False
    came_with_a_split: bool = False


class DealtWay(Record):
    emotion: str
    way: str


class Ways(Record):
    """What a draft is told of the ways in which its two emotions may come about."""

    dealt: DealtWay | None = None
    # For each emotion that is left free, the ways that it has had lately.
    used: dict[str, tuple[str, ...]] = {}

    def without(self, erased: Container[str]) -> "Ways":
        used = {emotion: tuple(way for way in ways if way not in erased) for emotion, ways in self.used.items()}
        return Ways(dealt=self.dealt, used=used)


class Attempt(Record):
    """A slot with a post. It ends as a scene, or with a reason."""

    id: str
    slot: Slot
    post: Post
    # The overused words that each version is asked to do without. They are fixed when the attempt begins.
    avoid: dict[Mode, tuple[str, ...]] = {}
    # They are fixed then too. None says that it was begun in an earlier store format, whose packaged prompts it ends
    # with. There is no default, so that nobody gets those prompts by leaving this out.
    ways: Ways | None
    # It was begun in a store of format 1, and ends with the packaged prompts of that time.
    format_1: bool = False

    @property
    def older_prompts(self) -> Path | None:
        """The folder that stands in for today's packaged prompts, if the attempt is older than they are."""
        if self.format_1:
            return FORMAT_1
        return FORMAT_2 if self.ways is None else None


class Draft(Record):
    setting: str
    # The positive person, then the negative one.
    roles: Pair
    story: str = ""
    # The event of each version, if the prompt asks for them.
    events: dict[Mode, str] = {}
    # The positive person's way, then the negative one's, if the prompt asks for them.
    ways: tuple[str | None, str | None] = (None, None)

    def told_in(self, mode: Mode) -> "Draft":
        """The draft with this mode's event added to its story, where every render prompt looks for it."""
        event = self.events.get(mode)
        return self.model_copy(update={"story": f"{self.story} The event: {event}"}) if event else self


class Render(Record):
    """One render or repair. `version` is None when the reply could not be read."""

    mode: Mode
    version: Version | None = None
    fixes: tuple[str, ...] = ()
    violations: tuple[Violation, ...] = ()
    # The blind judge agreed, flagged it, or was used as a filter that it passed.
    judge: Literal["agreed", "flagged", "filtered"] | None = None
    doubts: tuple[Violation, ...] = ()


class Outcome(Record):
    prompt_hash: str
    draft: Draft | None = None
    steps: tuple[Render, ...] = ()
    # Why the attempt was discarded, as a stable code and in words.
    reason: str | None = None
    detail: str = ""

    def steps_of(self, mode: Mode) -> list[Render]:
        return [step for step in self.steps if step.mode == mode]

    def first_steps(self) -> list[Render]:
        """Each version as it was first rendered."""
        return [self.steps_of(mode)[0] for mode in MODES if self.steps_of(mode)]

    def final_steps(self) -> list[Render]:
        """Each version after its last repair."""
        return [self.steps_of(mode)[-1] for mode in MODES if self.steps_of(mode)]

    @property
    def repairs(self) -> int:
        return len(self.steps) - len(self.final_steps())


class PromptSet(Record):
    """The prompt files behind a scene's `prompt_hash`, each with its parts."""

    hash: str
    style: str
    files: dict[str, dict[str, str]]


class Reply(Record):
    text: str
    finish: Finish = "stop"
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None

    @property
    def had_no_room(self) -> bool:
        """It reached the token limit before any of its answer."""
        return self.finish == "truncated" and not self.text.strip()

    @property
    def is_answer(self) -> bool:
        """Whether the ledger may replay it. A failure or an empty reply is counted, but asked for again."""
        if self.finish in ("failed", "rejected"):
            return False
        return bool(self.text) or self.finish != "stop"


class Call(Record):
    """A reply that was bought, under the hash of its request. `subject` is the attempt or row that it was for."""

    key: str
    subject: str
    stage: str
    model: str
    reply: Reply
    # The scene that the subject is a version or a retelling of. An attempt needs none: it has its scene's id.
    scene_id: str | None = None


class Revision(Record):
    """A version's text at one time."""

    number: int
    version: Version
    # Answers to the revision before it still count.
    keeps_gold: bool
    reason: str
    created: str | None


class Drop(Record):
    """A drop, or a restoration if `dropped` is false."""

    dropped: bool
    reason: str | None
    created: str | None


class Item(Record):
    """A version in review, under an id that tells annotators nothing."""

    id: str
    version_id: str
    scene_id: str
    needed: int
    state: ItemState = ItemState.WAITING


class Answer(Record):
    person: str
    # None is a skip, or the adjudicator's drop.
    labels: Labels | None
    note: str = ""
    source: str = "page"
    # The text that the person saw.
    revision: int
    seconds: float | None = None
    # For an answer from a file, whose hash is then `source`: a hash of its path, and the time that it gives.
    sheet: str | None = None
    given: str | None = None

    @property
    def said(self) -> tuple[Labels | None, str, int]:
        return self.labels, self.note, self.revision


class GoldRule(Record):
    majority: bool = False
    # A disagreement goes to one more annotator, and a majority then settles it.
    tiebreak: bool = False
