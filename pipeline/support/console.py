"""Progress and notices. They go to standard error, so that standard output holds only results."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

# Markup is off because messages quote posts and models.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
LOG_EVERY_SECONDS = 15
# Also told of each notice, and of progress with the share that is done.
listener = ContextVar[Callable[[str, float | None], None] | None]("listener", default=None)


def printable(text: str) -> str:
    """Replace control characters, so that text from outside cannot steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def plural(count: int, noun: str, several: str = "") -> str:
    """Return a count with its noun, as in "2 scenes". `several` is the plural, where adding an s does not make it."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {several or noun + 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if amount >= 1 or amount == 0:
        return f"${amount:,.2f}"
    return f"${amount:.4f}"


def notify(message: str) -> None:
    console.print(printable(message))
    if tell := listener.get():
        tell(printable(message), None)


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    """Show a live bar in a terminal, or a line now and then in a log. Call the result with (done, details)."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        TaskProgressColumn(),
        TextColumn("{task.fields[details]}", markup=False),
        TimeRemainingColumn(compact=True),
        console=console,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=600,
        disable=not console.is_terminal,
    )
    task = bar.add_task(title, total=total, details="")
    started = time.monotonic()
    last_logged = started

    def update(done: float, details: str) -> None:
        nonlocal last_logged
        if console.is_terminal:
            bar.update(task, completed=done, details=details)
        now = time.monotonic()
        if now - last_logged <= LOG_EVERY_SECONDS:
            return
        last_logged = now
        line = f"{title}: {details}"
        if done and total:
            seconds_left = (now - started) * (total - done) / done
            line += f", about {seconds_left / 60:.0f} min left"
        if not console.is_terminal:
            console.print(printable(line))
        if tell := listener.get():
            tell(line, done / total if total else None)

    with bar:
        yield update
