"""Build contrastive emotion datasets. docs/python.md describes these names, which load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chiaroscuro.api import (
        Agent,
        Audited,
        Evaluation,
        Ingested,
        InputError,
        Overview,
        Released,
        Report,
        Scene,
        Scores,
        Stopped,
        Summary,
        Version,
        Violation,
        audit,
        build,
        evaluate,
        ingest,
        make_release,
        rows,
        scenes,
        score,
        status,
        validate,
    )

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
    return getattr(import_module("chiaroscuro.api"), name)
