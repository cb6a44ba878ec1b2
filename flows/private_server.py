"""A Prefect server for one command: on loopback, with a token, no UI and a database of its own.

Prefect's own temporary server takes no token, uses the user's database, and is orphaned by SIGKILL.
"""

import asyncio
import gc
import os
import socket
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from chiaroscuro.pipeline.support.cache import cache_folder
from chiaroscuro.pipeline.support.child_server import announce, receive_orders


def database() -> Path:
    """Return the path of the server's database. Each version of Prefect has its own, so none needs upgrading."""
    return cache_folder() / f"prefect-{version('prefect')}" / "prefect.db"


def _write_tables(path: Path) -> None:
    """Write an empty database straight from Prefect's table definitions, which are not a public API."""
    from prefect.server.database import provide_database_interface
    from sqlalchemy import create_engine
    from sqlalchemy.pool import NullPool
    from sqlalchemy.schema import CreateIndex, CreateTable

    path.unlink(missing_ok=True)
    with create_engine(f"sqlite:///{path}", poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("BEGIN")  # Or each table and index would be a commit of its own.
        for table in provide_database_interface().Base.metadata.tables.values():
            connection.execute(CreateTable(table))
            # Prefect declares some indexes twice.
            for index in table.indexes:
                connection.execute(CreateIndex(index, if_not_exists=True))


def _take_short_cut() -> bool:
    """Try to make the database without Prefect's migrations, which take nine seconds. Return whether it is ready.

    If it is not, Prefect's own start-up must make it, and then looks after it on every later start too.
    """
    made_by_us = database().with_suffix(".made")
    if database().exists():
        return made_by_us.exists()
    for leftover in (made_by_us, Path(f"{database()}-wal"), Path(f"{database()}-shm")):
        leftover.unlink(missing_ok=True)
    # Prefect's migrations would fail on a half-made database, so it is written under another name.
    partial = database().with_suffix(".partial")
    try:
        _write_tables(partial)
    except Exception:  # Any release of Prefect may move or change what the short cut uses.
        return False
    made_by_us.touch()
    partial.replace(database())
    return True


def _configure_prefect(token: str) -> None:
    """Replace the user's Prefect settings with ours. This must happen before Prefect is imported."""
    home = database().parent
    home.mkdir(0o700, parents=True, exist_ok=True)
    for name in list(os.environ):
        if name.startswith("PREFECT_"):
            del os.environ[name]
    os.environ |= {
        "DO_NOT_TRACK": "1",
        "PREFECT_HOME": str(home),
        "PREFECT_LOGGING_LEVEL": "ERROR",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database()}",
        "PREFECT_SERVER_API_AUTH_STRING": token,
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "http://127.0.0.1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_UI_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # One of Prefect's libraries would add type checks as it loads.
    }
    os.chdir(home)  # Prefect also reads settings from the current folder.


async def _serve(listener: socket.socket, runs_schedules: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import temporary_settings

    app = create_app(ephemeral=not runs_schedules)
    # Two commands may start at once, and only one may make the database.
    with FileLock(database().with_suffix(".lock")):
        needs_migrations = not _take_short_cut()
        # Prefect's start-up is the app's lifespan. It migrates, and starts the background services, which run the
        # schedules and otherwise record what only a UI would show.
        needs_start_up = needs_migrations or runs_schedules
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on" if needs_start_up else "off"))
        settings: dict[Any, Any] = {"PREFECT_SERVER_DATABASE_MIGRATE_ON_START": needs_migrations}
        with temporary_settings(settings):  # The task keeps the settings that it is created with.
            serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.01)
    gc.freeze()
    gc.enable()
    if server.started:
        _, port = listener.getsockname()
        announce(f"http://127.0.0.1:{port}")
    await serving


def _main() -> None:
    orders = receive_orders()
    _configure_prefect(orders["token"])
    gc.disable()  # Starting makes many objects and little garbage. `_serve` turns the collector back on.
    listener = socket.create_server(("127.0.0.1", 0))
    asyncio.run(_serve(listener, orders["schedules"]))


if __name__ == "__main__":
    _main()
