"""The public Python API."""

import subprocess
import sys

import pytest

import chiaroscuro

from balance import TYPES, spread


def test_the_python_api_builds_reads_and_validates(space):
    summary = chiaroscuro.build(
        space.project, 6, sources=[space.posts(9)], model="simulated", base_url=space.endpoint.url, direct=True
    )
    scenes = chiaroscuro.scenes(space.project)
    assert summary.scenes == len(scenes) == 6
    assert spread([scene.provenance.scenario_type for scene in scenes], TYPES) == 0
    assert not chiaroscuro.validate(scenes[0].versions[0]).violations
    assert [violation.code for violation in chiaroscuro.validate("She is thrilled.").violations] == ["affect_word"]
    with pytest.raises(chiaroscuro.Stopped, match="Out of posts"):
        chiaroscuro.build(space.project, 20, model="simulated", base_url=space.endpoint.url, direct=True)


@pytest.mark.slow
def test_the_python_api_leaves_the_environment_alone():
    code = "import os, chiaroscuro; old = {**os.environ}; chiaroscuro.validate('It rains.'); assert old == os.environ"
    assert subprocess.run([sys.executable, "-c", code], env={}).returncode == 0
