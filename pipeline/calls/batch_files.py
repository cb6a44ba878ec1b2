"""Requests and results in the Batch API's JSONL format."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final, NamedTuple

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.dialect import Body, Dialect
from chiaroscuro.pipeline.calls.endpoint import MAX_REJECTIONS_IN_A_ROW
from chiaroscuro.pipeline.calls.prices import BATCH_DISCOUNT
from chiaroscuro.pipeline.calls.request import Request, ledger_key, object_schema
from chiaroscuro.pipeline.calls.responses import Failure, Remedy, read_response
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.store import attempts, ledger, remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.seeds import digest

URL: Final = "/v1/chat/completions"
# A result says all that the ledger needs, so it can be stored without its request at hand.
_CUSTOM_ID = re.compile(r"(?P<model>\w{4})-(?P<stage>\w+)-(?P<subject>\w+)-(?P<key>[0-9a-f]{32})")


def tags_of(models: Sequence[Model]) -> dict[str, str]:
    """Return, for each account, the four characters that stand for it in a request's id.

    A model's first account goes by the model's name alone, so that a wave is still known after a price was corrected.
    """
    tags: dict[str, str] = {}
    for model in models:
        by_name = digest(model.model, length=4)
        tags.setdefault(model.account, model.account[:4] if by_name in tags.values() else by_name)
    return tags


class _Result(NamedTuple):
    """One line of a results file."""

    model_tag: str
    stage: str
    subject: str
    key: str
    status: int
    body: Any
    # A hash of the file's name and the line, which tells a second failure from a second reading of the first.
    occasion: str


class BatchFiles:
    def __init__(self, store: Store, models: Sequence[Model], budget: Budget) -> None:
        self._store = store
        self._budget = budget
        self._tags = tags_of(models)
        self.models = {self.tag(model): model for model in models}
        self._dialects: dict[str, Dialect] = {}
        for model_tag, model in self.models.items():
            # Waves may be days apart, so what an endpoint refuses is remembered in the store.
            learned = remembered.DIALECT.get(store, model_tag)
            self._dialects[model_tag] = Dialect(model, store, is_capped=budget.max_cost is not None, learned=learned)
        self.last_problem = "no result came back"
        # These end their attempts in this run. They are no answers, so they are not in the ledger.
        self.rejected: dict[str, Reply] = {}

    def tag(self, model: Model) -> str:
        return self._tags[model.account]

    def worst_cost(self, request: Request) -> float:
        return self._dialects[self.tag(request.model)].worst_cost(request) * BATCH_DISCOUNT

    def line(self, request: Request) -> str:
        model_tag = self.tag(request.model)
        custom_id = f"{model_tag}-{request.stage}-{request.subject}-{request.key}"
        body = self._dialects[model_tag].adapt(request.body())
        return json.dumps({"custom_id": custom_id, "method": "POST", "url": URL, "body": body}) + "\n"

    def take(self, lines: Iterable[str], name: str) -> int:
        """Store the replies in a results file, and return how many results moved the run on.

        An answer, a rejection and a refusal that we learn from all do. Any other failure is asked again next wave.
        """
        progress = 0
        rejected: dict[str, Reply] = {}
        reason_to_stop = None
        # Made before any result teaches us something, these look like the requests of this wave.
        sent = {
            self.tag(model): self._dialects[self.tag(model)].adapt(_sample_body(model))
            for model in self.models.values()
        }
        for result in self._unanswered_results(lines, name):
            is_new, failure = self._read(result, sent[result.model_tag])
            if failure is None:
                if is_new:
                    progress += 1
                continue
            self.last_problem = failure.words
            if failure.remedy is Remedy.STOP:
                reason_to_stop = failure.explained("The batch's endpoint")
            elif failure.remedy is Remedy.REJECT:
                if self._learn(result.model_tag, failure, sent[result.model_tag]):
                    progress += 1
                else:
                    rejected[result.key] = Reply(text=failure.words, finish="rejected")
        if not progress and len(rejected) >= MAX_REJECTIONS_IN_A_ROW:
            raise Stopped(f"Every request in {name} was rejected ({self.last_problem}). Check the model's settings.")
        if reason_to_stop:
            raise Stopped(reason_to_stop)
        self.rejected |= rejected
        return progress + len(rejected)

    def _unanswered_results(self, lines: Iterable[str], name: str) -> Iterator[_Result]:
        """Yield the results of those requests that the ledger has no answer for."""
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            result = self._parse(line, name, number)
            token_limit = self.models[result.model_tag].token_limit
            if not ledger.find(self._store, result.key, f"{result.key}/{token_limit}"):
                yield result

    def _read(self, result: _Result, sent: Body) -> tuple[bool, Failure | None]:
        """Store whatever was billed. Return whether that was new to the ledger, and the failure if there is one."""
        model = self.models[result.model_tag]
        api_key = os.environ.get(model.api_key_env, "")
        reply, failure = read_response(
            result.status, result.body, headers={}, model=model, key=api_key, prompt_bytes=0, discount=BATCH_DISCOUNT
        )
        if reply is None:
            return False, failure
        is_new = self._keep(result, reply, model)
        self._dialects[result.model_tag].observe(reply, model.token_limit, sent)
        return is_new, failure

    def _learn(self, model_tag: str, refusal: Failure, sent: Body) -> bool:
        """Remember the change that a refusal calls for, and return whether the request is worth sending again."""
        dialect = self._dialects[model_tag]
        if not dialect.learn(refusal.words, _sample_body(self.models[model_tag]), sent):
            return False
        remembered.DIALECT.set(self._store, model_tag, dialect.learned)
        return True

    def _keep(self, result: _Result, reply: Reply, model: Model) -> bool:
        """Record the reply and its cost, and return True, unless this very result was read before."""
        key = ledger_key(result.key, model.token_limit, reply, result.occasion)
        if not attempts.exists(self._store, result.subject):
            # Nothing can use this reply, and no takedown could find it.
            key = f"{result.key}/unused"
            reply = reply.model_copy(update={"text": ""})
        if key != result.key and ledger.has(self._store, key):
            return False
        call = Call(key=key, subject=result.subject, stage=result.stage, model=model.public_name, reply=reply)
        ledger.record(self._store, call)
        self._budget.spend(reply)
        return True

    def _parse(self, line: str, name: str, number: int) -> _Result:
        place = f"{name}, line {number}"
        try:
            fields = json.loads(line)
            id = _CUSTOM_ID.fullmatch(fields["custom_id"])
            response = fields["response"] or {}
            status = int(response.get("status_code", 0))
            body = response.get("body") or {"error": fields.get("error")}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{place}: not a batch result. Give the runner's whole output file, not the requests."
            ) from None
        if not id or id["model"] not in self.models:
            raise InputError(f"{place}: the result of another project or model. Give the --model that the wave had.")
        occasion = digest(name, line, length=12)
        return _Result(id["model"], id["stage"], id["subject"], id["key"], status, body, occasion)


def _sample_body(model: Model) -> Body:
    """Return a body with the fields of a real request. A result does not repeat its request, so this stands in."""
    return Request(model, [{"content": ""}], subject="", stage="", schema=object_schema("x")).body()
