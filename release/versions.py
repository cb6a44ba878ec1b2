"""Which version comes next, and which of two is the higher."""

import re
from collections.abc import Sequence

from chiaroscuro.errors import InputError


def rank(version: str) -> tuple[int, ...]:
    """Of a version such as 1.2.0 or v3. Any other name has no rank."""
    numbers = re.fullmatch(r"v?(\d+(?:\.\d+)*)", version)
    return tuple(map(int, numbers[1].split("."))) if numbers else ()


def highest(versions: Sequence[str]) -> str:
    """Or the latest, if none has a rank."""
    return max(reversed(versions), key=rank)


def next_version(taken: Sequence[str], wanted: str | None, patch: bool) -> str:
    if wanted and not re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", wanted):
        raise InputError(
            f"'{wanted}' cannot be a version. Use letters and digits with . _ or - between, such as 1.2.0."
        )
    if wanted or not taken:
        return wanted or "1.0.0"
    version = highest(taken)
    while version in taken:
        if parts := re.fullmatch(r"(v?\d+)\.(\d+)\.(\d+)", version):
            version = f"{parts[1]}.{parts[2]}.{int(parts[3]) + 1}" if patch else f"{parts[1]}.{int(parts[2]) + 1}.0"
        elif version[-1].isdigit() and not (patch and "." not in version):
            version = re.sub(r"\d+$", lambda n: str(int(n[0]) + 1), version)
        else:
            version = f"{version}.1"
    return version
