"""All that a released version offered to programs is still offered."""

import json

import pytest

from interface import can_observe, observe
from support import FIXTURES

pytestmark = pytest.mark.slow


def test_every_released_command_flag_key_route_and_name_is_still_there(space):
    now = observe(space)
    for file in ("interface_1.json", "interface_2.json"):
        released = json.loads((FIXTURES / file).read_text())
        lost = {part: sorted(set(names) - set(now.get(part, ()))) for part, names in released.items()}
        assert {part: names for part, names in lost.items() if names and can_observe(part)} == {}, file
