"""What a probe hands back."""

from collections.abc import Mapping
from typing import NamedTuple

from chiaroscuro.evaluation.report.sections import Section


class Part(NamedTuple):
    """One analysis: its figures for scripts, which are None with too few items, and its section for people."""

    figures: object
    section: Section


class Probed(NamedTuple):
    finding: str
    parts: Mapping[str, Part]


def too_few(title: str, needed: str) -> Part:
    return Part(None, Section(title=title, text=f"Too few items: this needs {needed}."))
