"""Have every generator write from the same slots and posts, outside the quotas."""

from typing import NamedTuple

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.preview import begin_trial, not_taken_down
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome, Reply
from chiaroscuro.pipeline.support.console import progress


class Written(NamedTuple):
    outcome: Outcome
    # All that the writing took, bought now or earlier. The judge's replies are not among them.
    replies: list[Reply]


class Piloted(NamedTuple):
    # Only the attempts that every generator finished, each with the generators' work by name.
    attempts: list[tuple[Attempt, dict[str, Written]]]
    client: Client
    stopped: str | None


def pilot(project: Project, count: int) -> Piloted:
    writer = Writer(project)
    tried = begin_trial(project, writer, count)
    client = Client(project.config, project.store, writer.models)
    done: dict[str, dict[str, Written]] = {}

    async def write(attempt: Attempt, generator: str) -> Written:
        replies = []

        async def ask(request: Request) -> Reply:
            reply = await client.ask(request)
            if request.stage != "judge":
                replies.append(reply)
            return reply

        slot = attempt.slot.model_copy(update={"generator": generator})
        outcome = await writer.write(attempt.model_copy(update={"slot": slot}), ask)
        return Written(outcome, replies)

    with progress("Piloting", len(tried)) as update:

        async def write_all(attempt: Attempt) -> None:
            # One after another, so that generators which send the same request pay for it once.
            by_generator = {}
            for generator in project.config.all_generators():
                by_generator[generator.label] = await write(attempt, generator.label)
            done[attempt.id] = by_generator
            update(len(done), f"{len(done)}/{len(tried)} written by all")

        try:
            client.map(write_all, tried)
            stopped = None
        except Stopped as stop:
            stopped = str(stop)
    finished = [(attempt, done[attempt.id]) for attempt in not_taken_down(project, tried) if attempt.id in done]
    return Piloted(finished, client, stopped)
