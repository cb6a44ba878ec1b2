"""The log of runs. What a run does is counted in the transaction that does it, so a kill loses none of it."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.records import RunState
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record

KILLED = "It was killed, or this is a copy of the store from while it ran. What it had stored is kept."
ABOUT_A_VERSION = ("released ", "retracted ", "published ", "scored ")
# The writes that count as a run's doing, each with its name as an SQL expression, which is NULL to count nothing.
_DEEDS = {
    "INSERT ON posts": "iif(new.sample, NULL, iif(new.state = 'topic', 'topics added', 'posts added'))",
    "UPDATE OF body ON posts": (
        "iif((old.body = '') = (new.body = ''), NULL, iif(new.body = '', 'posts erased', 'posts added'))"
    ),
    "INSERT ON scenes": "'scenes added'",
    "INSERT ON revisions": "iif(new.reason IN ('built', 'imported'), NULL, 'edits')",
    "INSERT ON findings": "iif(new.codes = '', NULL, 'scenes flagged')",
    "INSERT ON drops": "iif(new.dropped, 'scenes dropped', 'scenes restored')",
    "INSERT ON items": "'review items added'",
    "INSERT ON answers": "'answers'",
    "INSERT ON voids": "iif(new.voided, 'annotators voided', 'annotators restored')",
    "INSERT ON releases": "'released ' || new.version",
    "INSERT ON retractions": "'retracted ' || new.version",
}
_ADD_DEED = (
    "INSERT INTO deeds SELECT {run}, what, {count} FROM (SELECT {what} AS what) WHERE what NOTNULL "
    "ON CONFLICT DO UPDATE SET count = count + excluded.count"
)
_ADD_CALL = (
    "UPDATE runs SET calls = calls + 1, tokens = tokens + new.prompt_tokens + new.completion_tokens, "
    "cost = cost + coalesce(new.cost, 0), unpriced_calls = unpriced_calls + (new.cost ISNULL) WHERE number = {run}"
)
# A file's name may hold a post's author. A message names a file by its path, or opens with its bare name.
_PATH = re.compile(r"(?<!\S)(?!https?://)(?P<folder>[^\s:]*/)(?P<name>[^:,/]*?\.\w+)(?=[:,.](?: |$))")
_OPENING_NAME = re.compile(r"^[^:,]+\.\w+(?=[:,] )")
_QUOTED_BYTES = re.compile(r"(?<=the bytes in ').*(?=' are not)")


class LoggedRun(Record):
    number: int
    command: str
    options: dict[str, object]
    started: str
    ended: str | None
    state: RunState
    exit_code: int | None
    stopped: str | None
    did: dict[str, int]
    calls: int
    tokens: int
    cost: float
    unpriced_calls: int
    flow_run: str | None


class _Recording:
    """A run enters the log when it first opens a project's store. It holds a lock for as long as it lives."""

    def __init__(self, command: str, options: Mapping[str, object]) -> None:
        self.command = command
        self.options = options
        self.started = _now()
        self.store: Store | None = None
        self.flow_run: str | None = None
        self.quotes: list[str] = []

    def attach(self, store: Store, folder: Path) -> None:
        if not self.store:
            self._enter_log(store, folder)
        statements = {event: _ADD_DEED.format(run=self.number, what=what, count=1) for event, what in _DEEDS.items()}
        statements["INSERT ON calls"] = _ADD_CALL.format(run=self.number)
        # A temporary trigger sees only its own connection's writes, so runs side by side stay apart.
        for index, (event, statement) in enumerate(statements.items()):
            store.execute(f"CREATE TEMP TRIGGER deed_{index} AFTER {event} BEGIN {statement}; END")

    def _enter_log(self, store: Store, folder: Path) -> None:
        with store.transaction():
            query = "INSERT INTO runs (command, options, started, flow_run) VALUES (?, ?, ?, ?) RETURNING number"
            self.number = store.value(query, self.command, json.dumps(self.options), self.started, self.flow_run)
            self._lock = _lock(folder, self.number)
            self._lock.acquire()
        self.store = store

    def end(self, exit_code: int, stopped: str | None) -> None:
        if not self.store:
            return
        # A full disk must not hide the error that it caused.
        with suppress(sqlite3.Error):
            query = "UPDATE runs SET ended = ?, exit_code = ?, stopped = ? WHERE number = ?"
            self.store.execute(query, (_now(), exit_code, stopped, self.number))
        self._lock.release()
        Path(self._lock.lock_file).unlink(missing_ok=True)


_current = ContextVar[_Recording | None]("recording", default=None)


@contextmanager
def recording(command: str, options: Mapping[str, object]) -> Iterator[None]:
    """Log what happens inside as one run, unless it is part of one already."""
    if _current.get():
        yield
        return
    run = _Recording(command, _loggable(options))
    earlier = _current.set(run)
    try:
        yield
    except BaseException as error:
        run.end(*_ending(error, command))
        raise
    else:
        run.end(0, None)
    finally:
        _current.reset(earlier)


