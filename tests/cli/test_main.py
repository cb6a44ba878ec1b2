"""The command's start and its help."""

import subprocess
import sys

import pytest

from support import run


@pytest.mark.slow
def test_status_loads_no_heavy_library(space):
    run("init", space.project)
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    code += "from chiaroscuro.cli.main import main; main()"
    loaded = subprocess.check_output([sys.executable, "-c", code, "status", "-p", space.project], text=True).split()
    assert "chiaroscuro.pipeline.operations.status" in loaded
    assert not {"prefect", "openai", "spacy", "datasets", "sklearn", "scipy", "pandas"} & set(loaded)


def test_help_shows_no_type_for_a_flag():
    for command in ([], ["build"], ["review", "export"]):
        assert "--help" in (text := run(*command, "--help").out) and "bool" not in text
