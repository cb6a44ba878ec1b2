"""Generate in waves: replay every attempt as far as the ledger goes, and send off all that they ask for next."""

import sys
from collections import Counter
from collections.abc import Callable

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.batch_api import BatchApi
from chiaroscuro.pipeline.calls.batch_files import BatchFiles
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import INTERRUPTED, run_coroutine
from chiaroscuro.pipeline.calls.halt import pause
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.files.reading import open_text
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.generation.coordinator import Coordinator
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Outcome, Reply
from chiaroscuro.pipeline.store import ledger
from chiaroscuro.pipeline.store.outside_files import remember_file
from chiaroscuro.pipeline.support.console import notify, plural

FRUITLESS_WAVES = 3
# A run of more than LARGE scenes begins with only a few attempts, until its generators have made some.
LARGE, FIRST_ATTEMPTS = 100, 30
# A wave has gone badly if this many attempts failed or need a second repair, and few gave a scene.
BAD_WAVE, LEAST_YIELD = 20, 0.1
# Until a model has answered, nobody knows whether its token limit holds, so a first wave stays well under a cost cap.
UNTRIED_MARGIN = 10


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
    # A wave's failures end together, so they are judged by the wave and not by their number in a row.
    coordinator.waste.limit, moved = sys.maxsize, 0
    if results := project.path(settings.results):
        with open_text(results) as lines:
            moved = files.take(lines, str(results))
    fruitless, failed, sent, has_warned = -1, 0, 0, False
    try:
        while True:
            moved += api.collect()
            fruitless, failed = (0, 0) if moved else (fruitless + 1, failed + sent)
            wave, moved = run_coroutine(_next_wave(project, writer, coordinator, files, has_news=bool(moved))), 0
            report()
            if not wave:
                return
            # A few batches of one request can fail by chance.
            if fruitless >= FRUITLESS_WAVES and failed >= 2 * FRUITLESS_WAVES:
                raise Stopped(
                    f"{fruitless} batches in a row gave nothing ({files.last_problem}). Run the same command later."
                )
            wanted, wave = len(wave), _within(budget, wave, files, {line.model for line in ledger.usage(project.store)})
            sent = len(wave)
            if sent < min(wanted, budget.calls_left) and not has_warned:
                has_warned = True
                notify(
                    f"At their worst cost, only {sent:,} of {wanted:,} requests fit under the cap, so there will be "
                    "more and smaller batches. A higher --max-cost or a lower max_tokens makes fewer."
                )
            if path := project.path(settings.requests):
                write_text(path, "".join(map(files.line, wave)))
                raise Stopped(
                    f"Wrote {plural(len(wave), 'request')} to {path}. Run them, then repeat this with "
                    "--batch-in RESULTS."
                )
            if not settings.api:
                raise Stopped(f"{len(wave):,} more requests are needed. Write them with --batch-out FILE.")
            pause(0)
            api.submit(wave)
    except KeyboardInterrupt:
        raise Stopped(f"{INTERRUPTED} A submitted batch goes on, and will be collected then.") from None


async def _next_wave(
    project: Project, writer: Writer, coordinator: Coordinator, files: BatchFiles, has_news: bool
) -> list[Request]:
    wave, unfinished, failed, before = list[Request](), list[Attempt](), dict[str, Outcome](), coordinator.accepted

    async def ask(request: Request) -> Reply:
        if reply := ledger.find(project.store, *request.keys) or files.rejected.get(request.key):
            return reply
        wave.append(request)
        raise _NotYet

    def has_room() -> bool:
        return coordinator.is_proven or coordinator.planned <= LARGE or len(unfinished) < FIRST_ATTEMPTS

    while has_room() and (attempt := coordinator.next_attempt()):
        try:
            outcome = await writer.write(attempt, ask)
        except _NotYet:
            unfinished.append(attempt)
            continue
        coordinator.finish(attempt, outcome)
        if attempt.id in coordinator.waste.failed:
            failed[attempt.id] = coordinator.waste.failed[attempt.id]
    if not has_room() and coordinator.waiting:
        notify(f"Starting with {FIRST_ATTEMPTS} attempts. The others follow once these have given some scenes.")
    coordinator.put_back(unfinished)
    struggling = {request.subject for request in wave if request.stage == "repair" and not request.place.endswith("/1")}
    bad, good = len(failed) + len(struggling), coordinator.accepted - before
    if has_news and wave and bad >= BAD_WAVE and good < LEAST_YIELD * bad:
        what = f"in the last wave {plural(good, 'attempt')} gave a scene, and {bad:,} failed or need a second repair"
        if not failed:
            fault = Counter(
                line
                for r in wave
                if r.stage == "repair"
                for line in r.messages[-1]["content"].splitlines()
                if line.startswith("- ")
            )
            what += "".join(f", most often for this: {line[2:].rstrip('.')}" for line, _ in fault.most_common(1))
        raise coordinator.going_badly(failed, what)
    return wave


def _within(budget: Budget, wave: list[Request], files: BatchFiles, tried: set[str]) -> list[Request]:
    cost = 0.0
    for count, request in enumerate(wave):
        cost += files.worst_cost(request) * (1 if not count or request.model.public_name in tried else UNTRIED_MARGIN)
        if reason := budget.obstacle(count + 1, cost):
            if not count:
                raise Stopped(reason)
            return wave[:count]
    return wave
