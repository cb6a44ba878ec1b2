"""Generate in waves: replay every attempt as far as the ledger goes, and send off all that they ask for next."""

from collections.abc import Callable

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.batch_api import BatchApi
from chiaroscuro.pipeline.calls.batch_files import BatchFiles, remember_file
from chiaroscuro.pipeline.calls.budget import BATCH_DISCOUNT, Budget, worst_cost
from chiaroscuro.pipeline.calls.client import INTERRUPTED, run_coroutine
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.generation.coordinator import Coordinator
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.store import ledger

FRUITLESS_WAVES = 3


class _NotYet(Exception):
    """The reply is not in the ledger."""


def generate_in_waves(
    project: Project, writer: Writer, coordinator: Coordinator, budget: Budget, report: Callable[[], None]
) -> None:
    settings = project.config.batch
    if any(model.is_embedded for model in writer.models):
        raise InputError("The embedded model takes no batches. Name the endpoint's or the runner's model with --model.")
    files = BatchFiles(project.store, writer.models, budget)
    api = BatchApi(project.store, project.config, writer.models, files)
    for file in filter(None, map(project.path, (settings.requests, settings.results))):
        remember_file(project.store, file)
    if results := project.path(settings.results):
        with results.open(encoding="utf-8-sig", errors="replace") as lines:
            files.take(lines, str(results))
    fruitless = -1
    try:
        while True:
            fruitless = 0 if api.collect() else fruitless + 1
            wave = run_coroutine(_next_wave(project, writer, coordinator))
            report()
            if not wave:
                return
            if fruitless >= FRUITLESS_WAVES:
                raise Stopped(
                    f"{fruitless} batches in a row gave nothing ({files.last_problem}). Run the same command later."
                )
            wave = _within(budget, wave)
            if path := project.path(settings.requests):
                write_text(path, "".join(map(files.line, wave)))
                raise Stopped(
                    f"Wrote {len(wave):,} requests to {path}. Run them, then repeat this with --batch-in RESULTS."
                )
            if not settings.api:
                raise Stopped(f"{len(wave):,} more requests are needed. Write them with --batch-out FILE.")
            api.submit(wave)
    except KeyboardInterrupt:
        raise Stopped(f"{INTERRUPTED} A submitted batch goes on, and will be collected then.") from None


async def _next_wave(project: Project, writer: Writer, coordinator: Coordinator) -> list[Request]:
    wave, unfinished = list[Request](), []

    async def ask(request: Request) -> Reply:
        if reply := ledger.find(project.store, *request.keys):
            return reply
        wave.append(request)
        raise _NotYet

    while attempt := coordinator.next_attempt():
        try:
            coordinator.finish(attempt, await writer.write(attempt, ask))
        except _NotYet:
            unfinished.append(attempt)
    coordinator.put_back(unfinished)
    return wave


def _within(budget: Budget, wave: list[Request]) -> list[Request]:
    cost = 0.0
    for count, request in enumerate(wave):
        cost += worst_cost(request) * BATCH_DISCOUNT
        if reason := budget.obstacle(count + 1, cost):
            if not count:
                raise Stopped(reason)
            return wave[:count]
    return wave
