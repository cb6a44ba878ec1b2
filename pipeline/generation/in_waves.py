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
from chiaroscuro.pipeline.store import ledger, runs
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
    if any(model.is_embedded for model in writer.models):
        raise InputError("The embedded model takes no batches. Name the endpoint's or the runner's model with --model.")
    # A wave's failures end together, so they are judged by the wave and not by their number in a row.
    coordinator.waste.limit = sys.maxsize
    try:
        _Waves(project, writer, coordinator, budget).run(report)
    except KeyboardInterrupt:
        raise Stopped(f"{INTERRUPTED} A submitted batch goes on, and will be collected then.") from None


class _Waves:
    def __init__(self, project: Project, writer: Writer, coordinator: Coordinator, budget: Budget) -> None:
        self._project = project
        self._store = project.store
        self._writer = writer
        self._coordinator = coordinator
        self._budget = budget
        self._uses_api = project.config.batch.api
        self._requests_file = project.path(project.config.batch.requests)
        self._results_file = project.path(project.config.batch.results)
        self._files = BatchFiles(project.store, writer.models, budget)
        self._api = BatchApi(project.store, project.config, self._files)
        self._has_warned_of_cap = False

    def run(self, report: Callable[[], None]) -> None:
        for file in (self._requests_file, self._results_file):
            if file:
                remember_file(self._store, self._project.relative(file))
        replies_from_file = self._take_results_file()
        has_news = bool(replies_from_file + self._api.collect())
        # The sizes of the latest waves, for as long as they brought nothing.
        fruitless: list[int] = []
        while True:
            wave = run_coroutine(self._next_wave(has_news))
            report()
            if not wave:
                return
            # A few batches of one request can fail by chance.
            if len(fruitless) >= FRUITLESS_WAVES and sum(fruitless) >= 2 * FRUITLESS_WAVES:
                raise Stopped(
                    f"{len(fruitless)} batches in a row gave nothing ({self._files.last_problem}). "
                    "Run the same command later."
                )
            wave = self._under_the_caps(wave)
            self._send(wave)
            has_news = bool(self._api.collect())
            fruitless = [] if has_news else [*fruitless, len(wave)]

    def _take_results_file(self) -> int:
        if not self._results_file:
            return 0
        with open_text(self._results_file) as lines:
            return self._files.take(lines, str(self._results_file))

    def _send(self, wave: list[Request]) -> None:
        if self._requests_file:
            write_text(self._requests_file, "".join(map(self._files.line, wave)))
            raise Stopped(
                f"Wrote {plural(len(wave), 'request')} to {self._requests_file}. Run them, then repeat this with "
                "--batch-in RESULTS."
            )
        if not self._uses_api:
            raise Stopped(f"{len(wave):,} more requests are needed. Write them with --batch-out FILE.")
        pause(0)  # This raises if the run was cancelled.
        self._api.submit(wave)

    async def _next_wave(self, has_news: bool) -> list[Request]:
        """Finish the attempts that the ledger has all the replies for, and return what the others ask next."""
        coordinator = self._coordinator
        wave: list[Request] = []
        unfinished: list[Attempt] = []
        failed: dict[str, Outcome] = {}
        accepted_before = coordinator.accepted

        async def ask(request: Request) -> Reply:
            if reply := ledger.find(self._store, *request.keys) or self._files.rejected.get(request.key):
                return reply
            wave.append(request)
            raise _NotYet

        while self._has_room(unfinished):
            attempt = coordinator.next_attempt()
            if not attempt:
                break
            try:
                outcome = await self._writer.write(attempt, ask)
            except _NotYet:
                unfinished.append(attempt)
                continue
            coordinator.finish(attempt, outcome)
            if attempt.id in coordinator.waste.failed:
                failed[attempt.id] = coordinator.waste.failed[attempt.id]

        if not self._has_room(unfinished) and coordinator.waiting:
            notify(f"Starting with {FIRST_ATTEMPTS} attempts. The others follow once these have given some scenes.")
        coordinator.put_back(unfinished)
        if has_news and wave:
            self._stop_if_going_badly(wave, failed, good=coordinator.accepted - accepted_before)
        return wave

    def _has_room(self, unfinished: list[Attempt]) -> bool:
        return self._coordinator.is_proven or self._coordinator.planned <= LARGE or len(unfinished) < FIRST_ATTEMPTS

    def _stop_if_going_badly(self, wave: list[Request], failed: dict[str, Outcome], good: int) -> None:
        repairs = [request for request in wave if request.stage == "repair"]
        repaired_before = {request.subject for request in repairs if not request.place.endswith("/1")}
        bad = len(failed) + len(repaired_before)
        if bad < BAD_WAVE or good >= LEAST_YIELD * bad:
            return
        what = f"in the last wave {plural(good, 'attempt')} gave a scene, and {bad:,} failed or need a second repair"
        fault = _commonest_fault(repairs)
        if fault and not failed:
            quote = f", most often for this: {fault}"
            what += quote
            for request in repairs:
                if fault in request.messages[-1]["content"]:
                    runs.note_quote(request.subject, quote)
        raise self._coordinator.going_badly(failed, what)

    def _under_the_caps(self, wave: list[Request]) -> list[Request]:
        """As many of the first requests as fit under the caps at their worst cost."""
        answered_before = {usage.model for usage in ledger.usage(self._store)}
        fitting: list[Request] = []
        cost = 0.0
        for request in wave:
            needs_margin = fitting and request.model.public_name not in answered_before
            cost += self._files.worst_cost(request) * (UNTRIED_MARGIN if needs_margin else 1)
            obstacle = self._budget.obstacle(len(fitting) + 1, cost)
            if obstacle and not fitting:
                raise Stopped(obstacle)
            if obstacle:
                break
            fitting.append(request)

        if len(fitting) < min(len(wave), self._budget.calls_left) and not self._has_warned_of_cap:
            self._has_warned_of_cap = True
            notify(
                f"At their worst cost, only {len(fitting):,} of {len(wave):,} requests fit under the cap, so there "
                "will be more and smaller batches. A higher --max-cost or a lower max_tokens makes fewer."
            )
        return fitting


def _commonest_fault(repairs: list[Request]) -> str | None:
    """The violation that these repairs list most often."""
    faults = Counter[str]()
    for request in repairs:
        lines = request.messages[-1]["content"].splitlines()
        faults.update(line.removeprefix("- ").rstrip(".") for line in lines if line.startswith("- "))
    return max(faults, key=faults.__getitem__, default=None)
