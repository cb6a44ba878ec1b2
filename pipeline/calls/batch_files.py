"""Requests and results in the Batch API's JSONL format."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Final

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.dialect import Dialect
from chiaroscuro.pipeline.calls.endpoint import MAX_REJECTIONS_IN_A_ROW
from chiaroscuro.pipeline.calls.prices import BATCH_DISCOUNT
from chiaroscuro.pipeline.calls.request import Request, ledger_key, object_schema
from chiaroscuro.pipeline.calls.responses import read_response
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.store import attempts, ledger
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.seeds import digest

URL: Final = "/v1/chat/completions"
# A result says all that the ledger needs, so it can be stored without its request at hand.
_CUSTOM_ID = re.compile(r"(?P<model>\w{4})-(?P<stage>\w+)-(?P<subject>\w+)-(?P<key>[0-9a-f]{32})")


def tag(model: Model) -> str:
    return digest(model.model, length=4)


class BatchFiles:
    def __init__(self, store: Store, models: Sequence[Model], budget: Budget) -> None:
        self._store, self._budget = store, budget
        self._models = {tag(model): model for model in models}
        # Waves may be days apart, so what an endpoint refuses is remembered in the store.
        self._dialects = {
            t: Dialect(m, store, budget.max_cost is not None, store.get(f"dialect:{t}", []))
            for t, m in self._models.items()
        }
        self.last_problem = "no result came back"
        # These end their attempts in this run. They are no answers, so they are not in the ledger.
        self.rejected: dict[str, Reply] = {}

    def worst_cost(self, request: Request) -> float:
        return self._dialects[tag(request.model)].worst_cost(request) * BATCH_DISCOUNT

    def line(self, request: Request) -> str:
        own = tag(request.model)
        id, body = f"{own}-{request.stage}-{request.subject}-{request.key}", self._dialects[own].adapt(request.body())
        return json.dumps({"custom_id": id, "method": "POST", "url": URL, "body": body}) + "\n"

    def take(self, lines: Iterable[str], name: str) -> int:
        """Store each reply, and return how far that moved the run on. What failed is simply asked for again."""
        moved, rejected, fatal = 0, dict[str, Reply](), None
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
            if ledger.find(self._store, id["key"], f"{id['key']}/{model.token_limit}"):
                continue
            reply, failure = read_response(
                status, body, {}, model, os.environ.get(model.api_key_env, ""), 0, BATCH_DISCOUNT
            )
            if reply:
                moved += self._keep(id, reply, model, digest(name, text, length=12)) and not failure
                self._dialects[own].observe(reply, model.token_limit, sent[own])
            if not failure:
                continue
            self.last_problem = failure.words
            if failure.remedy == "stop":
                fatal = failure.explained("The batch's endpoint")
            elif failure.remedy == "reject" and self._dialects[own].learn(failure.words, shapes[own], sent[own]):
                self._store.set(f"dialect:{own}", self._dialects[own].learned)
                moved += 1
            elif failure.remedy == "reject":
                rejected[id["key"]] = Reply(text=failure.words, finish="rejected")
        if not moved and len(rejected) >= MAX_REJECTIONS_IN_A_ROW:
            fatal = f"Every request in {name} was rejected ({self.last_problem}). Check the model's settings."
        if fatal:
            raise Stopped(fatal)
        self.rejected |= rejected
        return moved + len(rejected)

    def _keep(self, id: re.Match[str], reply: Reply, model: Model, occasion: str) -> bool:
        """False if this very result was read before."""
        key = ledger_key(id["key"], model.token_limit, reply, occasion)
        if not attempts.exists(self._store, id["subject"]):
            # Nothing can use this reply, and no takedown could find it.
            key, reply = f"{id['key']}/unused", reply.model_copy(update={"text": ""})
        if key != id["key"] and ledger.has(self._store, key):
            return False
        ledger.record(
            self._store, Call(key=key, subject=id["subject"], stage=id["stage"], model=model.public_name, reply=reply)
        )
        self._budget.spend(reply)
        return True

    def _parse(self, text: str, place: str) -> tuple[re.Match[str], int, Any]:
        try:
            result = json.loads(text)
            id, response = _CUSTOM_ID.fullmatch(result["custom_id"]), result["response"] or {}
            status, body = int(response.get("status_code", 0)), response.get("body") or {"error": result.get("error")}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{place}: not a batch result. Give the runner's whole output file, not the requests."
            ) from None
        if not id or id["model"] not in self._models:
            raise InputError(f"{place}: the result of another project or model. Give the --model that the wave had.")
        return id, status, body
