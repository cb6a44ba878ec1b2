"""What a probe hands back."""

from collections.abc import Mapping
from typing import NamedTuple

from chiaroscuro.evaluation.report.sections import Section, p_value
from chiaroscuro.evaluation.significance import MIN_PAIRS, Effect


class Part(NamedTuple):
    """One analysis: its figures for scripts, which are None with too few items, and its section for people."""

    figures: object
    section: Section


class Probed(NamedTuple):
    finding: str
    parts: Mapping[str, Part]


def too_few(title: str, needed: str) -> Part:
    return Part(None, Section(title=title, text=f"Too few items: this needs {needed}."))


def tested(effect: Effect) -> str:
    return f"too few for a test, which needs {MIN_PAIRS}" if effect.p is None else p_value(effect.p)
