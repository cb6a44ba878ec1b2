"""Submit waves to the Batch API and collect them, without ever submitting one twice."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import openai
from openai.types import Batch

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.batch_files import URL, BatchFiles, tag
from chiaroscuro.pipeline.calls.endpoint import api_key
from chiaroscuro.pipeline.calls.halt import pause
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.calls.responses import Failure, diagnose
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.ledger import OPEN_BATCHES
from chiaroscuro.pipeline.support.console import notify, plural

MAX_REQUESTS = 50_000
MAX_BYTES = 190_000_000
# How far back to look for a batch whose creation was never confirmed.
RECENT_BATCHES = 500
_ENDED = ("completed", "failed", "expired", "cancelled")


class BatchApi:
    """The store lists each open batch under a token of ours, from before it is created until its replies are stored."""

    def __init__(self, store: Store, config: Config, models: Sequence[Model], files: BatchFiles) -> None:
        self._store, self._config, self._files = store, config, files
        self._models = {tag(model): model for model in models}
        self._most = MAX_REQUESTS

    def submit(self, requests: Sequence[Request]) -> None:
        """One batch for each model. What does not fit waits for the next wave."""
        for own, model in self._models.items():
            lines, size = list[bytes](), 0
            for request in islice((r for r in requests if tag(r.model) == own), self._most):
                line = self._files.line(request).encode()
                if (size := size + len(line)) > MAX_BYTES:
                    break
                lines.append(line)
            if not lines:
                continue
            with self._api(model) as api:
                file = api.files.create(file=("requests.jsonl", b"".join(lines)), purpose="batch")
                token = secrets.token_hex(8)
                self._note(token, {"model": own, "requests": len(lines)})
                try:
                    # No retry: if the reply is lost, `collect` finds the batch by its token.
                    batch = api.with_options(max_retries=0).batches.create(
                        input_file_id=file.id, endpoint=URL, completion_window="24h", metadata={"chiaroscuro": token}
                    )
                except openai.APIError as error:
                    failure = _failure(error, model, api.api_key)
                    if 400 <= failure.status < 500:
                        self._note(token, None)  # It was refused, so there is nothing to collect.
                    if failure.remedy not in ("wait", "retry"):
                        raise
                    self._files.last_problem = failure.words
                    pause(min(self._config.batch.poll_seconds, 5))
                    continue
                self._note(token, {"model": own, "requests": len(lines), "id": batch.id})
                notify(
                    f"Submitted {batch.id} with {plural(len(lines), 'request')}. It is safe to stop and come "
                    "back later."
                )

    def collect(self) -> int:
        """Wait for the open batches and store their replies. Returns how far that moved the run on."""
        moved = 0
        for token, entry in self._store.get(OPEN_BATCHES, {}).items():
            if entry["model"] not in self._models:
                raise InputError(
                    "A batch for another model is still open. Run with that --model to collect it, or give "
                    "--abandon-batch."
                )
            with self._api(self._models[entry["model"]]) as api:
                id = entry.get("id") or self._find(api, token)
                try:
                    moved += self._take(api, self._wait(api, id), entry["requests"]) if id else 0
                except Stopped:
                    self._note(token, None)
                    raise
            self._note(token, None)
        return moved

    def _find(self, api: openai.OpenAI, token: str) -> str | None:
        pause(min(self._config.batch.poll_seconds, 5))
        recent = islice(api.batches.list(limit=100), RECENT_BATCHES)
        return next((batch.id for batch in recent if (batch.metadata or {}).get("chiaroscuro") == token), None)

    def _wait(self, api: openai.OpenAI, id: str) -> Batch:
        wait = 0.25
        while (batch := api.batches.retrieve(id)).status not in _ENDED:
            pause(wait := min(2 * wait, self._config.batch.poll_seconds))
        return batch

    def _take(self, api: openai.OpenAI, batch: Batch, requests: int) -> int:
        errors = (batch.errors and batch.errors.data) or []
        if batch.status != "completed":
            self._files.last_problem = (errors[0].message if errors else None) or f"the batch was {batch.status}"
            notify(f"{batch.id} ended as {batch.status}. What it did not answer goes into the next wave.")
        if any(error.code == "token_limit_exceeded" for error in errors) and requests > 1:
            # The account's other batches may be what fills its queue.
            self._most = requests // 2
            pause(self._config.batch.poll_seconds)
            return 1
        if batch.status == "completed":
            self._most = min(8 * self._most, MAX_REQUESTS)
        files = filter(None, (batch.output_file_id, batch.error_file_id))
        moved = self._files.take((line for id in files for line in api.files.content(id).text.split("\n")), batch.id)
        if batch.status == "cancelled":
            raise Stopped(f"{batch.id} was cancelled. Run the same command to submit the rest again.")
        return moved

    def _note(self, token: str, entry: dict[str, object] | None) -> None:
        batches = self._store.get(OPEN_BATCHES, {}) | {token: entry}
        self._store.set(OPEN_BATCHES, {token: entry for token, entry in batches.items() if entry})

    @contextmanager
    def _api(self, model: Model) -> Iterator[openai.OpenAI]:
        timeout = self._config.timeout_seconds
        with openai.OpenAI(api_key=api_key(model), base_url=model.base_url, timeout=timeout, max_retries=5) as api:
            try:
                yield api
            except openai.APIError as error:
                failure, where = _failure(error, model, api.api_key), f"The Batch API at {api.base_url}"
                if failure.status == 404 and self._store.get(OPEN_BATCHES):
                    raise Stopped(
                        f"{where} no longer has the batch or its results ({failure.words}). Check that the key is the "
                        "same. --abandon-batch gives it up, and its requests are then paid for again."
                    ) from None
                if failure.remedy == "stop":
                    raise Stopped(failure.explained(where)) from None
                remedy = (
                    "Correct that, or build without --batch"
                    if failure.remedy == "reject"
                    else "Run the same command to go on"
                )
                if self._store.get(OPEN_BATCHES) and not failure.status:
                    remedy += ". If the provider is gone for good, --abandon-batch gives the open batch up"
                raise Stopped(f"{where} failed ({failure.words}). {remedy}.") from None


def _failure(error: openai.APIError, model: Model, key: str) -> Failure:
    return diagnose(getattr(error, "status_code", 0), {"error": error.body or error.message}, {}, model, key)
