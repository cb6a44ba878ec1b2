"""The records that describe a scene."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from chiaroscuro.taxonomy.display import as_html

Valence = Literal["positive", "negative"]
Mode = Literal["physical", "non_physical"]
Contrast = Literal["opposite", "same", "unaffected"]
# Two emotions or names in the order of `Taxonomy.pair`. In an opposite scene the positive person's is first, and so the
# two places are called positive and negative in a scene of any contrast.
Pair = tuple[str, str]
# Person A's emotion, then person B's.
Labels = tuple[str, str]

VALENCES: tuple[Valence, Valence] = ("positive", "negative")
CONTRASTS: tuple[Contrast, ...] = ("opposite", "same", "unaffected")
# The label of a person who is unaffected.
NEUTRAL = "neutral"
MODES: tuple[Mode, Mode] = ("physical", "non_physical")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def _repr_html_(self) -> str:
        """Show as a table in Jupyter."""
        return as_html(self.model_dump(mode="json"))


class Agent(Record):
    """One of the two people. A field is None when a file does not give it."""

    role: str | None = None
    emotion: str | None = None
    evidence: str | None = None
    gold: str | None = None
    # The kind of situation in which the emotion that was asked for comes about, in a few general words.
    way: str | None = None


class Version(Record):
    """One telling of a scene. `agents` holds person A, then person B."""

    sentence: str
    agents: tuple[Agent, Agent] = (Agent(), Agent())
    mode: Mode | None = None
    cause_span: str | None = None
    cause_effect_relation: str | None = None
    # What a file says of its labels. The store does not keep it, since it follows from them.
    contrast: Contrast | None = None

    @property
    def roles(self) -> list[str]:
        return [agent.role for agent in self.agents if agent.role]

    @property
    def asked(self) -> Labels | None:
        """The emotions that A and B were meant to have, if both are known."""
        emotion_a, emotion_b = (agent.emotion for agent in self.agents)
        return (emotion_a, emotion_b) if emotion_a and emotion_b else None

    @property
    def gold(self) -> Labels | None:
        """The emotions that people settled on for A and B, if both have one."""
        gold_a, gold_b = (agent.gold for agent in self.agents)
        return (gold_a, gold_b) if gold_a and gold_b else None

    @property
    def labels(self) -> Labels | None:
        """The best labels there are for A and B: gold, or else the emotions asked for."""
        return self.gold or self.asked

    def with_gold(self, labels: Labels | None) -> "Version":
        """Return a copy with these gold labels for A and B, or with none."""
        labelled = zip(self.agents, labels or (None, None), strict=True)
        agents = tuple(agent.model_copy(update={"gold": gold}) for agent, gold in labelled)
        return self.model_copy(update={"agents": agents})


class Provenance(Record):
    scenario_type: str | None = None
    source_id: str | None = None
    generator: str | None = None
    prompt_hash: str | None = None
    # What it was written from, if that was no post.
    topic: str | None = None


class Scene(Record):
    id: str
    versions: tuple[Version, ...]
    provenance: Provenance


class Row(Record):
    """A version with what a flat file says about it."""

    id: str
    scene_id: str
    version: Version
    provenance: Provenance = Provenance()
    split: str | None = None
    # What the blind judge made of it: agreed, flagged or filtered.
    judge: str | None = None
    # Labels for A and B by annotator number, counted from 1.
    annotations: dict[int, Labels] = {}
    # Letter to emotion for A and B, where a release gives them.
    options: tuple[dict[str, str], ...] = ()
    # An explicit or conflicted retelling. In a conflicted one, `spoken` is what A's or B's words suggest.
    variant: str | None = None
    spoken: tuple[str | None, str | None] = (None, None)
    # A test row of a release whose labels are only in its private key.
    hidden: bool = False

    @property
    def is_opposite(self) -> bool:
        """Tell it without a taxonomy, by what its file says."""
        return self.version.contrast in (None, "opposite") and NEUTRAL not in (self.version.labels or ())

    @property
    def is_of_a_mixed_set(self) -> bool:
        return not self.is_opposite or any(NEUTRAL in options.values() for options in self.options)


class Violation(Record):
    validator: str
    code: str
    message: str
    # Character offsets into the sentence.
    span: tuple[int, int] | None = None
