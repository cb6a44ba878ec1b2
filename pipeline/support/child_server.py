"""A local server in a child process that cannot outlive its parent.

The child gets its orders, its key among them, through a pipe, so they show in no process listing. When the
pipe closes, even because the parent was killed, the child exits.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from chiaroscuro.errors import Stopped


@contextmanager
def child_server(module: str, orders: dict[str, Any], failure: str) -> Iterator[Callable[[], str]]:
    """Run a module that calls `receive_orders` and prints its URL. `failure` is a message with a {cause}.

    What is yielded waits for that URL, so the caller can do other work while the server starts.
    """
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,  # Ctrl-C is for the parent, which may still need the server to stop cleanly.
        ) as child,
    ):
        assert child.stdin and child.stdout
        output = child.stdout

        def address() -> str:
            for line in output:
                if line.startswith("http://"):
                    return line.strip()
            raise Stopped(failure.replace("{cause}", _last_error(log)))

        try:
            print(json.dumps(orders), file=child.stdin, flush=True)
            yield address
        finally:
            child.kill()


def _last_error(log: IO[str]) -> str:
    log.seek(0)
    errors = [line.strip() for line in log if "error" in line.lower() and "https://" not in line]
    return errors[-1][:200] if errors else "no reason given"


def receive_orders() -> dict[str, Any]:
    """In the child: read the parent's orders, and from then on exit as soon as the parent does."""
    orders: dict[str, Any] = json.loads(sys.stdin.readline())

    def exit_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    return orders


def announce(url: str) -> None:
    """In the child: tell the parent where the server listens."""
    print(url, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads the pipe from here on, and it would fill up.
