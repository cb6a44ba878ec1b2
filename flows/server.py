"""Use the user's Prefect server, or start one of our own for as long as it is needed.

Prefect's own temporary server takes no token and is orphaned by SIGKILL.
"""

import asyncio
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.support.child_server import announce, child_server, receive_orders
from chiaroscuro.pipeline.support.console import notify

FLUSH_SECONDS = 5
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


@contextmanager
def quiet_prefect() -> Iterator[None]:
    """Prefect reads these when it is first imported, and so do its child processes. What the user has set wins."""
    added = {name: value for name, value in _QUIET.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


@contextmanager
def prefect_server(*, schedules: bool = False) -> Iterator[None]:
    from prefect import get_client
    from prefect.settings import get_current_settings, temporary_settings

    if url := get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise Stopped(
                    f"Your Prefect server at {url} does not answer ({type(error).__name__}). "
                    "Start it, unset PREFECT_API_URL, or add --direct."
                )
        yield
        return
    notify("Starting a local Prefect server." + ("" if schedules else " --direct runs without one."))
    token = f"chiaroscuro:{secrets.token_urlsafe(24)}"
    failure = "The local Prefect server did not start ({cause}). Add --direct, or set PREFECT_HOME to a new folder."
    with child_server(__name__, {"token": token, "schedules": schedules}, failure) as url:
        updates: dict[Any, str] = {"PREFECT_API_URL": f"{url}/api", "PREFECT_API_AUTH_STRING": token}
        with temporary_settings(updates):
            try:
                yield
            finally:
                _wait_for_records()


def _wait_for_records() -> None:
    """Task runs reach the server as events, a moment after they end."""
    from prefect import get_client
    from prefect.client.schemas.sorting import TaskRunSort
    from prefect.events.worker import EventsWorker

    EventsWorker.drain_all(timeout=FLUSH_SECONDS)
    deadline = time.monotonic() + FLUSH_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            time.sleep(0.3)
            latest = client.read_task_runs(sort=TaskRunSort.EXPECTED_START_TIME_DESC, limit=1)
            if all(run.state and run.state.is_final() for run in latest):
                return


def _main() -> None:
    orders = receive_orders()
    os.environ |= {
        "PREFECT_SERVER_API_AUTH_STRING": orders["token"],
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "http://127.0.0.1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_UI_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    }
    import uvicorn
    from prefect.server.api.server import create_app

    listener = socket.create_server(("127.0.0.1", 0))
    app = create_app(ephemeral=not orders["schedules"], final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))

    async def serve() -> None:
        serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.05)
        if server.started:
            announce(f"http://127.0.0.1:{listener.getsockname()[1]}")
        await serving

    asyncio.run(serve())


if __name__ == "__main__":
    _main()
