"""The prompt style for strong models: they get the rules, and write the whole sentence."""

import json
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

from pydantic import AliasChoices, BaseModel, Field

from chiaroscuro.pipeline.calls.request import object_schema, parse_json
from chiaroscuro.pipeline.generation.checks import LIFTED_WORDS
from chiaroscuro.pipeline.generation.style import Wording, by_valence, in_slot_order
from chiaroscuro.pipeline.records import Attempt, Draft, Render, Reply, Slot, Ways
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.prompts.loader import Prompt, assistant, quoted, system, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Agent, Contrast, Mode, Pair, Version, Violation
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import shared_run

DRAFT_TEMPERATURE = 1.0
RENDER_TEMPERATURE = 0.8
_TEXT = {"type": "string"}
LONGEST_WAY = 80
# What the prompts of the other contrasts call the two people, in the order of their pair.
_ONE_AND_OTHER = ("one", "other")


class _DraftReply(BaseModel):
    setting: str
    positive_role: str = Field(validation_alias=AliasChoices("positive_role", "one_role"))
    negative_role: str = Field(validation_alias=AliasChoices("negative_role", "other_role"))
    story: str
    physical_event: str = ""
    non_physical_event: str = ""
    positive_way: str = Field("", validation_alias=AliasChoices("positive_way", "one_way"))
    negative_way: str = Field("", validation_alias=AliasChoices("negative_way", "other_way"))


class _AgentReply(BaseModel):
    role: str
    emotion: str
    evidence: str


class _RenderReply(BaseModel):
    sentence: str
    cause_span: str
    positive: _AgentReply = Field(validation_alias=AliasChoices("positive", "one"))
    negative: _AgentReply = Field(validation_alias=AliasChoices("negative", "other"))
    cause_effect_relation: str


