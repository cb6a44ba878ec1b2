"""Keep requests within the concurrency and rate limits, and back off when the endpoint throttles."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple


class Window:
    """Requests in flight. Like TCP's window, it shrinks by a factor and grows by steps."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.size = float(most)
        self.in_flight = 0
        self.shrunk_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait in line for a place in the window, and hold it."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            yield
        finally:
            if turn.done() and not turn.cancelled():
                self.in_flight -= 1
                self._admit()

    def shrink(self, sent_at: float) -> None:
        # Requests sent before the last cut say nothing about the window as it is now.
        if sent_at > self.shrunk_at:
            self.size = max(1.0, min(self.size, self.in_flight + 1) * 0.7)
            self.shrunk_at = time.monotonic()

    def fit(self, sent_at: float, answered_meanwhile: int) -> None:
        """Shrink after a time-out, to less than the server answered while that request waited."""
        # A server that answered fewer than were in flight has a queue, and will never take more.
        if sent_at > self.shrunk_at and answered_meanwhile < self.size:
            capacity = max(answered_meanwhile * 2 // 3, 1)
            if answered_meanwhile:
                self.most = capacity
            self.size = capacity
            self.shrunk_at = time.monotonic()
        self.shrink(sent_at)

    def grow(self) -> None:
        self.size = min(self.most, self.size + 1.5 / self.size)

    def _admit(self) -> None:
        while self._waiting and self.in_flight < int(self.size):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self.in_flight += 1
                turn.set_result(None)


class Pace:
    """Spreads a per-minute allowance evenly, so that no burst trips the endpoint's own limit."""

    def __init__(self, per_minute: float | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._free_at = 0.0

    def book(self, amount: float) -> float:
        """Take from the allowance, and return the seconds to wait before using it."""
        now = time.monotonic()
        start = max(now, self._free_at)
        self._free_at = start + amount * self._seconds_each
        return start - now


class Paces(NamedTuple):
    requests: Pace
    tokens: Pace
