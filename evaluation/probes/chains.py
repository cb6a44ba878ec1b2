"""Have a model go from reasoning to ratings to an emotion (after CAREBench, arXiv:2605.17176)."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import Respondent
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


class _Emotion(BaseModel):
    emotion: str
    also: list[str] = []


class Chains:
    def __init__(
        self, respondent: Respondent, dimensions: DimensionSet, emotions: Sequence[str], several: bool = False
    ) -> None:
        self._several = several
        if not dimensions.steps:
            raise InputError("These dimensions have no reasoning steps. Use carebench or envent, or add `steps`.")
        self._respondent, self._dimensions, self._emotions = respondent, dimensions, list(emotions)
        self._prompt = respondent.prompt(
            "reasoning",
            reason=variables("dimensions"),
            rate=variables("dimensions"),
            label=variables("emotions", "several"),
            case=variables("text role view reasoning ratings"),
        )

    def run(self, people: Sequence[Person]) -> list[Chain]:
        answer = {"type": "string"} | (_LOCAL_ANSWER if self._respondent.model.is_embedded else {})
        schema = object_schema("reasoning", **dict.fromkeys(self._dimensions.steps, answer))

        async def one(case: tuple[Person, View]) -> Chain:
            messages = self._messages("reason", *case)
            reply = await self._respondent.record(
                RootModel[dict[str, str]], schema, messages, case[0].row_id, "reasoning"
            )
            if not reply.root.keys() >= self._dimensions.steps.keys():
                raise BadReply("bad_json", "A step of the reasoning is missing.")
            return await self._finish(*case, {step: reply.root[step] for step in self._dimensions.steps})

        cases = [(person, view) for view in VIEWS for person in people]
        return [chain for chain in self._respondent.each("Reasoning", cases, one) if chain]

    def swap(self, chains: Sequence[Chain], seed: int) -> list[Swap]:
        """The steps take turns. The donor is the scene's other person, or else someone with another emotion."""
        own = [chain for chain in chains if chain.view == "person"]
        by_row = defaultdict(list)
        steps = [*self._dimensions.steps]
        for chain in own:
            by_row[chain.person.row_id].append(chain)
        plans = []
        for index, chain in enumerate(own):
            strangers = rng(seed, "donor", chain.person.id).sample(own, min(len(own), 30))
            others = (c for c in [*by_row[chain.person.row_id], *strangers] if c.person.emotion != chain.person.emotion)
            if donor := next(others, None):
                plans.append((steps[index % len(steps)], chain, donor))

        async def one(plan: tuple[str, Chain, Chain]) -> Swap:
            step, chain, donor = plan
            return Swap(
                *plan, await self._finish(chain.person, "person", chain.reasoning | {step: donor.reasoning[step]})
            )

        return [swap for swap in self._respondent.each("Swapping a step", plans, one) if swap]

    def sample(self, people: Sequence[Person], samples: int) -> dict[str, list[Values]]:
        """Observers' ratings drawn at temperature 1, by id. No reasoning comes first, as none did for people."""
        cases, found = [(person, number) for person in people for number in range(samples)], defaultdict(list)

        async def one(case: tuple[Person, int]) -> Values:
            return await self._rate(case[0], "observer", {}, f"sample {case[1]}", temperature=1)

        for (person, _), values in zip(cases, self._respondent.each("Sampling", cases, one), strict=True):
            if values:
                found[person.id].append(values)
        return dict(found)

    async def _finish(self, person: Person, view: View, reasoning: dict[str, str]) -> Chain:
        ratings = await self._rate(person, view, reasoning)
        one = {"type": "string", "enum": self._emotions}
        schema = object_schema(
            "emotion", emotion=one, **{"also": {"type": "array", "items": one}} if self._several else {}
        )
        messages = self._messages("label", person, view, reasoning, ratings)
        reply = await self._respondent.record(_Emotion, schema, messages, person.row_id, "reasoning")
        return Chain(person, view, reasoning, ratings, column_name(reply.emotion), tuple(map(column_name, reply.also)))

    async def _rate(
        self, person: Person, view: View, reasoning: dict[str, str], place: str = "", temperature: float = 0
    ) -> Values:
        schema, messages = self._dimensions.schema_of_ratings(), self._messages("rate", person, view, reasoning)
        reply = await self._respondent.record(
            RatingsReply, schema, messages, person.row_id, "reasoning", place, temperature
        )
        return values_of(reply, self._dimensions)

    def _messages(
        self, part: str, person: Person, view: View, reasoning: dict[str, str] | None = None, ratings: Values = ()
    ) -> list[Message]:
        case = self._prompt.render(
            "case",
            text=quoted(person.text),
            role=person.role,
            view=view,
            reasoning=reasoning and json.dumps(reasoning, ensure_ascii=False),
            ratings=", ".join(
                f"{name} {value:g}/{self._dimensions.scale_of(name)[1]}"
                for name, value in zip(self._dimensions.names, ratings, strict=False)
            ),
        )
        return [
            system(
                self._prompt.render(part, dimensions=self._dimensions, emotions=self._emotions, several=self._several)
            ),
            user(case),
        ]


def write_chains(path: Path, chains: Sequence[Chain], dimensions: DimensionSet) -> None:
    records = (
        chain._asdict()
        | {"id": chain.person.id, "label": chain.person.emotion}
        | {"ratings": dict(zip(dimensions.names, chain.ratings, strict=True))}
        for chain in chains
    )
    write_table(path, ("id", "view", "label", "reasoning", "ratings", "emotion", "also"), records)