class FreeStyle:
    name = "free"

    def __init__(self, rules: Rules, contrast: Contrast, *prompts: Path | None) -> None:
        self._rules = rules
        is_opposite = contrast == "opposite"
        self._people: tuple[str, str] = VALENCES if is_opposite else _ONE_AND_OTHER
        draft_name, render_name = ("draft", "render") if is_opposite else ("contrast_draft", "contrast_render")
        people = " ".join(self._people)
        shared = variables(optional="taxonomy banned contrast")
        self._draft = Prompt(
            draft_name, *prompts, system=shared, user=variables(people, "scenario_type shape post topic")
        )
        self._render = Prompt(
            render_name,
            *prompts,
            system=shared,
            user=variables(f"draft {people} first mode", "scenario_type variety avoid named"),
            repair=variables("violations"),
        )
        taxonomy = _as_shown(rules.taxonomy, contrast)
        in_every_call = {"taxonomy": taxonomy, "banned": rules.lexicon.paper.terms, "contrast": contrast}
        self._draft_system = system(self._draft.render("system", **in_every_call))
        self._render_system = system(self._render.render("system", **in_every_call))
        self._draft_schema = object_schema("draft", **dict.fromkeys(self._draft_fields(), _TEXT))
        agents = {}
        for person, valence in zip(self._people, VALENCES, strict=True):
            emotions = taxonomy.names(valence) if is_opposite else list(taxonomy.emotions)
            agents[person] = object_schema(person, role=_TEXT, emotion=_TEXT | {"enum": emotions}, evidence=_TEXT)
        self._render_schema = object_schema(
            "render", sentence=_TEXT, cause_span=_TEXT, **agents, cause_effect_relation=_TEXT
        )
        self.texts = {draft_name: self._draft.sources, render_name: self._render.sources}
        self.hash = digest(self._draft.hash, self._render.hash, self._draft_system, self._render_system)

    def _draft_fields(self) -> list[str]:
        """A draft prompt that does not name the two events, or the two ways, gets a schema without them."""
        prompt = " ".join(self._draft.sources.values())
        ways = [f"{person}_way" for person in self._people]
        roles = [f"{person}_role" for person in self._people]
        fields = ["setting", *roles, "story"]
        if "physical_event" in prompt:
            # A model writes the fields in this order, so the setting comes last and cannot contradict the events.
            fields = [*roles, "story", "physical_event", "non_physical_event", "setting"]
        return ways + fields if ways[0] in prompt else fields

    def draft(self, attempt: Attempt) -> Wording:
        # A prompt that knows nothing of topics gets one as its post.
        post = quoted(attempt.post.excerpt())
        brief = self._draft.render(
            "user",
            post=post,
            topic=post if attempt.post.is_topic else None,
            shape=self._rules.taxonomy.scenario_types[attempt.slot.scenario_type],
            **self._brief(attempt, attempt.slot.names),
        )
        return Wording([self._draft_system, user(brief)], self._draft_schema, DRAFT_TEMPERATURE)

    def read_draft(self, attempt: Attempt, reply: Reply) -> Draft:
        draft = parse_json(reply, _DraftReply)
        events: dict[Mode, str] = {
            "physical": _one_line(draft.physical_event),
            "non_physical": _one_line(draft.non_physical_event),
        }
        return Draft(
            setting=_one_line(draft.setting),
            story=_one_line(draft.story),
            roles=attempt.slot.names or (_one_line(draft.positive_role), _one_line(draft.negative_role)),
            events={mode: event for mode, event in events.items() if event},
            ways=(_way(draft.positive_way, attempt), _way(draft.negative_way, attempt)),
        )

    def render(self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render]) -> Wording:
        slot = attempt.slot
        brief = self._render.render(
            "user",
            draft=draft.told_in(mode),
            avoid=attempt.avoid.get(mode, ()),
            named=bool(slot.names),
            mode=mode,
            first=draft.roles[0 if slot.positive_first else 1],
            variety=int(digest(attempt.id, mode), 16),
            **self._brief(attempt, draft.roles),
        )
        messages = [self._render_system, user(brief)]
        if earlier:
            last = earlier[-1]
            repair = self._render.render("repair", violations=[violation.message for violation in last.violations])
            messages += [assistant(_as_reply(slot, last.version, self._people) if last.version else "{}"), user(repair)]
        return Wording(messages, self._render_schema, RENDER_TEMPERATURE)

    def read_version(
        self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render], reply: Reply
    ) -> Version:
        render = parse_json(reply, _RenderReply)
        positive, negative = (
            Agent(role=person.role, emotion=person.emotion.strip().lower(), evidence=person.evidence, way=way)
            for person, way in zip((render.positive, render.negative), draft.ways, strict=True)
        )
        return Version(
            sentence=render.sentence,
            agents=in_slot_order(attempt.slot, positive, negative),
            mode=mode,
            cause_span=render.cause_span,
            cause_effect_relation=render.cause_effect_relation,
        )

    def check(self, version: Version, repairs: int) -> list[Violation]:
        if (version.cause_effect_relation or "").strip():
            return []
        message = "cause_effect_relation is empty. Say how the one event leads to both outcomes."
        return [Violation(validator="single_cause", code="no_explanation", message=message)]

    def _brief(self, attempt: Attempt, names: Pair | None) -> dict[str, object]:
        """The variables that the draft and the render share."""
        brief: dict[str, object] = {"scenario_type": attempt.slot.scenario_type}
        for person, name, emotion in zip(self._people, names or (None, None), attempt.slot.pair, strict=True):
            brief[person] = self._person(name, emotion, attempt.ways or Ways())
        return brief

    def _person(self, name: str | None, emotion: str, ways: Ways) -> dict[str, object]:
        described = self._rules.taxonomy.emotions[emotion]
        used = ways.used.get(emotion)
        return {
            "name": name,
            "pronoun": self._rules.names.get(name or "", "they"),
            "emotion": emotion,
            "trigger": described.trigger,
            "advice": described.advice,
            "physical": described.physical,
            "way": ways.dealt.way if ways.dealt and ways.dealt.emotion == emotion else None,
            "used_ways": quoted("; ".join(used)) if used else None,
        }


def _way(text: str, attempt: Attempt) -> str | None:
    """A way as it is kept. A faulty one is cut or left out, and never costs a repair."""
    way = shorten(text, LONGEST_WAY, placeholder="").strip(" .").lower()
    is_lifted = not attempt.post.is_topic and shared_run(way, attempt.post.excerpt(), LIFTED_WORDS)
    return None if is_lifted or not way else way


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _as_shown(taxonomy: Taxonomy, contrast: Contrast) -> Taxonomy:
    """An opposite scene's prompts are the same in a mixed set as in any other, and so are their paid replies."""
    if contrast != "opposite":
        return taxonomy
    with_valence = {name: emotion for name, emotion in taxonomy.emotions.items() if taxonomy.valence(name)}
    return taxonomy.model_copy(update={"emotions": with_valence})


def _as_reply(slot: Slot, version: Version, people: tuple[str, str]) -> str:
    """A version in the form in which the model gave it, for a repair to refer to."""
    reply: dict[str, object] = {"sentence": version.sentence, "cause_span": version.cause_span}
    for person, agent in zip(people, by_valence(slot, version), strict=True):
        reply[person] = agent.model_dump(include={"role", "emotion", "evidence"})
    reply["cause_effect_relation"] = version.cause_effect_relation
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
