"""A run's stop signal. Once it is set no call starts, and those in flight may finish and be stored."""

import asyncio
from contextlib import suppress
from typing import NoReturn

from chiaroscuro.errors import Stopped


class Halt:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._event = asyncio.Event()

    def set(self, reason: str) -> None:
        self.reason = self.reason or reason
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
