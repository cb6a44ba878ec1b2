"""A Prefect server for one command: on loopback, with a token, no UI and a database of its own.

Prefect's own temporary server takes no token, uses the user's database, and is orphaned by SIGKILL.
"""

import asyncio
import gc
import os
import socket
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from chiaroscuro.pipeline.support.cache import cache_folder
from chiaroscuro.pipeline.support.child_server import announce, receive_orders

_USED_BY_A_FLOW = ("/flows", "/flow_runs", "/admin", "/artifacts", "/logs", "/events")


def database() -> Path:
    """One for each version of Prefect, so that none is ever migrated."""
    return cache_folder() / f"prefect-{version('prefect')}" / "prefect.db"


async def _make_tables() -> None:
    """Prefect would replay all its migrations on the empty database, which takes nine seconds."""
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    interface, done = provide_database_interface(), database().with_suffix(".made")
    with FileLock(database().with_suffix(".lock")):
        if not (done.exists() and database().exists()):
            async with (await interface.engine()).begin() as connection:
                for table in interface.Base.metadata.tables.values():
                    await connection.execute(CreateTable(table, if_not_exists=True))
                    # Prefect declares some indexes twice.
                    for index in table.indexes:
                        await connection.execute(CreateIndex(index, if_not_exists=True))
            done.touch()


def _main() -> None:
    orders, address = receive_orders(), f"sqlite+aiosqlite:///{database()}"
    database().parent.mkdir(0o700, parents=True, exist_ok=True)
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.chdir(database().parent)  # Prefect also reads settings from the current folder.
    os.environ |= {
        "DO_NOT_TRACK": "1",
        "PREFECT_HOME": str(database().parent),
        "PREFECT_LOGGING_LEVEL": "ERROR",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": address,
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_API_AUTH_STRING": orders["token"],
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "http://127.0.0.1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_UI_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # One of Prefect's libraries would add type checks as it loads.
    }
    gc.disable()
    # Prefect imports every installed plug-in, and this one takes half a second.
    sys.modules["prefect_dask"] = None  # type: ignore[assignment]
    listener = socket.create_server(("127.0.0.1", 0))

    async def serve() -> None:
        import uvicorn
        from prefect.server.api import server as api

        # FastAPI builds each router that a request passes on the way to its own, which takes half a second for all.
        api.API_ROUTERS = tuple(sorted(api.API_ROUTERS, key=lambda one: one.prefix not in _USED_BY_A_FLOW))  # type: ignore[assignment]
        app = api.create_app(ephemeral=not orders["schedules"])
        # Its background services start schedules, and record what only a UI would show.
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on" if orders["schedules"] else "off"))
        await _make_tables()
        serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.01)
        gc.freeze()
        gc.enable()
        if server.started:
            announce(f"http://127.0.0.1:{listener.getsockname()[1]}")
        await serving

    asyncio.run(serve())


if __name__ == "__main__":
    _main()
