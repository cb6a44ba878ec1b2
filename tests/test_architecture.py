"""Rules about the source code that import-linter cannot check."""

import os
import re
from pathlib import Path

import chiaroscuro


def test_all_sql_is_in_the_store():
    for folder, _, names in os.walk(Path(chiaroscuro.__file__).parent, followlinks=True):
        # The private server makes Prefect's tables, in Prefect's database.
        sources = [Path(folder, name) for name in names if name.endswith(".py") and name != "private_server.py"]
        for source in sources:
            has_sql = re.search(r"\b(SELECT|INSERT|DELETE|PRAGMA) |\.execute", source.read_text())
            assert folder.endswith("store") or not has_sql, source
