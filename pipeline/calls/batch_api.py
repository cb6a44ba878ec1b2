"""Submit waves to the Batch API and collect them, without ever submitting one twice."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import openai
from openai.types import Batch

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.batch_files import URL, BatchFiles
from chiaroscuro.pipeline.calls.destination import api_key
from chiaroscuro.pipeline.calls.endpoint import NO_CONNECTION
from chiaroscuro.pipeline.calls.halt import pause
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.calls.responses import Failure, Remedy, diagnose
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.remembered import OPEN_BATCHES, OpenBatch
from chiaroscuro.pipeline.support.console import notify, plural

MAX_REQUESTS = 50_000
MAX_BYTES = 190_000_000
# How far back to look for a batch whose creation was never confirmed.
RECENT_BATCHES = 500
_ENDED = ("completed", "failed", "expired", "cancelled")


class BatchApi:
    """The store lists each open batch under a token of ours, from before it is created until its replies are stored."""

    def __init__(self, store: Store, config: Config, files: BatchFiles) -> None:
        self._store = store
        self._config = config
        self._files = files
        self._models = files.models
        self._batch_size = MAX_REQUESTS

    def submit(self, requests: Sequence[Request]) -> None:
        """Submit one batch for each model. Requests that do not fit wait for the next wave."""
        for model_tag, model in self._models.items():
            lines = self._lines_that_fit(request for request in requests if self._files.tag(request.model) == model_tag)
            if lines:
                with self._api(model) as api:
                    self._create(api, model, lines)

    def _lines_that_fit(self, requests: Iterable[Request]) -> list[bytes]:
        lines = []
        size = 0
        for request in islice(requests, self._batch_size):
            line = self._files.line(request).encode()
            size += len(line)
            if size > MAX_BYTES:
                break
            lines.append(line)
        return lines

    def _create(self, api: openai.OpenAI, model: Model, lines: list[bytes]) -> None:
        file = api.files.create(file=("requests.jsonl", b"".join(lines)), purpose="batch")
        token = secrets.token_hex(8)
        self._remember(token, OpenBatch(model=self._files.tag(model), requests=len(lines)))
        try:
            # No retry: if the reply is lost, `collect` finds the batch by its token.
            batch = api.with_options(max_retries=0).batches.create(
                input_file_id=file.id, endpoint=URL, completion_window="24h", metadata={"chiaroscuro": token}
            )
        except openai.APIError as error:
            failure = _failure(error, model, api.api_key)
            if 400 <= failure.status < 500:
                self._forget(token)  # It was refused, so there is nothing to collect.
            if failure.remedy not in (Remedy.WAIT, Remedy.RETRY):
                raise
            self._files.last_problem = failure.words
            self._pause_briefly()
            return
        self._remember(token, OpenBatch(model=self._files.tag(model), requests=len(lines), id=batch.id))
        notify(f"Submitted {batch.id} with {plural(len(lines), 'request')}. It is safe to stop and come back later.")

    def collect(self) -> int:
        """Wait for the open batches and store their replies. Return how many results moved the run on."""
        progress = 0
        for token, open_batch in OPEN_BATCHES.get(self._store).items():
            if open_batch.model not in self._models:
                raise InputError(
                    "A batch for another model is still open. Run with that --model to collect it, or give "
                    "--abandon-batch."
                )
            with self._api(self._models[open_batch.model]) as api:
                batch_id = open_batch.id or self._find(api, token)
                try:
                    if batch_id:
                        batch = self._wait_until_ended(api, batch_id)
                        progress += self._take(api, batch, open_batch.requests)
                except Stopped:
                    self._forget(token)
                    raise
            self._forget(token)
        return progress

    def _find(self, api: openai.OpenAI, token: str) -> str | None:
        """Return the id of a batch whose creation was never confirmed, or None if it was not created."""
        self._pause_briefly()
        for batch in islice(api.batches.list(limit=100), RECENT_BATCHES):
            if batch.metadata and batch.metadata.get("chiaroscuro") == token:
                return batch.id
        return None

    def _pause_briefly(self) -> None:
        pause(min(self._config.batch.poll_seconds, 5))

    def _wait_until_ended(self, api: openai.OpenAI, batch_id: str) -> Batch:
        seconds = 0.25
        while True:
            batch = api.batches.retrieve(batch_id)
            if batch.status in _ENDED:
                return batch
            seconds = min(2 * seconds, self._config.batch.poll_seconds)
            pause(seconds)

    def _take(self, api: openai.OpenAI, batch: Batch, requests: int) -> int:
        """Store the replies of a batch that has ended, and return how many results moved the run on."""
        errors = batch.errors.data if batch.errors and batch.errors.data else []
        if batch.status != "completed":
            message = errors[0].message if errors else None
            self._files.last_problem = message or f"the batch was {batch.status}"
            notify(f"{batch.id} ended as {batch.status}. What it did not answer goes into the next wave.")
        if any(error.code == "token_limit_exceeded" for error in errors) and requests > 1:
            self._batch_size = requests // 2
            # The account's other batches may be what fills its queue.
            pause(self._config.batch.poll_seconds)
            return 1  # A smaller batch may pass, so this counts as progress.
        if batch.status == "completed":
            self._batch_size = min(8 * self._batch_size, MAX_REQUESTS)
        progress = self._files.take(_result_lines(api, batch), batch.id)
        if batch.status == "cancelled":
            raise Stopped(f"{batch.id} was cancelled. Run the same command to submit the rest again.")
        return progress

    def _remember(self, token: str, batch: OpenBatch) -> None:
        OPEN_BATCHES.set(self._store, OPEN_BATCHES.get(self._store) | {token: batch})

    def _forget(self, token: str) -> None:
        batches = OPEN_BATCHES.get(self._store)
        batches.pop(token, None)
        OPEN_BATCHES.set(self._store, batches)

    @contextmanager
    def _api(self, model: Model) -> Iterator[openai.OpenAI]:
        """Yield a client for the model's provider. An error that outlasts its retries stops the run."""
        timeout = self._config.timeout_seconds
        with openai.OpenAI(api_key=api_key(model), base_url=model.base_url, timeout=timeout, max_retries=5) as api:
            try:
                yield api
            except openai.APIError as error:
                failure = _failure(error, model, api.api_key)
                raise Stopped(self._explain(failure, f"The Batch API at {api.base_url}")) from None

    def _explain(self, failure: Failure, where: str) -> str:
        has_open_batch = bool(OPEN_BATCHES.get(self._store))
        if failure.status == 404 and has_open_batch:
            return (
                f"{where} no longer has the batch or its results ({failure.words}). Check that the key is the "
                "same. --abandon-batch gives it up, and its requests are then paid for again."
            )
        if failure.remedy is Remedy.STOP:
            return failure.explained(where)
        if failure.remedy is Remedy.REJECT:
            advice = "Correct that, or build without --batch"
        else:
            advice = "Run the same command to go on"
        if has_open_batch and failure.status == NO_CONNECTION:
            advice += ". If the provider is gone for good, --abandon-batch gives the open batch up"
        return f"{where} failed ({failure.words}). {advice}."


def _result_lines(api: openai.OpenAI, batch: Batch) -> Iterator[str]:
    for file_id in (batch.output_file_id, batch.error_file_id):
        if file_id:
            yield from api.files.content(file_id).text.split("\n")


def _failure(error: openai.APIError, model: Model, key: str) -> Failure:
    status = getattr(error, "status_code", NO_CONNECTION)
    return diagnose(status, {"error": error.body or error.message}, {}, model, key)
