"""Use the user's Prefect server, or start one of our own for as long as it is needed."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

from chiaroscuro.errors import Stopped
from chiaroscuro.flows.discretion import quotes_given_back
from chiaroscuro.pipeline.support.child_server import child_server
from chiaroscuro.pipeline.support.console import notify

FLUSH_SECONDS = 5
# Prefect would import these once the server is up. They can load while we wait for it.
_LOADED_BY_A_FLOW = ("prefect.flow_engine", "prefect.task_engine", "prefect.utilities.visualization", "fastapi")
_PRIVATE = "chiaroscuro.flows.private_server"
_FAILED = "The local Prefect server did not start ({cause}). Add --direct, or set CHIAROSCURO_CACHE to a new folder."
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # A flow's logs go to the server, and not to the terminal.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


@contextmanager
def quiet_prefect() -> Iterator[None]:
    """Turn off Prefect's analytics and console logs, except where the user has set them."""
    # Prefect reads the environment when it is first imported, and so do its child processes.
    added = {name: value for name, value in _QUIET.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


@contextmanager
def prefect_server(*, schedules: bool = False) -> Iterator[Callable[[], None]]:
    """Yield a function that waits for the server and points Prefect at it. Do all slow imports before calling it."""
    with ExitStack() as stack:
        stack.enter_context(quiet_prefect())
        stack.enter_context(quotes_given_back())
        token = f"chiaroscuro:{secrets.token_urlsafe(24)}"
        # A profile may name the user's server too, but only Prefect can say, and it is slow to import. So our server
        # starts now, and is ended if it turns out not to be needed.
        private_server = stack.enter_context(ExitStack())
        wait_for_address = None
        if not os.environ.get("PREFECT_API_URL"):
            orders = {"token": token, "schedules": schedules}
            wait_for_address = private_server.enter_context(child_server(_PRIVATE, orders, _FAILED))

        def connect() -> None:
            from prefect.settings import get_current_settings, temporary_settings

            users_url = get_current_settings().api.url
            if users_url or wait_for_address is None:
                private_server.close()
                _require_answer(users_url)
                return
            _preload_modules()
            hint = "" if schedules else " --direct runs without one."
            notify(f"Starting a local Prefect server.{hint}")
            stack.enter_context(temporary_settings(_client_settings(wait_for_address(), token)))
            stack.callback(_send_last_records)

        yield connect


def _preload_modules() -> None:
    for module in _LOADED_BY_A_FLOW:
        with suppress(ImportError):  # This only saves time, and another release of Prefect may have moved them.
            import_module(module)


def _client_settings(address: str, token: str) -> dict[Any, Any]:
    return {
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_API_AUTH_STRING": token,
        # It is plain HTTP on loopback, so each of Prefect's clients would load the certificates for nothing.
        "PREFECT_API_TLS_INSECURE_SKIP_VERIFY": True,
        # The server is the same Prefect as the client, and asks for a token in place of a CSRF one.
        "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": False,
        "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": False,
    }


def _require_answer(url: str | None) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise Stopped(
                f"Your Prefect server at {url} does not answer ({type(error).__name__}). "
                "Start it, unset PREFECT_API_URL, or add --direct."
            )


def _send_last_records() -> None:
    """Send the queued events and logs now. Prefect would send them at exit, when our server is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        worker.drain_all(timeout=FLUSH_SECONDS)
