"""Write a few scenes to look at. They take no post and no place in the quotas."""

from collections import Counter

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.plan.names import name_pairs
from chiaroscuro.pipeline.plan.planner import make_slots
from chiaroscuro.pipeline.plan.post_picker import PostPicker
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome
from chiaroscuro.pipeline.sources.ingest import ensure_posts
from chiaroscuro.pipeline.support.console import progress


def trial_attempts(project: Project, count: int) -> list[Attempt]:
    ensure_posts(project)
    seed, taxonomy = project.seed, project.taxonomy
    pairs = lacking_pairs(Counter(), emotion_shares(taxonomy, project.config.weights), count, seed)
    picker = PostPicker(project.store, taxonomy, seed)
    slots = make_slots(pairs, [], taxonomy, project.config, seed, name_pairs(project.rules, seed, 0))
    return [
        Attempt(id=f"preview-{post.id}", slot=slot, post=post) for slot in slots if (post := picker.take(slot.pair))
    ]


def preview(project: Project, count: int) -> list[tuple[Attempt, Outcome]]:
    writer = Writer(project)
    attempts = trial_attempts(project, count)
    if not attempts:
        raise Stopped("There is no unused post to preview from. Add some with --source FILE.")
    client = Client(project.config, project.store, writer.models)
    outcomes: dict[str, Outcome] = {}
    with progress("Previewing", len(attempts)) as update:

        async def write(attempt: Attempt) -> None:
            outcomes[attempt.id] = await writer.write(attempt, client.ask)
            update(len(outcomes), f"{len(outcomes)}/{len(attempts)} written")

        client.map(write, attempts)
    return [(attempt, outcomes[attempt.id]) for attempt in attempts]
