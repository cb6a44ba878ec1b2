"""An HTTP client for each call in flight.

One shared client would look through all of its connections twice for every call, which is a tenth of a build's CPU
time at 64 calls at once.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx2


class Connections:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._tls = httpx2.create_ssl_context()
        self._all: list[httpx2.AsyncClient] = []
        self._idle: list[httpx2.AsyncClient] = []

    def _open(self) -> httpx2.AsyncClient:
        client = httpx2.AsyncClient(timeout=self._timeout, verify=self._tls, follow_redirects=True)
        self._all.append(client)
        return client

    @contextmanager
    def borrowed(self) -> Iterator[httpx2.AsyncClient]:
        client = self._idle.pop() if self._idle else self._open()
        try:
            yield client
        finally:
            self._idle.append(client)

    async def close(self) -> None:
        for client in self._all:
            await client.aclose()
