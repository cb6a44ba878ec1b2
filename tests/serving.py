"""The review server, and calls to it."""

import json
import os
import shutil
import urllib.request
from contextlib import contextmanager
from urllib.parse import parse_qsl

import pytest

from support import start

BROWSER = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
needs_browser = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="needs Chromium on PATH, or its path in CHROMIUM"
)


@contextmanager
def serving(space, *flags):
    any_port = [] if "--port" in flags else ["--port", 0]
    with start("review", "serve", "-p", space.project, "--json", *any_port, *flags) as server:
        try:
            yield json.loads(server.stdout.readline())["links"]
        finally:
            server.kill()


def call(link, path, body=None):
    address, token = link.split("#")
    assert address.startswith("http://127.0.0.1:")
    request = urllib.request.Request(
        f"{address}api/{path}",
        None if body is None else json.dumps(body).encode(),
        {"Authorization": f"Bearer {token}"},
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)


def join(links, id):
    address, _, query = links["study link"].partition("?")
    return f"{address}#" + call(f"{address}#", "join", {"query": dict(parse_qsl(query + id))})["token"]
