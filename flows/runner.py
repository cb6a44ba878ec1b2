"""How a recipe's steps are carried out. This is the direct way; Prefect's is in `tasks`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from chiaroscuro.errors import Stopped, missing_extra
from chiaroscuro.pipeline.generation.on_cluster import Cluster
from chiaroscuro.pipeline.generation.shard import write_shard

CONNECT_SECONDS = 10
P = ParamSpec("P")
T = TypeVar("T")


class Runner:
    def run(self, step: Callable[P, T], *inputs: P.args, **named: P.kwargs) -> T:
        return step(*inputs, **named)

    @contextmanager
    def cluster(self, address: str | None) -> Iterator[Cluster | None]:
        if address is None:
            yield None
            return
        try:
            client_class, shard_task = self.dask_parts()
            client = client_class(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ImportError:
            raise missing_extra("dask", "Building on Dask") from None
        except (OSError, ValueError):
            raise Stopped(f"No Dask scheduler answers at {address}. Check the address, and that it runs.") from None
        with client:
            yield Cluster(client, shard_task)

    def dask_parts(self) -> tuple[Any, Any]:
        """Return the class of the Dask client, and the function that it runs for each shard."""
        from distributed import Client

        return Client, write_shard

    def report(self, key: str, markdown: Callable[[], str]) -> None:
        """Leave an artifact. A direct run has nowhere to leave it."""

    def say(self, message: str) -> None:
        """Add a line to the flow's logs. A direct run has none."""
