"""Which version comes next, and which of two is the higher."""

import re
from collections.abc import Sequence

from chiaroscuro.errors import InputError


def rank(version: str) -> tuple[int, ...]:
    """The numbers of a version such as 1.2.0 or v3, to sort by. Any other name has none, and sorts first."""
    numbers = re.fullmatch(r"v?(\d+(?:\.\d+)*)", version)
    return tuple(map(int, numbers[1].split("."))) if numbers else ()


def highest(versions: Sequence[str]) -> str:
    """The version with the highest numbers. Among equals, and among names without numbers, it is the latest."""
    return max(reversed(versions), key=rank)


def next_version(taken: Sequence[str], wanted: str | None, patch: bool) -> str:
    if wanted and not re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", wanted):
        raise InputError(
            f"'{wanted}' cannot be a version. Use letters and digits with . _ or - between, such as 1.2.0."
        )
    if wanted:
        return wanted
    if not taken:
        return "1.0.0"
    version = highest(taken)
    while version in taken:
        version = _following(version, patch)
    return version


def _following(version: str, patch: bool) -> str:
    if parts := re.fullmatch(r"(v?\d+)\.(\d+)\.(\d+)", version):
        major, minor, patch_number = parts.groups()
        return f"{major}.{minor}.{int(patch_number) + 1}" if patch else f"{major}.{int(minor) + 1}.0"
    if not version[-1].isdigit() or (patch and "." not in version):
        return f"{version}.1"
    return re.sub(r"\d+$", lambda number: str(int(number[0]) + 1), version)
