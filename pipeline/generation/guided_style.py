"""The prompt style for small models: they follow examples and write three clauses, which the code joins."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, RootModel
from rapidfuzz import fuzz, process

from chiaroscuro.data import GUIDED_EXAMPLES
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.request import BadReply, Schema, object_schema, parse_json
from chiaroscuro.pipeline.generation.style import Wording, by_valence, in_slot_order
from chiaroscuro.pipeline.records import Attempt, Draft, Render, Reply
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.prompts.loader import Prompt, assistant, system, user, variables
from chiaroscuro.taxonomy.records import MODES, VALENCES, Agent, Mode, Record, Version, Violation
from chiaroscuro.taxonomy.yaml_file import load_yaml
from chiaroscuro.validators.patterns import PatternSet
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import tokenize

POST_CHARACTERS = 600
COPY_SIMILARITY = 93
EXAMPLES_SHOWN = 4
EXAMPLES_FOR_ONE_CLAUSE = 6
# A missing trigger is judged by rough signs, so it costs this many repairs at most and never the attempt.
TRIGGER_REPAIRS = 3
CLAUSE_TOKENS = 160
# The code writes this explanation, so it also marks a scene as guided wherever the scene goes.
GUIDED_RELATION = "Both outcomes follow from the event in the cause span."
# Lower case only, so that no third name can come in.
_LETTER = "[a-z' ,-]"
_PRONOUNS = {
    "she": {"he": "she", "his": "her", "him": "her", "himself": "herself"},
    "they": {"he": "they", "his": "their", "him": "them", "himself": "themselves"},
}
_Clauses = RootModel[dict[str, str]]


def _has_three_clauses(frame: str) -> str:
    if sorted(re.findall(r"\{([^{}]*)\}", frame)) != ["event", "first", "second"] or frame.count("{") != 3:
        raise ValueError("a frame needs {event}, {first} and {second}, once each")
    return frame


class Example(Record):
    setting: str
    event: str
    outcomes: dict[str, str]


class Examples(Record):
    venues: list[str] = Field(min_length=1)
    event_subjects: tuple[str, ...] = ()
    event_verbs: dict[Mode, tuple[str, ...]] = {}
    stories: dict[str, str]
    physical: tuple[Example, ...]
    non_physical: tuple[Example, ...]
    frames: tuple[Annotated[str, AfterValidator(_has_three_clauses)], ...] = Field(min_length=1)
    signs: dict[str, tuple[str, ...]] = {}

    def of(self, mode: Mode, *emotions: str) -> list[Example]:
        return [example for example in getattr(self, mode) if example.outcomes.keys() >= set(emotions)]


class GuidedStyle:
    name = "guided"

    def __init__(self, rules: Rules, examples: Path | None, *prompts: Path | None) -> None:
        self._rules = rules
        self._examples = load_yaml(examples or GUIDED_EXAMPLES, Examples)
        for pair in rules.taxonomy.pairs("opposite"):
            if not all(self._examples.of(mode, *pair) for mode in MODES):
                raise InputError(
                    f"{examples or GUIDED_EXAMPLES}: the guided style has no example for {' and '.join(pair)}. "
                    "Name your own file in files.examples, or set `style: free`."
                )
        key = variables("name", "emotion trigger")
        self._prompt = Prompt(
            "guided",
            *prompts,
            draft_system=variables(),
            draft_user=variables("post"),
            system=variables(),
            user=variables("setting event violations"),
            positive_key=key,
            negative_key=key,
        )
        self._signs = {name: PatternSet(signs, rules.lexicon) for name, signs in self._examples.signs.items()}
        self.texts = {"guided": self._prompt.sources}
        self.hash = digest(self._prompt.hash, self._examples.model_dump())

    def draft(self, attempt: Attempt) -> Wording:
        messages = [system(self._prompt.render("draft_system"))]
        for story, setting in self._examples.stories.items():
            messages += [
                user(self._prompt.render("draft_user", post=story)),
                assistant(json.dumps({"setting": setting})),
            ]
        post = " ".join(attempt.post.excerpt(POST_CHARACTERS).split())
        messages.append(user(self._prompt.render("draft_user", post=post)))
        return Wording(
            messages, object_schema("setting", setting={"type": "string", "enum": self._examples.venues}), 0.5, 40
        )

    def read_draft(self, attempt: Attempt, reply: Reply) -> Draft:
        (setting,) = _read(reply, {"setting": None})
        positive, negative = rng(attempt.id, "roles").sample(sorted(self._rules.people.everyday_roles), 2)
        return Draft(setting=setting, roles=attempt.slot.names or (f"the {positive}", f"the {negative}"))

    def render(self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render]) -> Wording:
        # Each of these three lists is about the event, the positive outcome and the negative outcome, in that order.
        keys = self._keys(attempt, draft)
        patterns = self._patterns(draft, mode)
        kept = _kept_clauses(attempt, earlier)
        wanted = [index for index, clause in enumerate(kept) if clause is None]
        kept_event = kept[0]

        messages = [system(self._prompt.render("system"))]
        for example in self._examples_to_show(attempt, mode, is_one_clause=len(wanted) == 1):
            clauses = [example.event]
            for role, emotion in zip(draft.roles, attempt.slot.pair, strict=True):
                clauses.append(self._told_of(role, example.outcomes[emotion]))
            answer = {keys[index]: clauses[index] for index in wanted}
            event = example.event if kept_event else None
            brief = self._prompt.render("user", setting=example.setting, event=event, violations=[])
            messages += [user(brief), assistant(json.dumps(answer, ensure_ascii=False))]

        faults = list(dict.fromkeys(map(_note, earlier[-1].violations))) if earlier else []
        messages.append(user(self._prompt.render("user", setting=draft.setting, event=kept_event, violations=faults)))
        schema = object_schema("clauses", **{keys[index]: _matching(patterns[index]) for index in wanted})
        return Wording(messages, schema, 0.2 + 0.12 * len(earlier), CLAUSE_TOKENS)

    def _examples_to_show(self, attempt: Attempt, mode: Mode, is_one_clause: bool) -> list[Example]:
        pair = attempt.slot.pair
        if is_one_clause:
            # A repair of one outcome sees only outcomes of that emotion, and so has room for those of both modes.
            examples = self._examples.of("physical", *pair) + self._examples.of("non_physical", *pair)
            most = EXAMPLES_FOR_ONE_CLAUSE
        else:
            examples = self._examples.of(mode, *pair)
            most = EXAMPLES_SHOWN
        return rng(attempt.id, mode).sample(examples, min(len(examples), most))

    def _patterns(self, draft: Draft, mode: Mode) -> list[str]:
        """The regular expressions that the event and the two outcomes are held to."""
        verbs = "|".join(self._examples.event_verbs.get(mode, ())) or "[a-z]+"
        subjects = "|".join(self._examples.event_subjects) or "[a-z]{3,14}"
        event = f"the ({subjects})s? ({verbs})s? {_LETTER}{{8,90}}"
        outcomes = [f"{role.replace('.', '[.]')} {_LETTER}{{25,130}}" for role in draft.roles]
        return [event, *outcomes]

    def read_version(
        self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render], reply: Reply
    ) -> Version:
        slot = attempt.slot
        keys = self._keys(attempt, draft)
        event, *outcomes = _read(reply, dict(zip(keys, _kept_clauses(attempt, earlier), strict=True)))
        # An endpoint that ignores patterns may drop the name, or change its case.
        positive, negative = (
            f"{role} {re.sub(f'(?i)^{re.escape(role)} ', '', outcome)}"
            for role, outcome in zip(draft.roles, outcomes, strict=True)
        )
        frame = rng(attempt.id, mode).choice(self._examples.frames)
        event = _with_initial(event, upper=frame.startswith("{event}"))
        first, second = (positive, negative) if slot.positive_first else (negative, positive)
        return Version(
            sentence=frame.format(event=event, first=first, second=second),
            agents=in_slot_order(
                slot,
                Agent(role=draft.roles[0], emotion=slot.positive, evidence=positive),
                Agent(role=draft.roles[1], emotion=slot.negative, evidence=negative),
            ),
            mode=mode,
            cause_span=event,
            cause_effect_relation=GUIDED_RELATION,
        )

    def check(self, version: Version, repairs: int) -> list[Violation]:
        violations = list(self._copies(version))
        if repairs < TRIGGER_REPAIRS:
            violations += self._missing_triggers(version)
        return violations

    def _copies(self, version: Version) -> Iterator[Violation]:
        examples = [example for mode in MODES for example in self._examples.of(mode)]
        clauses = [(version.cause_span or "", [example.event for example in examples])]
        for agent in version.agents:
            outcomes = [example.outcomes.get(agent.emotion or "") for example in examples]
            as_shown = [self._told_of(agent.role or "", outcome) for outcome in outcomes if outcome]
            clauses.append((agent.evidence or "", as_shown))
        for clause, originals in clauses:
            if process.extractOne(clause, originals, scorer=fuzz.ratio, score_cutoff=COPY_SIMILARITY):
                message = "Do not copy an example. Write something new for this place."
                yield Violation(
                    validator="guided", code="copied_example", message=message, span=_place(clause, version)
                )

    def _missing_triggers(self, version: Version) -> Iterator[Violation]:
        for agent in version.agents:
            emotion = agent.emotion or ""
            clause = agent.evidence or ""
            if emotion in self._signs and not any(self._signs[emotion].find(tokenize(clause))):
                message = f"For {agent.role}, show that {self._rules.taxonomy.emotions[emotion].trigger}."
                yield Violation(validator="guided", code="no_trigger", message=message, span=_place(clause, version))

    def _keys(self, attempt: Attempt, draft: Draft) -> list[str]:
        emotions = self._rules.taxonomy.emotions
        return ["event"] + [
            self._prompt.render(f"{valence}_key", name=role, emotion=emotion, trigger=emotions[emotion].trigger)
            for valence, role, emotion in zip(VALENCES, draft.roles, attempt.slot.pair, strict=True)
        ]

    def _told_of(self, role: str, outcome: str) -> str:
        pronouns = _PRONOUNS.get(self._rules.names.get(role) or rng(role).choice(["she", "he"]), {})
        return f"{role} " + re.sub(r"\w+", lambda word: pronouns.get(word[0], word[0]), outcome)


def _note(violation: Violation) -> str:
    """What a repair is told of a violation. Quoting a banned word to a small model makes it write that word again."""
    return "Name no feeling." if violation.validator == "leakage" else violation.message


def _matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^{pattern}$"}


def _read(reply: Reply, kept: dict[str, str | None]) -> list[str]:
    """The clause under each key: the one that was kept, or else the reply's."""
    written = parse_json(reply, _Clauses).root
    clauses = [old or " ".join(written.get(key, "").split()).strip(" .,;-") for key, old in kept.items()]
    if not all(clauses):
        raise BadReply("bad_json", "Fill in every field.")
    return clauses


