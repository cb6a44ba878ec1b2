import sqlite3

import pytest

from chiaroscuro.pipeline.store.database import MIGRATIONS, open_store


def test_a_store_is_backed_up_before_it_is_migrated(tmp_path):
    path, script = tmp_path / "store.sqlite", tmp_path / "next.sql"
    open_store(path).set("kept", [1])
    script.write_text("ALTER TABLE posts ADD COLUMN colour TEXT;\n")
    store = open_store(path, [*MIGRATIONS, script])
    assert store.get("kept") == [1]
    assert store.column("SELECT colour FROM posts") == []
    backup = sqlite3.connect(f"{path}.v{len(MIGRATIONS)}.bak")
    assert backup.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    assert backup.execute("SELECT key FROM meta").fetchall() == [("kept",)]


def test_a_failed_migration_changes_nothing(tmp_path):
    path, script = tmp_path / "store.sqlite", tmp_path / "next.sql"
    open_store(path).set("kept", 1)
    script.write_text("DELETE FROM meta;\nNOT SQL;\n")
    with pytest.raises(sqlite3.OperationalError):
        open_store(path, [*MIGRATIONS, script])
    assert open_store(path).get("kept") == 1


def test_a_newer_or_damaged_store_is_refused(space):
    space.configure()
    path = space.project / "store.sqlite"
    path.write_text("not a database, though long enough to look like one" * 9)
    assert "damaged" in space.run("status", expect=2).err
    path.unlink()
    sqlite3.connect(path).execute("PRAGMA user_version = 99")
    assert "Upgrade chiaroscuro" in space.run("status", expect=2).err
