"""Opening and migrating a store, also a damaged or a read-only one."""

import json
import os
import shutil
import sqlite3
import subprocess

import pytest

from chiaroscuro.pipeline.store.opening import MIGRATIONS, open_store
from chiaroscuro.pipeline.store.remembered import Value

from support import COMMAND, FIXTURES, start

KEPT = Value("kept", list[int], list)


def test_a_store_is_backed_up_before_it_is_migrated(tmp_path):
    path, script = tmp_path / "store.sqlite", tmp_path / "next.sql"
    KEPT.set(open_store(path), [1])
    script.write_text("ALTER TABLE posts ADD COLUMN colour TEXT;\n")
    store = open_store(path, [*MIGRATIONS, script])
    assert KEPT.get(store) == [1]
    assert store.column("SELECT colour FROM posts") == []
    backup = sqlite3.connect(f"{path}.v{len(MIGRATIONS)}.bak")
    assert backup.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    assert ("kept",) in backup.execute("SELECT key FROM meta").fetchall()


@pytest.mark.slow
def test_the_store_is_one_whole_file_once_a_command_has_ended(space):
    subprocess.run([COMMAND, *map(str, space.build_arguments(3, "--direct"))], check=True, capture_output=True)
    assert [path.name for path in space.project.glob("store.*")] == ["store.sqlite"]
    assert space.status()["scenes"] == 3


def test_a_failed_migration_changes_nothing(tmp_path):
    path, script = tmp_path / "store.sqlite", tmp_path / "next.sql"
    KEPT.set(open_store(path), [1])
    script.write_text("DELETE FROM meta;\nNOT SQL;\n")
    with pytest.raises(sqlite3.OperationalError):
        open_store(path, [*MIGRATIONS, script])
    assert KEPT.get(open_store(path)) == [1]


def test_a_newer_or_damaged_store_is_refused(space):
    space.configure()
    path = space.project / "store.sqlite"
    path.write_text("not a database, though long enough to look like one" * 9)
    assert "damaged" in space.run("status", expect=2).err
    path.unlink()
    sqlite3.connect(path).execute("PRAGMA user_version = 99")
    assert "Upgrade chiaroscuro" in space.run("status", expect=2).err


def test_damaged_pages_get_a_message(space):
    space.build(30)
    path = space.project / "store.sqlite"
    sqlite3.connect(path).execute("PRAGMA wal_checkpoint(TRUNCATE)")
    content = path.read_bytes()
    space.project = space.folder / "copy"
    space.configure()
    (space.project / "store.sqlite").write_bytes(content[:8192] + b"\xff" * (len(content) - 8192))
    for command in ("status", "audit", "export"):
        assert "damaged" in space.run(command, expect=2).err


@pytest.mark.slow
@pytest.mark.parametrize("released", [False, True])
def test_a_read_only_project_can_be_looked_at(space, released):
    shutil.unpack_archive(FIXTURES / "format_1.zip", space.folder)
    if not released:
        start("status", "-p", space.project).communicate()
    before = {path: path.read_bytes() for path in space.project.glob("store*")}
    # Root may write anywhere, unless it gives that right up.
    limited = ["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0)
    for path in (space.project, *before):
        path.chmod(0o555)
    try:
        for command in ("status", "audit"):
            done = subprocess.run([*limited, COMMAND, command, "-p", space.project, "--json"], capture_output=True)
            assert (done.returncode, done.stderr, json.loads(done.stdout)["scenes"] >= 28) == (0, b"", True)
        assert {path: path.read_bytes() for path in space.project.glob("store*")} == before
    finally:
        space.project.chmod(0o755)
