"""How a recipe's steps are carried out. This is the direct way; Prefect's is in `deployments`."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Steps:
    def run(self, name: str, step: Callable[[], T]) -> T:
        return step()

    def report(self, key: str, markdown: Callable[[], str]) -> None:
        """Leave an artifact. A direct run has nowhere to leave it."""
