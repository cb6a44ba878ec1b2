"""Write a few scenes to look at. They take no post and no place in the quotas."""

from collections import Counter

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.generation.briefing import Briefing
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.building import check_model
from chiaroscuro.pipeline.plan.balance import counted, first_seed, remember_tried, slots_for
from chiaroscuro.pipeline.plan.names import name_pairs
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs
from chiaroscuro.pipeline.plan.topic_picker import SourcePicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome
from chiaroscuro.pipeline.sources.ingest import ensure_posts
from chiaroscuro.pipeline.store import attempts, posts, prompts, remembered, scenes
from chiaroscuro.pipeline.support.console import progress
from chiaroscuro.pipeline.support.seeds import digest


def trial_attempts(project: Project, count: int) -> list[Attempt]:
    """Return the attempts that the next build would begin with."""
    ensure_posts(project)
    store = project.store
    taxonomy = project.taxonomy
    seed = first_seed(project)
    shares = emotion_shares(taxonomy, project.config.weights)
    accepted = scenes.factors(store, taxonomy, posts.uses_samples(store))
    target = len(accepted) + count
    kept = counted(project, accepted, target)
    pairs = lacking_pairs(Counter(scene.pair for scene in kept), shares, target, seed)[:count]
    names = name_pairs(project.rules, seed, remembered.NAME_PAIRS_USED.get(store))
    picker = SourcePicker(project)
    briefing = Briefing(project)
    trials = []
    for slot in slots_for(project, pairs, kept, names, attempts.next_id(store), count):
        if post := picker.take(slot.pair):
            # A takedown finds a trial's replies by its post's id. A topic serves many, so its trials need their own.
            id = f"s{digest(slot.id, post.id, length=11)}" if post.is_topic else f"s{post.id}"
            trials.append(briefing.new_attempt(id, slot, post))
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
    return [(attempt, outcomes[attempt.id]) for attempt in tried]
