"""llama.cpp's own server, on loopback with a random key."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from chiaroscuro.pipeline.support.child_server import announce, child_server, receive_orders

# Requests that the server decodes together: the two renders of a scene.
PARALLEL = 2
CONTEXT_TOKENS = 3072


@dataclass(frozen=True)
class Address:
    base_url: str
    key: str = field(repr=False)


@contextmanager
def serve(weights: Path) -> Iterator[Address]:
    key = secrets.token_urlsafe(24)
    failure = f"{weights}: llama.cpp could not load this model ({{cause}}). Try another GGUF file."
    with child_server(__name__, {"weights": str(weights), "key": key}, failure) as address:
        yield Address(f"{address()}/v1", key)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 2


def _main() -> None:
    order = receive_orders()
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = order["weights"]
    settings.api_keys = [order["key"]]
    settings.hostnames = ["127.0.0.1"]
    settings.cors_origins = "http://127.0.0.1"
    settings.cors_origins_explicit = True
    settings.cors_credentials = False
    settings.ui = False
    settings.endpoint_slots = False
    settings.verbosity = 1
    settings.n_parallel = PARALLEL
    settings.n_ctx = CONTEXT_TOKENS * PARALLEL
    settings.cache_ram_mib = 512
    threads = min(_usable_cores(), 8)
    settings.cpuparams.n_threads = threads
    settings.cpuparams_batch.n_threads = threads
    server = xllamacpp.Server(settings)
    announce(server.listening_address)
    threading.Event().wait()


if __name__ == "__main__":
    _main()
