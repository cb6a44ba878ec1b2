"""The prompt style for strong models: they get the rules, and write the whole sentence."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

from pydantic import BaseModel

from chiaroscuro.pipeline.calls.request import Schema, object_schema, parse_json
from chiaroscuro.pipeline.generation.checks import LIFTED_WORDS
from chiaroscuro.pipeline.generation.style import Wording, by_valence, in_slot_order
from chiaroscuro.pipeline.records import Attempt, Draft, Render, Reply, Slot, Ways
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.prompts.loader import Prompt, assistant, quoted, system, user, variables
from chiaroscuro.taxonomy.records import VALENCES, Agent, Mode, Pair, Version, Violation
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import shared_run

DRAFT_TEMPERATURE = 1.0
RENDER_TEMPERATURE = 0.8
_TEXT = {"type": "string"}
# A model writes the fields in this order, so the setting comes last and cannot contradict the events.
_WITH_EVENTS = ("positive_role", "negative_role", "story", "physical_event", "non_physical_event", "setting")
_WITHOUT_EVENTS = ("setting", "positive_role", "negative_role", "story")
_WAYS = ("positive_way", "negative_way")
LONGEST_WAY = 80


class _DraftReply(BaseModel):
    setting: str
    positive_role: str
    negative_role: str
    story: str
    physical_event: str = ""
    non_physical_event: str = ""
    positive_way: str = ""
    negative_way: str = ""


class _AgentReply(BaseModel):
    role: str
    emotion: str
    evidence: str


class _RenderReply(BaseModel):
    sentence: str
    cause_span: str
    positive: _AgentReply
    negative: _AgentReply
    cause_effect_relation: str


class FreeStyle:
    name = "free"

    def __init__(self, rules: Rules, *prompts: Path | None) -> None:
        self._rules = rules
        shared = variables(optional="taxonomy banned")
        self._draft = Prompt(
            "draft", *prompts, system=shared, user=variables("positive negative", "scenario_type shape post topic")
        )
        self._render = Prompt(
            "render",
            *prompts,
            system=shared,
            user=variables("draft positive negative first mode", "scenario_type variety avoid named"),
            repair=variables("violations"),
        )
        in_every_call = {"taxonomy": rules.taxonomy, "banned": rules.lexicon.paper.terms}
        self._draft_system = system(self._draft.render("system", **in_every_call))
        self._render_system = system(self._render.render("system", **in_every_call))
        people: dict[str, Schema] = {
            valence: object_schema(
                valence, role=_TEXT, emotion=_TEXT | {"enum": rules.taxonomy.names(valence)}, evidence=_TEXT
            )
            for valence in VALENCES
        }
        # A draft prompt that does not name the two events, or the two ways, gets a schema without them.
        draft_prompt = " ".join(self._draft.sources.values())
        fields: tuple[str, ...] = _WITH_EVENTS if "physical_event" in draft_prompt else _WITHOUT_EVENTS
        if "positive_way" in draft_prompt:
            fields = _WAYS + fields
        self._draft_schema = object_schema("draft", **dict.fromkeys(fields, _TEXT))
        self.texts = {"draft": self._draft.sources, "render": self._render.sources}
        self._render_schema = object_schema(
            "render", **{name: people.get(name, _TEXT) for name in _RenderReply.model_fields}
        )
        self.hash = digest(self._draft.hash, self._render.hash, self._draft_system, self._render_system)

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
            messages += [assistant(_as_reply(slot, last.version) if last.version else "{}"), user(repair)]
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
        positive_name, negative_name = names or (None, None)
        ways = attempt.ways or Ways()
        return {
            "scenario_type": attempt.slot.scenario_type,
            "positive": self._person(positive_name, attempt.slot.positive, ways),
            "negative": self._person(negative_name, attempt.slot.negative, ways),
        }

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


def _as_reply(slot: Slot, version: Version) -> str:
    """A version in the form in which the model gave it, for a repair to refer to."""
    agents = zip(VALENCES, by_valence(slot, version), strict=True)
    people = {valence: agent.model_dump(exclude={"gold", "way"}) for valence, agent in agents}
    return _RenderReply.model_validate(dict(version) | people).model_dump_json()
