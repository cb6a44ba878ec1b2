"""Write a few scenes to look at. They take no post and no place in the quotas."""

from collections import Counter

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.generation.briefing import Briefing, attempt_id_for
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.building import check_model
from chiaroscuro.pipeline.plan.balance import (
    new_name_pairs,
    order_seed,
    quotas_of,
    remember_tried,
    slots_for,
    that_can_be_written,
    to_build_on,
    under_quotas,
)
from chiaroscuro.pipeline.plan.topic_picker import SourcePicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome
from chiaroscuro.pipeline.sources.ingest import ensure_posts
from chiaroscuro.pipeline.store import attempts, posts, prompts
from chiaroscuro.pipeline.support.console import progress


def trial_attempts(project: Project, count: int) -> list[Attempt]:
    """Return the attempts that the next build would begin with."""
    ensure_posts(project)
    store = project.store
    accepted = under_quotas(project, posts.uses_samples(store))
    target = len(accepted) + count
    kept = [scene for scene in to_build_on(project, accepted, target) if not scene.came_with_a_split]
    have = Counter(scene.pair for scene in kept)
    lacking = quotas_of(project).lacking(have, len(kept) + count, order_seed(project))
    pairs = that_can_be_written(project, lacking[:count])
    names = new_name_pairs(project)
    picker = SourcePicker(project)
    briefing = Briefing(project)
    trials = []
    for slot in slots_for(project, pairs, kept, names, attempts.next_id(store), count):
        if post := picker.take(slot.pair):
            trials.append(briefing.new_attempt(attempt_id_for(project, slot, post), slot, post))
    return trials


def begin_trial(project: Project, writer: Writer, count: int) -> list[Attempt]:
    """Return attempts that use up nothing, and whose replies a later build can take over."""
    check_model(project)
    tried = trial_attempts(project, count)
    if not tried:
        raise Stopped("There is no unused post to write from. Add some with --source FILE, or give --topics.")
    remember_tried(project.store, tried)
    prompts.keep(project.store, writer.prompt_sets())
    return tried


def not_taken_down(project: Project, tried: list[Attempt]) -> list[Attempt]:
    """Return the attempts whose posts are still there. A takedown does not wait for a trial to end."""
    return [attempt for attempt in tried if not posts.is_taken_down(project.store, attempt.post.id)]


def preview(project: Project, count: int) -> list[tuple[Attempt, Outcome]]:
    writer = Writer(project)
    tried = begin_trial(project, writer, count)
    client = Client(project.config, project.store, writer.models)
    outcomes: dict[str, Outcome] = {}
    with progress("Previewing", len(tried)) as update:

        async def write(attempt: Attempt) -> None:
            outcomes[attempt.id] = await writer.write(attempt, client.ask)
            update(len(outcomes), f"{len(outcomes)}/{len(tried)} written")

        client.map(write, tried)
    return [(attempt, outcomes[attempt.id]) for attempt in not_taken_down(project, tried)]
