"""A few attempts with all that a worker on another machine needs for them, and what it sends back."""

import os
import tempfile
from pathlib import Path

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.config.sections import Files
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.generation.waste import Waste
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Call, Outcome
from chiaroscuro.pipeline.store import ledger, remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import open_store
from chiaroscuro.taxonomy.records import Record

# Set on a worker, this replaces the generators' endpoint there.
OWN_ENDPOINT = "CHIAROSCURO_BASE_URL"


class Shard(Record):
    # Its caps are this shard's allowance.
    config: Config
    files: dict[str, bytes]
    attempts: list[Attempt]
    known_calls: list[Call]
    # What is known of replies that pass their limits.
    longest: dict[str, int]


class ShardResult(Record):
    outcomes: dict[str, Outcome]
    new_calls: list[Call]
    stopped: str | None
    allowance_spent: bool
    longest: dict[str, int]
    # Calls, and their cost at worst, that got no answer and may have been billed.
    lost: tuple[int, float]


def portable(project: Project) -> tuple[Config, dict[str, bytes]]:
    """The settings, and the contents of the files that they name, under names that mean the same anywhere."""
    files: dict[str, bytes] = {}
    validators = []

    def pack(name: str, relative: Path | None) -> Path | None:
        path = project.path(relative)
        if not path:
            return None
        inside = {f"{name}/{file.name}": file for file in path.glob("*.yaml")} if path.is_dir() else {name: path}
        files.update({inner: file.read_bytes() for inner, file in inside.items()})
        return Path(name) if inside else None

    names = Files(**{kind: pack(kind, relative) for kind, relative in project.config.files})
    generators = tuple(
        generator.model_copy(update={"prompts": pack(f"prompts_{number}", generator.prompts)})
        for number, generator in enumerate(project.config.generators)
    )
    for number, reference in enumerate(project.config.validators):
        source, _, function = reference.rpartition(":")
        if source.endswith(".py"):
            files[f"validator_{number}.py"] = (project.folder / source).read_bytes()
            source = f"validator_{number}.py"
        validators.append(f"{source}:{function}")
    moved = {"files": names, "generators": generators, "validators": tuple(validators)}
    return project.config.model_copy(update=moved), files


def write_shard(shard: Shard) -> ShardResult:
    """Run a shard's attempts on this worker, against a ledger in memory."""
    config = _with_own_endpoint(shard.config)
    writer = _writer_for(shard, config)
    store = _store_for(shard)
    client = Client(config, store, writer.models)
    outcomes = {}
    stopped = None
    waste = Waste(config.max_wasted_calls)

    async def write(attempt: Attempt) -> None:
        outcomes[attempt.id] = await writer.write(attempt, client.ask)
        waste.add(attempt.id, outcomes[attempt.id])
        if waste.is_too_much:
            client.halt.stop("The coordinator decides whether to go on.")

    try:
        client.map(write, shard.attempts)
    except Stopped as stop:
        stopped = None if waste.is_too_much else str(stop)
    known_keys = {call.key for call in shard.known_calls}
    calls = []
    for attempt in shard.attempts:
        calls += [call for call in ledger.calls_for(store, attempt.id) if call.key not in known_keys]
    return ShardResult(
        outcomes=outcomes,
        new_calls=calls,
        stopped=stopped,
        allowance_spent=client.budget.reached,
        longest=remembered.LONGEST_REPLY.all(store),
        lost=(client.budget.lost_calls, client.budget.lost_cost),
    )


def _with_own_endpoint(config: Config) -> Config:
    url = os.environ.get(OWN_ENDPOINT)
    if not url:
        return config
    generators = tuple(generator.model_copy(update={"base_url": url}) for generator in config.all_generators())
    return config.model_copy(update={"generators": generators})


def _writer_for(shard: Shard, config: Config) -> Writer:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in shard.files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        writer = Writer(Project(Path(folder), config))
        # Every prompt is read while the files are there.
        for older_prompts in {attempt.older_prompts for attempt in shard.attempts}:
            writer.prompt_sets(older_prompts)
    return writer


def _store_for(shard: Shard) -> Store:
    store = open_store(None)
    for call in shard.known_calls:
        ledger.record(store, call)
    for model_and_limit, tokens in shard.longest.items():
        remembered.LONGEST_REPLY.set(store, model_and_limit, tokens)
    return store
