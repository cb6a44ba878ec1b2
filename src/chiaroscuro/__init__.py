"""Build contrastive emotion datasets. docs/python.md describes these names, which load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chiaroscuro.api import (
        Agent,
        Ingested,
        InputError,
        Overview,
        Released,
        Report,
        Scene,
        Stopped,
        Summary,
        Version,
        Violation,
        build,
        ingest,
        make_release,
        scenes,
        status,
        validate,
    )
    from chiaroscuro.measuring import Audited, Evaluation, Scores, audit, evaluate, rows, score

__all__ = [
    "Agent",
    "Audited",
    "Evaluation",
    "Ingested",
    "InputError",
    "Overview",
    "Released",
    "Report",
    "Scene",
    "Scores",
    "Stopped",
    "Summary",
    "Version",
    "Violation",
    "audit",
    "build",
    "evaluate",
    "ingest",
    "make_release",
    "rows",
    "scenes",
    "score",
    "status",
    "validate",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'chiaroscuro' has no attribute '{name}'")
    api = import_module("chiaroscuro.api")
    return getattr(api if name in api.__all__ else import_module("chiaroscuro.measuring"), name)
