"""Put many questions to a model, through the same client, ledger and caps as a build."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.calls.request import NO_ROOM, BadReply, Request, Schema, parse_json
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.support.console import plural, progress
from chiaroscuro.prompts.loader import Message, Prompt, Variables
from chiaroscuro.taxonomy.records import Row

T = TypeVar("T")
R = TypeVar("R")
Shape = TypeVar("Shape", bound=BaseModel)
# A local model has a small context.
LOCAL_TOKENS = 600
# A model that has answered none of this many questions is asked no more.
FIRST_QUESTIONS = 30
CUT_OFF = "The reply was cut off at the token limit. Raise max_tokens in chiaroscuro.yaml."


def failure_of(reply: Reply) -> str | None:
    """Return why the endpoint gave no answer, or None if it gave one. A refusal is the model's answer."""
    if reply.had_no_room:
        return NO_ROOM
    if reply.finish == "truncated":
        # Whatever it had said so far may be a first guess.
        return CUT_OFF
    if reply.finish in ("failed", "rejected", "filtered"):
        return reply.text or reply.finish
    return None


class Subject(NamedTuple):
    """What a question is about. A takedown of the scene erases the reply too."""

    id: str
    scene_id: str | None = None

    @classmethod
    def of(cls, row: Row) -> "Subject":
        return cls(row.id, row.scene_id)


class Respondent:
    """One model under test. All the respondents of a command share its budget."""

    def __init__(self, project: Project, model: Model, budget: Budget) -> None:
        budget.require_prices([model])
        self.project = project
        self.model = model
        self.budget = budget
        self.name = model.public_name
        self.unusable = Counter[str]()
        self._failures = Counter[str]()
        self._has_answered = False

    def beside(self, name: str) -> "Respondent":
        """Return a respondent for another of the project's models, on the same budget."""
        return Respondent(self.project, self.project.config.model_named(name), self.budget)

    def prompt(self, name: str, **parts: Variables) -> Prompt:
        return Prompt(name, self.project.path(self.project.config.files.prompts), **parts)

    def each(self, title: str, items: Sequence[T], work: Callable[[T], Awaitable[R]]) -> list[R | None]:
        """Run `work` on every item, and return the results in order. An unusable reply gives None and is counted."""
        self._client = Client(self.project.config, self.project.store, [self.model], self.budget)
        results: dict[int, R | None] = {}
        with progress(f"{title}, {self.name}", len(items)) as update:

            async def work_on(index: int) -> None:
                try:
                    results[index] = await work(items[index])
                except BadReply as error:
                    results[index] = None
                    self.unusable[error.code] += 1
                update(len(results), f"{len(results):,} of {len(items):,}")

            self._client.map(work_on, range(len(items)))
        self._require_an_answer(after=1)
        return [results[index] for index in range(len(items))]

    async def reply(
        self,
        messages: list[Message],
        subject: Subject,
        stage: str,
        place: str = "",
        *,
        schema: Schema | None = None,
        temperature: float = 0,
        local_tokens: int = LOCAL_TOKENS,
    ) -> Reply:
        """Ask the model, from within `each`."""
        request = Request(
            self.model,
            messages,
            subject.id,
            stage,
            place,
            temperature,
            schema,
            local_tokens,
            repeats_if_filtered=True,
            scene_id=subject.scene_id,
        )
        reply = await self._client.ask(request)
        if failure := failure_of(reply):
            self._failures[failure] += 1
            self._require_an_answer(after=FIRST_QUESTIONS)
        else:
            self._has_answered = True
        return reply

    def _require_an_answer(self, after: int) -> None:
        if not self._has_answered and self._failures.total() >= after:
            commonest, _ = self._failures.most_common(1)[0]
            raise Stopped(
                f"{self.name} answered none of {plural(self._failures.total(), 'question')}, so there is nothing to "
                f"score. The commonest cause: {commonest[:300]}"
            )

    async def record(
        self,
        shape: type[Shape],
        schema: Schema,
        messages: list[Message],
        subject: Subject,
        stage: str,
        place: str = "",
        temperature: float = 0,
    ) -> Shape:
        """Ask the model for JSON, and return it as a `shape`."""
        reply = await self.reply(messages, subject, stage, place, schema=schema, temperature=temperature)
        return parse_json(reply, shape)


def respondents(project: Project, names: Sequence[str] = ()) -> list[Respondent]:
    """Return a respondent for each named model, or else for each of the project's generators."""
    config = project.config
    models: Sequence[Model] = [config.model_named(name) for name in names] or config.all_generators()
    budget = Budget(config.max_cost, config.max_calls)
    return [Respondent(project, model, budget) for model in models]
