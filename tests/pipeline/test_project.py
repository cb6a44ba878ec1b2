"""A project's folder and its lock."""

import subprocess

import pytest

from support import run, start, wait_until


@pytest.mark.slow
def test_two_writers_never_build_at_once_and_a_crash_blocks_nobody(space):
    space.endpoint.latency_ms = 100
    with start(*space.build_arguments(30, "--direct", "--concurrency", 1)) as first:
        wait_until(lambda: space.endpoint.requests)
        assert "another run is changing this project" in space.build(30, expect=3).err
        first.kill()
    assert space.build(30).json["scenes"] == 30


def test_git_sees_only_the_settings_of_a_project(space):
    space.project.mkdir()
    (space.project / ".gitignore").write_text("mine")
    for _ in range(2):
        run("init", space.project)
    space.posts(3).rename(space.project / "posts.jsonl")
    space.build(2)
    subprocess.run(["git", "init", "-q"], cwd=space.project, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=space.project, text=True)
    lines = (space.project / ".gitignore").read_text().splitlines()
    assert (seen.split(), lines[0], len(lines)) == ([".gitignore", "chiaroscuro.yaml"], "mine", len(set(lines)))
