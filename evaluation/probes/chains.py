"""Have a model go from reasoning to ratings to an emotion (after CAREBench, arXiv:2605.17176)."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import Respondent, Subject
from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes.dimensions import DimensionSet
from chiaroscuro.evaluation.probes.ratings import RatingsReply, values_of
from chiaroscuro.pipeline.calls.request import BadReply, object_schema
from chiaroscuro.pipeline.files.entries import column_name
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.prompts.loader import Message, quoted, system, user, variables

View = Literal["person", "observer"]
VIEWS: tuple[View, View] = ("person", "observer")
Values = tuple[float, ...]
# How many people are drawn in search of a donor with another emotion.
_STRANGERS = 30
# A small model does not stop by itself. Not every hosted one takes a length in a schema.
_LOCAL_ANSWER = {"pattern": r"^[A-Za-z][A-Za-z ,']{8,110}\.$"}


class Chain(NamedTuple):
    person: Person
    view: View
    reasoning: dict[str, str]
    ratings: Values
    emotion: str
    # Further emotions, asked for only where people gave several.
    also: tuple[str, ...] = ()


class Swap(NamedTuple):
    """A chain run again with one step of its reasoning taken from the donor's."""

    step: str
    original: Chain
    donor: Chain
    swapped: Chain


class _PlannedSwap(NamedTuple):
    step: str
    original: Chain
    donor: Chain


class _Emotion(BaseModel):
    emotion: str
    also: list[str] = []


class Chains:
    """Runs chains on one model. With `several`, a chain may end in more than one emotion."""

    def __init__(
        self, respondent: Respondent, dimensions: DimensionSet, emotions: Sequence[str], several: bool = False
    ) -> None:
        if not dimensions.steps:
            raise InputError("These dimensions have no reasoning steps. Use carebench or envent, or add `steps`.")
        self._respondent = respondent
        self._dimensions = dimensions
        self._emotions = list(emotions)
        self._several = several
        self._prompt = respondent.prompt(
            "reasoning",
            reason=variables("dimensions"),
            rate=variables("dimensions"),
            label=variables("emotions", "several"),
            case=variables("text role view reasoning ratings"),
        )

    def run(self, people: Sequence[Person]) -> list[Chain]:
        """Run a chain for everyone in each view, and return those that finished."""
        steps = self._dimensions.steps
        answer = {"type": "string"}
        if self._respondent.model.is_embedded:
            answer |= _LOCAL_ANSWER
        schema = object_schema("reasoning", **dict.fromkeys(steps, answer))

        async def run_chain(case: tuple[Person, View]) -> Chain:
            person, view = case
            messages = self._messages("reason", person, view)
            reply = await self._respondent.record(
                RootModel[dict[str, str]], schema, messages, _subject(person), "reasoning"
            )
            if any(step not in reply.root for step in steps):
                raise BadReply("bad_json", "A step of the reasoning is missing.")
            return await self._finish(person, view, {step: reply.root[step] for step in steps})

        cases = [(person, view) for view in VIEWS for person in people]
        return [chain for chain in self._respondent.each("Reasoning", cases, run_chain) if chain]

    def swap(self, chains: Sequence[Chain], seed: int) -> list[Swap]:
        """Run each chain in the person's own view again, with one step of its reasoning taken from a donor."""

        async def run_swapped(plan: _PlannedSwap) -> Swap:
            reasoning = plan.original.reasoning | {plan.step: plan.donor.reasoning[plan.step]}
            swapped = await self._finish(plan.original.person, "person", reasoning)
            return Swap(plan.step, plan.original, plan.donor, swapped)

        first_person = [chain for chain in chains if chain.view == "person"]
        plans = _plan_swaps(first_person, list(self._dimensions.steps), seed)
        return [swap for swap in self._respondent.each("Swapping a step", plans, run_swapped) if swap]

    def sample(self, people: Sequence[Person], samples: int) -> dict[str, list[Values]]:
        """Draw observers' ratings at temperature 1, by id. No reasoning comes first, as none did for people."""

        async def draw(case: tuple[Person, int]) -> Values:
            person, number = case
            return await self._rate(person, "observer", {}, f"sample {number}", temperature=1)

        cases = [(person, number) for person in people for number in range(samples)]
        drawn = defaultdict(list)
        for (person, _), values in zip(cases, self._respondent.each("Sampling", cases, draw), strict=True):
            if values:
                drawn[person.id].append(values)
        return dict(drawn)

    async def _finish(self, person: Person, view: View, reasoning: dict[str, str]) -> Chain:
        """Go on from the reasoning to the ratings, and from both to the emotion."""
        ratings = await self._rate(person, view, reasoning)
        emotion = {"type": "string", "enum": self._emotions}
        if self._several:
            schema = object_schema("emotion", emotion=emotion, also={"type": "array", "items": emotion})
        else:
            schema = object_schema("emotion", emotion=emotion)
        messages = self._messages("label", person, view, reasoning, ratings)
        reply = await self._respondent.record(_Emotion, schema, messages, _subject(person), "reasoning")
        return Chain(person, view, reasoning, ratings, column_name(reply.emotion), tuple(map(column_name, reply.also)))

    async def _rate(
        self, person: Person, view: View, reasoning: dict[str, str], place: str = "", temperature: float = 0
    ) -> Values:
        schema = self._dimensions.schema_of_ratings()
        messages = self._messages("rate", person, view, reasoning)
        reply = await self._respondent.record(
            RatingsReply, schema, messages, _subject(person), "reasoning", place, temperature
        )
        return values_of(reply, self._dimensions)

    def _messages(
        self, part: str, person: Person, view: View, reasoning: dict[str, str] | None = None, ratings: Values = ()
    ) -> list[Message]:
        ratings_given = []
        for name, value in zip(self._dimensions.names, ratings, strict=False):
            _, highest = self._dimensions.scale_of(name)
            ratings_given.append(f"{name} {value:g}/{highest}")
        case = self._prompt.render(
            "case",
            text=quoted(person.text),
            role=person.role,
            view=view,
            reasoning=json.dumps(reasoning, ensure_ascii=False) if reasoning else reasoning,
            ratings=", ".join(ratings_given),
        )
        task = self._prompt.render(part, dimensions=self._dimensions, emotions=self._emotions, several=self._several)
        return [system(task), user(case)]


def _plan_swaps(chains: Sequence[Chain], steps: Sequence[str], seed: int) -> list[_PlannedSwap]:
    """Give each chain a step, in turn, and a donor: the scene's other person, or else someone with another emotion."""
    by_row = defaultdict(list)
    for chain in chains:
        by_row[chain.person.row_id].append(chain)
    plans = []
    for index, chain in enumerate(chains):
        strangers = rng(seed, "donor", chain.person.id).sample(chains, min(len(chains), _STRANGERS))
        for donor in [*by_row[chain.person.row_id], *strangers]:
            if donor.person.emotion != chain.person.emotion:
                plans.append(_PlannedSwap(steps[index % len(steps)], chain, donor))
                break
    return plans


def write_chains(path: Path, chains: Sequence[Chain], dimensions: DimensionSet) -> None:
    records = (
        {
            "id": chain.person.id,
            "view": chain.view,
            "label": chain.person.emotion,
            "reasoning": chain.reasoning,
            "ratings": dict(zip(dimensions.names, chain.ratings, strict=True)),
            "emotion": chain.emotion,
            "also": chain.also,
        }
        for chain in chains
    )
    write_table(path, ("id", "view", "label", "reasoning", "ratings", "emotion", "also"), records)


def _subject(person: Person) -> Subject:
    return Subject(person.row_id, person.scene_id)
