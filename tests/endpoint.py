"""A simulated OpenAI-compatible endpoint for tests and benchmarks. No model is behind it.

It runs alone too:  python tests/endpoint.py --port 8000 --latency-ms 200 --invalid-rate 0.3
"""

import argparse
import asyncio
import contextlib
import email
import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from habits import HABITS, cost, error
from simulated_replies import answer

FAULTS = ("throttle", "server_error", "drop", "hang", "broken_json", "fenced", "truncated", "refusal", "filtered")


@dataclass
class Endpoint:
    latency_ms: float = 0
    lognormal: bool = False
    invalid_rate: float = 0
    fault_rate: float = 0
    faults: tuple = FAULTS
    key: str | None = None
    refuses: tuple = ()
    capacity: int | None = None
    # Sees each request first. It may return a response, a reply's text, or None to let the request through.
    script: Callable | None = None
    # How each batch ends, in order: completed (the default), partial, expired, failed, waiting, lost_reply,
    # refused or deleted.
    batch_fates: list = field(default_factory=list)
    # Names from habits.py. Each sees a request and the plain response to it, and may return another.
    habits: tuple = ()
    # Serve one request at a time, and queue the others.
    serial: bool = False
    keep_requests: bool = True
    port: int = 0

    def __post_init__(self):
        self.requests = []
        self.seeds = []
        # How often each distinct request was answered, and when each answer began and ended.
        self.answered = Counter()
        self.spans = []
        self.files = {}
        self.batches = {}
        self.in_flight = self.most_in_flight = self.throttled = 0
        self.bill = 0.0
        self.billed_calls = 0
        self._random = random.Random(0)
        self._turn = asyncio.Lock()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self.serve(ready.set)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._done.set)
            self._thread.join()

    async def serve(self, on_ready):
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, "127.0.0.1", self.port, backlog=1024)
        self.port = server.sockets[0].getsockname()[1]
        on_ready()
        await self._done.wait()
        server.close()

    async def _connection(self, reader, writer):
        try:
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                response = await self._route(*first.split()[:2], headers, body, reader.at_eof)
                if response is None:
                    return
                status, content, extra = response
                payload = content if isinstance(content, bytes) else json.dumps(content).encode()
                head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in extra.items())
                head += f"content-type: application/json\r\ncontent-length: {len(payload)}\r\n\r\n"
                writer.write(f"HTTP/1.1 {status} Simulated\r\n{head}".encode() + payload)
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _route(self, method, path, headers, body, is_gone):
        if self.key and headers.get("authorization") != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {headers.get('authorization')}", "invalid_api_key")
        parts = path.partition("?")[0].strip("/").split("/")
        match method, parts:
            case "POST", ["v1", "chat", "completions"]:
                async with self._turn if self.serial else contextlib.nullcontext():
                    return None if is_gone() else await self._chat(json.loads(body))
            case "GET", ["v1", "models"]:
                return 200, {"object": "list", "data": [{"id": "simulated", "object": "model"}]}, {}
            case "GET", ["stats"]:
                stats = {"answered": self.answered.total(), "distinct": len(self.answered), "spans": self.spans}
                return 200, stats | {"seeds": self.seeds}, {}
            case "POST", ["v1", "files"]:
                form = email.message_from_bytes(f"content-type: {headers['content-type']}\r\n\r\n".encode() + body)
                upload = next(part for part in form.walk() if part.get_filename())
                return 200, {"id": self._store(upload.get_payload(decode=True))}, {}
            case "GET", ["v1", "files", id, "content"]:
                return (200, self.files[id], {}) if id in self.files else error(404, "No such file")
            case "POST", ["v1", "batches"]:
                return self._submit(json.loads(body))
            case "GET", ["v1", "batches"]:
                return 200, {"object": "list", "data": list(self.batches.values())[::-1], "has_more": False}, {}
            case "GET", ["v1", "batches", id] if id in self.batches:
                return 200, self._advance(self.batches[id]), {}
        return error(404, "Unknown path")

    async def _chat(self, request):
        self.seeds.append(request.get("seed"))
        if self.keep_requests:
            self.requests.append(request)
        for name in self.refuses:
            if name in request or name == request.get("response_format", {}).get("type"):
                return error(400, f"Unsupported parameter: '{name}' is not supported with this model.")
        fault = self._random.choice(self.faults) if self._random.random() < self.fault_rate else None
        if fault == "throttle" or (self.capacity and self.in_flight >= self.capacity):
            self.throttled += 1
            return error(429, "Rate limit reached", "rate_limit_exceeded", retry_after_ms=100)
        if fault == "server_error":
            return error(self._random.choice([500, 502, 503]), "The server had an error")
        scripted = self.script(request) if self.script else None
        if isinstance(scripted, tuple):
            return scripted
        started = time.monotonic()
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            spread = self._random.lognormvariate(0, 0.7) if self.lognormal else 1
            await asyncio.sleep(3 if fault == "hang" else self.latency_ms / 1000 * spread)
        finally:
            self.in_flight -= 1
        if fault in ("drop", "hang"):
            return None
        self.spans.append((started, time.monotonic()))
        return self.respond(request, scripted, fault)

    def respond(self, request, text=None, fault=None, discount=1):
        for message in request["messages"]:
            if isinstance(message["content"], list):
                message["content"] = "".join(part["text"] for part in message["content"])
        response = 200, self.complete(request, text, fault), {}
        for name in self.habits:
            status, body, _ = response
            if status == 200 and "choices" in body:
                response = HABITS[name](request, body, self._random) or response
        status, body, _ = response
        if status == 200:
            self.bill += discount * cost(body.get("usage"))
            self.billed_calls += 1
        return response

    def complete(self, request, text=None, fault=None):
        self.answered[hash(json.dumps([request["messages"], request.get("seed")]))] += 1
        text = answer(request, self.invalid_rate) if text is None else text
        text = {"broken_json": text[:-9], "truncated": text[:40], "fenced": f"Here:\n```json\n{text}\n```"}.get(
            fault, text
        )
        message = {"role": "assistant", "content": text}
        if fault in ("refusal", "filtered"):
            message |= {"content": None, "refusal": "I cannot help with that." if fault == "refusal" else None}
        finish = {"truncated": "length", "filtered": "content_filter"}.get(fault, "stop")
        sizes = [len(m["content"]) // 4 for m in request["messages"]]
        usage = {"prompt_tokens": sum(sizes), "completion_tokens": len(text) // 4 + 1}
        usage["total_tokens"] = sum(usage.values())
        usage["prompt_tokens_details"] = {"cached_tokens": sizes[0] // 128 * 128 if len(self.answered) > 1 else 0}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        head = {"id": "simulated", "object": "chat.completion", "created": 0, "model": request["model"]}
        return head | {"choices": [choice], "usage": usage}

    def _store(self, content):
        id = f"file-{len(self.files)}"
        self.files[id] = content
        return id

    def _submit(self, order):
        id = f"batch-{len(self.batches)}"
        fate = self.batch_fates.pop(0) if self.batch_fates else "completed"
        if fate == "refused":
            return error(400, "Billing hard limit has been reached", "billing_hard_limit_reached")
        self.batches[id] = order | {"id": id, "status": "in_progress", "fate": fate, "created_at": int(time.time())}
        return error(500, "The reply was lost") if fate == "lost_reply" else (200, self.batches[id], {})

    def _advance(self, batch):
        fate = batch["fate"]
        if batch["status"] != "in_progress" or fate == "waiting":
            return batch
        if fate == "failed":
            batch |= {
                "status": "failed",
                "errors": {"data": [{"code": "token_limit_exceeded", "message": "Queue full"}]},
            }
            return batch
        lines = [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]
        self._random.shuffle(lines)
        done = len(lines) // 2 if fate in ("partial", "expired") else len(lines)
        results = [self.batch_result(line) for line in lines[:done]]
        unserved = {"error": {"code": "batch_expired"}} if fate == "expired" else {"response": {"status_code": 500}}
        errors = [{"custom_id": line["custom_id"], "response": None} | unserved for line in lines[done:]]
        for name, rows in (("output_file_id", results), ("error_file_id", errors)):
            batch[name] = self._store("\n".join(map(json.dumps, rows)).encode()) if rows else None
        if fate == "deleted":
            del self.files[batch["output_file_id"]]
            self.files[len(self.files), "gone"] = b""
        batch["status"] = "expired" if fate == "expired" else "completed"
        return batch

    def batch_result(self, line):
        body = line["body"]
        if refused := next((name for name in self.refuses if name in body), None):
            response = {"status_code": 400, "body": error(400, f"Unsupported parameter: '{refused}'")[1]}
        else:
            response = dict(zip(("status_code", "body"), self.respond(body, discount=0.5), strict=False))
        return {"custom_id": line["custom_id"], "response": response, "error": None}


def cut_off(endpoint, request, text):
    """Return, for a script, a response with this text that ended at the token limit."""
    body = endpoint.complete(request, text)
    body["choices"][0]["finish_reason"] = "length"
    return 200, body, {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency-ms", type=float, default=0)
    parser.add_argument("--lognormal", action="store_true", help="treat the latency as the median of a log-normal")
    parser.add_argument("--invalid-rate", type=float, default=0.1, help="the share of renders that break a rule")
    parser.add_argument("--fault-rate", type=float, default=0, help="the share of requests that meet a fault")
    parser.add_argument("--key", help="require this key")
    parser.add_argument("--habits", nargs="*", choices=HABITS, default=(), help="act as these providers do")
    endpoint = Endpoint(**vars(parser.parse_args()), keep_requests=False)
    try:
        asyncio.run(endpoint.serve(lambda: print(endpoint.url, flush=True)))
    except KeyboardInterrupt:
        print("Stopped.")