def _loggable(options: Mapping[str, object]) -> dict[str, object]:
    """The numbers, the flags that are on, and the model's name. Any other text could be private."""
    flat = dict(options)
    for section in options.values():
        if isinstance(section, dict):
            flat |= {name: value for name, value in section.items() if name != "model"}

    kept = {}
    for name, value in flat.items():
        if value is False or name == "json":
            continue
        if isinstance(value, int | float) or (name == "model" and value):
            kept[name] = value
    return kept


def attach(store: Store, folder: Path) -> None:
    """Count what is written through this connection as the doing of the current run."""
    run = _current.get()
    if run and not store.is_read_only:
        run.attach(store, folder)


def note(deed: str | None, count: int = 1) -> None:
    """Log a deed that leaves no other trace in the store, such as publishing."""
    run = _current.get()
    if run and run.store:
        run.store.execute(_ADD_DEED.format(run=run.number, what="?", count=count), (deed,))


def note_quote(attempt_id: str, text: str) -> None:
    """Note that the run's last message quotes an attempt, so that a takedown can take the quote out of the log."""
    run = _current.get()
    if run and run.store:
        run.quotes.append(text)
        run.store.execute("INSERT INTO quotes VALUES (?, ?, ?)", (run.number, attempt_id, text))


def without_quotes(error: Exception) -> str:
    """An error's message less what it quotes of scenes and attempts, for a place that no takedown can reach."""
    run = _current.get()
    message = str(error)
    for quote in [*(run.quotes if run else ()), *getattr(error, "quotes", ())]:
        message = message.replace(quote, "")
    return message


def name_flow(name: str | None) -> None:
    """Log the name that Prefect gave the current run."""
    run = _current.get()
    if not run:
        return
    run.flow_run = name
    if run.store:
        run.store.execute("UPDATE runs SET flow_run = ? WHERE number = ?", (name, run.number))


def latest(store: Store, folder: Path, most: int | None) -> list[LoggedRun]:
    """The last `most` runs, or all of them, oldest first."""
    numbers = store.column("SELECT number FROM runs ORDER BY number DESC LIMIT ?", most or -1)
    return [_logged_run(store, folder, number) for number in reversed(numbers)]


def _logged_run(store: Store, folder: Path, number: int) -> LoggedRun:
    # The lock is tried before the row is read, or a run that ends in between would seem killed.
    is_alive = _is_alive(folder, number)
    row = store.execute("SELECT * FROM runs WHERE number = ?", (number,)).fetchone()
    state = _state_of(row, is_alive)
    fields = dict(row)
    fields["options"] = json.loads(row["options"])
    if state == RunState.KILLED:
        fields["stopped"] = KILLED
    did = store.counts("SELECT what, count FROM deeds WHERE run = ? ORDER BY rowid", number)
    return LoggedRun(**fields, state=state, did=did)


def _state_of(run: sqlite3.Row, is_alive: bool) -> RunState:
    match run["exit_code"]:
        case 0:
            return RunState.COMPLETED
        case 1:
            # A check that finds faults also exits with 1, and leaves no message.
            return RunState.CRASHED if run["stopped"] else RunState.COMPLETED
        case 2:
            return RunState.REFUSED
        case 3:
            return RunState.STOPPED
    return RunState.RUNNING if is_alive and not run["ended"] else RunState.KILLED


def _ending(error: BaseException, command: str) -> tuple[int, str | None]:
    """The exit code and the message to log for a run that ended with this error."""
    if isinstance(error, Stopped):
        return 3, str(error)
    if isinstance(error, InputError):
        # An unattended run's cause must be kept. Other commands' messages quote scenes, which a takedown must reach.
        if command in ("build", "expand", "ingest", "release", "publish"):
            return 2, _without_private_parts(without_quotes(error))
        return 2, "It refused some of its input."
    if not isinstance(error, Exception):
        notes = getattr(error, "__notes__", ["Interrupted."])
        return 3, notes[0]
    exit_code = getattr(error, "exit_code", None)
    if isinstance(exit_code, int):
        return exit_code, None
    if isinstance(error, OSError):
        return 2, f"Could not use a file ({error.strerror})."
    return 1, f"Crashed with {type(error).__name__}."


def _without_private_parts(message: str) -> str:
    """The message without the names of files, the settings' aside, and without the bytes that it quotes of one."""
    opening = _OPENING_NAME.match(message)
    if opening and not opening[0].endswith(".yaml") and os.path.lexists(opening[0]):
        message = "…" + message[opening.end() :]
    message = _PATH.sub(lambda path: path["name"] if path["name"].endswith(".yaml") else "…", message)
    return _QUOTED_BYTES.sub("…", message)


def _is_alive(folder: Path, number: int) -> bool:
    lock = _lock(folder, number)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(timeout=0):
            return False
    except (Timeout, OSError):
        return True


def _lock(folder: Path, number: int) -> FileLock:
    return FileLock(folder.absolute() / f".run-{number}.lock", thread_local=False)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
