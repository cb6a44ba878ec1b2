"""The steps of a build: plan what to ask for, then generate it."""

from collections.abc import Callable

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.generation.coordinator import Coordinator
from chiaroscuro.pipeline.generation.on_cluster import Cluster, ClusterRun
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.plan.balance import lacking, plan
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.sources import origins
from chiaroscuro.pipeline.sources.ingest import configured_sources, ensure_posts, leave_samples_behind
from chiaroscuro.pipeline.sources.topics import configured_topics
from chiaroscuro.pipeline.store import attempts, ledger, prompts, remembered
from chiaroscuro.pipeline.support.console import notify, plural, progress
from chiaroscuro.taxonomy.lexicon import load_ways
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.validators.text import dictionary

# Until a run has made a scene, it begins only this many attempts, and only a few of them may go on to repairs.
FIRST_ATTEMPTS = 64
FIRST_REPAIRED = 12


class Run(Record):
    """What one build did."""

    new_scenes: int = 0
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    # Calls that are not in the cost, because their model has no known price.
    unpriced_calls: int = 0
    # Of the attempts that it finished, some of which an earlier run may have begun.
    repairs: int = 0
    discards: int = 0
    # Why it ended before the set was complete.
    stopped: str | None = None


def target_of(project: Project) -> int:
    target = project.config.scenes or remembered.TARGET.get(project.store)
    if not target:
        raise InputError("How many scenes? Give --scenes N, or set `scenes` in chiaroscuro.yaml.")
    return target


def check_before_start(project: Project) -> None:
    """Find the mistakes that take no time to find, before waiting for a server."""
    target_of(project)
    Writer(project)
    configured_topics(project)
    load_ways(project.path(project.config.files.ways))
    # The validators compile their patterns on first use, which can be done while the server starts.
    project.rules.affect.find("The baker keeps the stall.", [])
    dictionary()
    for source in configured_sources(project):
        if not origins.is_remote(source):
            origins.files_of(source, may_be_empty=True)


def check_model(project: Project) -> None:
    """Warn or refuse if a forgotten --model would hand a project to the embedded model."""
    config = project.config
    if config.generators or "model" in config.model_fields_set:
        return
    earlier_models = {line.model for line in ledger.usage(project.store) if line.stage == "draft"}
    if not earlier_models or config.public_name in earlier_models:
        return
    message = f"This project was built with {', '.join(sorted(earlier_models))}, but no model is named now"
    remedy = "Give --model, or set `model` in chiaroscuro.yaml."
    if count := attempts.paid_but_open(project.store):
        raise InputError(f"{message}, and the embedded one would abandon {count:,} paid attempts. {remedy}")
    notify(f"{message}, so the much weaker embedded model will write. {remedy}")


def plan_build(project: Project) -> int:
    """Read the sources and plan the slots. Returns how many are open."""
    target = target_of(project)
    _check_open_batches(project)
    ensure_posts(project)
    leave_samples_behind(project)
    if lacking(project, target):
        check_model(project)
    return plan(project, target)


def _check_open_batches(project: Project) -> None:
    """Refuse to go on while a batch is open, unless this run collects it or abandons it."""
    batches = remembered.OPEN_BATCHES.get(project.store)
    if not batches:
        return
    if project.config.batch.abandon:
        remembered.OPEN_BATCHES.set(project.store, {})
        names = ", ".join(batch.id or "an unconfirmed batch" for batch in batches.values())
        notify(f"Abandoned {names}. If it still runs, cancel it at the provider, which may bill it otherwise.")
    elif not project.config.batch.is_on:
        raise InputError(
            "A submitted batch is not collected yet, and its calls would be paid twice. Add --batch, or "
            "--abandon-batch."
        )


def generate(project: Project, writer: Writer, cluster: Cluster | None = None) -> Run:
    """Write scenes for the open slots: on a cluster, in batches, or in this process."""
    coordinator = Coordinator(project)
    stopped = None
    budget = Budget(project.config.max_cost, project.config.max_calls)
    budget.require_prices(writer.models)
    prompts.keep(project.store, writer.prompt_sets())
    with progress("Building", coordinator.planned) as update:

        def report() -> None:
            update(
                coordinator.accepted,
                f"{coordinator.accepted}/{coordinator.planned} accepted, {plural(coordinator.repairs, 'repair')}, "
                f"{plural(coordinator.discards, 'discard')}, {budget.tokens:,} tokens",
            )

        try:
            report()
            if cluster:
                ClusterRun(project, coordinator, budget, cluster).run(report)
            elif project.config.batch.is_on:
                # Imported here, because only batches need the openai client, which is slow to load.
                from chiaroscuro.pipeline.generation.in_waves import generate_in_waves

                generate_in_waves(project, writer, coordinator, budget, report)
            else:
                _generate_here(project, writer, coordinator, budget, report)
            coordinator.raise_if_short()
        except Stopped as stop:
            stopped = coordinator.explained(stop)
    return Run(
        new_scenes=coordinator.accepted,
        calls=budget.calls,
        tokens=budget.tokens,
        cost=budget.cost,
        unpriced_calls=budget.unpriced,
        repairs=coordinator.repairs,
        discards=coordinator.discards,
        stopped=stopped,
    )


class _SlowStart:
    """Holds most attempts back until the run has made a scene, so that a model that cannot make one costs little."""

    def __init__(self, coordinator: Coordinator, client: Client) -> None:
        self._coordinator = coordinator
        self._client = client
        self._begun: set[str] = set()
        self._repaired: set[str] = set()

    async def wait_for_turn(self, request: Request) -> None:
        await self._admit(request.subject, self._begun, FIRST_ATTEMPTS)
        if request.stage == "repair":
            await self._admit(request.subject, self._repaired, FIRST_REPAIRED)

    def leave(self, attempt_id: str) -> None:
        self._begun.discard(attempt_id)
        self._repaired.discard(attempt_id)

    async def _admit(self, attempt_id: str, admitted: set[str], limit: int) -> None:
        while not self._coordinator.accepted and attempt_id not in admitted and len(admitted) >= limit:
            await self._client.halt.sleep(0.02)
        admitted.add(attempt_id)


def _generate_here(
    project: Project, writer: Writer, coordinator: Coordinator, budget: Budget, report: Callable[[], None]
) -> None:
    client = Client(project.config, project.store, writer.models, budget)
    slow_start = _SlowStart(coordinator, client)

    async def ask(request: Request) -> Reply:
        if not coordinator.accepted:
            await slow_start.wait_for_turn(request)
        reply = await client.ask(request)
        report()
        return reply

    # Each worker always has a request out or waiting, so the window stays full and nothing waits for a slow call.
    async def worker() -> None:
        while not client.halt.reason:
            attempt = coordinator.next_attempt()
            if not attempt:
                break
            outcome = await writer.write(attempt, ask)
            coordinator.finish(attempt, outcome)
            slow_start.leave(attempt.id)
            report()
            if not client.halt.reason:
                coordinator.raise_if_wasteful()
        if coordinator.waiting:
            client.halt.check()

    client.run(worker)
