"""Build contrastive emotion datasets. docs/python.md describes these names, which load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chiaroscuro.api import (
        Agent,
        InputError,
        Report,
        Scene,
        Stopped,
        Summary,
        Version,
        Violation,
        build,
        scenes,
        validate,
    )

__all__ = [
    "Agent",
    "InputError",
    "Report",
    "Scene",
    "Stopped",
    "Summary",
    "Version",
    "Violation",
    "build",
    "scenes",
    "validate",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'chiaroscuro' has no attribute '{name}'")
    return getattr(import_module("chiaroscuro.api"), name)
