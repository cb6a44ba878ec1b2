"""Requests and results in the Batch API's JSONL format."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Final

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import BATCH_DISCOUNT, Budget, priced
from chiaroscuro.pipeline.calls.dialect import Dialect
from chiaroscuro.pipeline.calls.endpoint import MAX_REJECTIONS_IN_A_ROW, fatal_cause, is_rejection
from chiaroscuro.pipeline.calls.request import Request, object_schema, read_completion
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.store import attempts, ledger
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.seeds import digest

URL: Final = "/v1/chat/completions"
_FILES = "batch_files"
# A result says all that the ledger needs, so it can be stored without its request at hand.
_CUSTOM_ID = re.compile(r"(?P<model>\w{4})-(?P<stage>\w+)-(?P<subject>\w+)-(?P<key>[0-9a-f]{32})")


def tag(model: Model) -> str:
    return digest(model.model, length=4)


def remember_file(store: Store, path: Path) -> None:
    """Batch files hold posts and what was written from them, so a takedown must be able to name them."""
    store.set(_FILES, list(dict.fromkeys([*store.get(_FILES, []), str(path.absolute())])))


def known_files(store: Store) -> list[Path]:
    return [path for path in map(Path, store.get(_FILES, [])) if path.is_file()]


class BatchFiles:
    def __init__(self, store: Store, models: Sequence[Model], budget: Budget) -> None:
        self._store, self._budget = store, budget
        self._models = {tag(model): model for model in models}
        # Waves may be days apart, so what an endpoint refuses is remembered in the store.
        self._dialects = {t: Dialect(m.model, store.get(f"dialect:{t}", [])) for t, m in self._models.items()}
        self.last_problem = "no result came back"

    def line(self, request: Request) -> str:
        own = tag(request.model)
        id, body = f"{own}-{request.stage}-{request.subject}-{request.key}", self._dialects[own].adapt(request.body())
        return json.dumps({"custom_id": id, "method": "POST", "url": URL, "body": body}) + "\n"

    def take(self, lines: Iterable[str], name: str) -> int:
        """Store each reply, and return how far that moved the run on. What failed is simply asked for again."""
        moved, rejected, fatal = 0, list[Call](), None
        shapes = {
            own: Request(m, [{"content": ""}], "", "", schema=object_schema("x")).body()
            for own, m in self._models.items()
        }
        sent = {own: self._dialects[own].adapt(shape) for own, shape in shapes.items()}
        for number, text in enumerate(lines, 1):
            if not text.strip():
                continue
            id, status, body = self._parse(text, f"{name}, line {number}")
            own, model = id["model"], self._models[id["model"]]
            place = {"key": id["key"], "subject": id["subject"], "stage": id["stage"], "model": model.model}
            if ledger.has(self._store, id["key"]):
                continue
            if status == 200 and (reply := read_completion(body, 0)):
                reply = priced(reply, model, BATCH_DISCOUNT)
                if not attempts.exists(self._store, id["subject"]):
                    # Nothing can use this reply, and no takedown could find it.
                    reply = reply.model_copy(update={"text": ""})
                ledger.record(self._store, Call(**place, reply=reply))
                self._budget.spend(reply)
                moved += 1
                continue
            self.last_problem = problem = " ".join(str(body).split())[:200]
            if cause := fatal_cause(status, problem, "The batch's endpoint", model):
                fatal = cause
            elif is_rejection(status) and self._dialects[own].learn(problem, shapes[own], sent[own]):
                self._store.set(f"dialect:{own}", self._dialects[own].learned)
                moved += 1
            elif is_rejection(status):
                rejected.append(Call(**place, reply=Reply(text=problem, finish="rejected")))
        if not moved and len(rejected) >= MAX_REJECTIONS_IN_A_ROW:
            fatal = f"Every request in {name} was rejected ({self.last_problem}). Check the model's settings."
        if fatal:
            raise Stopped(fatal)
        for call in rejected:
            ledger.record(self._store, call)
        return moved + len(rejected)

    def _parse(self, text: str, place: str) -> tuple[re.Match[str], int, Any]:
        try:
            result = json.loads(text)
            id, response = _CUSTOM_ID.fullmatch(result["custom_id"]), result["response"] or {}
            status, body = int(response.get("status_code", 0)), response.get("body") or result.get("error")
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{place}: not a batch result. Give the runner's whole output file, not the requests."
            ) from None
        if not id or id["model"] not in self._models:
            raise InputError(f"{place}: the result of another project or model. Give the --model that the wave had.")
        return id, status, body
