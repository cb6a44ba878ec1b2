"""A run's stop signal. Once it is set no call starts, and those in flight may finish and be stored."""

import asyncio
import threading
from contextlib import suppress
from contextvars import ContextVar
from typing import NoReturn

from chiaroscuro.errors import Stopped

CANCELLED = "Cancelled in Prefect. Run the same command to go on from here."
# Another thread sets this to end the run as gently as Ctrl-C does.
cancellation = ContextVar[threading.Event | None]("cancellation", default=None)


def is_cancelled() -> bool:
    event = cancellation.get()
    return event is not None and event.is_set()


def pause(seconds: float) -> None:
    """Sleep outside the event loop, and raise Stopped as soon as the run is cancelled."""
    event = cancellation.get() or threading.Event()
    if event.wait(seconds):
        raise Stopped(CANCELLED)


class Halt:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._event = asyncio.Event()

    def set(self, reason: str) -> None:
        if not self.reason:
            self.reason = reason
        self._event.set()

    def stop(self, reason: str) -> NoReturn:
        self.set(reason)
        raise Stopped(self.reason)

    def check(self) -> None:
        if self.reason:
            raise Stopped(self.reason)

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._event.wait(), seconds)
        self.check()