def _with_initial(text: str, upper: bool) -> str:
    return (text[0].upper() if upper else text[0].lower()) + text[1:]


def _place(clause: str, version: Version) -> tuple[int, int]:
    start = max(version.sentence.find(clause), 0)
    return start, start + len(clause)


def _kept_clauses(attempt: Attempt, earlier: Sequence[Render]) -> list[str | None]:
    """The event and the two outcomes that a repair keeps, with None for each that is to be written again."""
    nothing: list[str | None] = [None, None, None]
    version = earlier[-1].version if earlier else None
    if not version:
        return nothing
    violations = earlier[-1].violations
    event = version.cause_span or ""
    if not event or _is_at_fault(event, version, violations):
        return nothing  # No outcome outlasts its event.
    outcomes = [agent.evidence or "" for agent in by_valence(attempt.slot, version)]
    kept = [None if _is_at_fault(outcome, version, violations) else outcome for outcome in outcomes]
    if None not in kept:
        return nothing  # The fault lies between the clauses.
    return [_with_initial(event, upper=False), *kept]


def _is_at_fault(clause: str, version: Version, violations: Sequence[Violation]) -> bool:
    """Whether a violation lies in this clause. One without a place lies in all."""
    start, end = _place(clause, version)
    spans = [violation.span for violation in violations]
    return any(span is None or (span[0] < end and start < span[1]) for span in spans)
