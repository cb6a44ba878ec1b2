"""All that a released version offered to programs is still offered."""

import json
import re

import pytest

from interface import can_observe, observe
from support import FIXTURES

pytestmark = pytest.mark.slow


def without_pairs(names):
    """Which pairs of emotions are near depends on the scenes. What is told of each pair does not."""
    return {re.sub(r"(?<=near_emotions\.)\w+/\w+", "*", name) for name in names}


def test_every_released_command_flag_key_route_and_name_is_still_there(space):
    now = {part: without_pairs(names) for part, names in observe(space).items()}
    for file in ("interface_1.json", "interface_2.json"):
        released = json.loads((FIXTURES / file).read_text())
        lost = {part: sorted(without_pairs(names) - now.get(part, set())) for part, names in released.items()}
        assert {part: names for part, names in lost.items() if names and can_observe(part)} == {}, file
