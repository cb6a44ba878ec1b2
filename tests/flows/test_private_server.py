"""The private Prefect server starts whether or not our short cut of making its tables works."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from chiaroscuro.flows.private_server import database

from support import start

pytestmark = pytest.mark.slow

# Each of these breaks the short cut in the server's process, as a new release of Prefect might, and nothing else.
A_MODULE_HAS_MOVED = """
import builtins

real_import = builtins.__import__

def failing_import(name, globals=None, *arguments, **options):
    if name == "prefect.server.database" and (globals or {}).get("__name__") == "__main__":
        raise ImportError(name)
    return real_import(name, globals, *arguments, **options)

builtins.__import__ = failing_import
"""
IT_FAILS_HALFWAY = """
from sqlalchemy import Engine, event

@event.listens_for(Engine, "before_cursor_execute")
def fail_at_an_index(connection, cursor, statement, *_):
    if connection.engine.url.database.endswith(".partial") and statement.startswith("CREATE INDEX"):
        raise RuntimeError("This index cannot be made.")
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHIAROSCURO_CACHE", str(tmp_path / "cache"))


def build_through_prefect(space, scenes, sabotage=""):
    folder = space.folder / f"site-{scenes}"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(sabotage)
    python_path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    process = start(*space.build_arguments(scenes), env=os.environ | {"PYTHONPATH": python_path})
    out, err = process.communicate()
    assert process.returncode == 0, err
    assert json.loads(out)["scenes"] == scenes


def column(query):
    with closing(sqlite3.connect(database())) as connection:
        return [value for (value,) in connection.execute(query)]


def was_migrated_by_prefect():
    return "alembic_version" in column("SELECT name FROM sqlite_master")


def test_the_short_cut_works_with_the_installed_prefect(space):
    build_through_prefect(space, 2)
    assert not was_migrated_by_prefect()
    assert column("SELECT state_type FROM flow_run") == ["COMPLETED"]


@pytest.mark.parametrize("sabotage", [A_MODULE_HAS_MOVED, IT_FAILS_HALFWAY], ids=["import error", "halfway"])
def test_prefect_makes_the_database_when_the_short_cut_fails(space, sabotage):
    build_through_prefect(space, 2, sabotage)
    assert was_migrated_by_prefect()

    # The short cut works again, and must leave Prefect's database alone.
    build_through_prefect(space, 3)
    assert was_migrated_by_prefect()
    assert column("SELECT state_type FROM flow_run") == ["COMPLETED", "COMPLETED"]
