"""The `chiaroscuro` command."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from itertools import takewhile
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from chiaroscuro.cli import (
    audit,
    backup,
    build,
    drop,
    edit,
    eval_,
    expand,
    export,
    find,
    import_,
    ingest,
    init,
    log,
    pilot,
    preview,
    publish,
    release,
    retract,
    score,
    show,
    status,
    train,
    validate,
)
from chiaroscuro.cli.options import Command, with_model_options
from chiaroscuro.cli.probe import app as probe
from chiaroscuro.cli.review import app as review
from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.store.database import store_errors
from chiaroscuro.pipeline.support.console import notify

EXIT_BAD_INPUT = 2
EXIT_STOPPED = 3
# Typer exits with this on Ctrl-C.
_EXIT_INTERRUPTED = 130


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _hide_types_of_flags(self)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        command: Any = self
        words = list(args)
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        _refuse_repeated_options(command, iter(words))
        return super().parse_args(ctx, args)


def _refuse_repeated_options(command: Any, words: Iterator[str]) -> None:
    """Typer would keep the last of two values, and say nothing."""
    options = {name: option for option in command.params for name in (*option.opts, *option.secondary_opts)}
    first_values: dict[str, object] = {}
    for word in takewhile(lambda word: word != "--", words):
        name, equals, value = word.partition("=")
        if not name.startswith("-") or name not in options:
            continue
        option = options[name]
        if option.is_flag:
            value = str(name in option.opts)
        elif not equals:
            value = next(words, "")
        if not option.multiple and first_values.setdefault(option.name, value) != value:
            spellings = " or ".join([*option.opts[:1], *option.secondary_opts])
            raise InputError(f"{spellings} is given twice, with different values. Give it once.")


def _hide_types_of_flags(command: Any) -> None:
    """Keep Typer's help from showing <bool> after each flag, as if it took a value."""
    for option in command.get_params(command.context_class(command)):
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_types_of_flags(subcommand)


app = typer.Typer(cls=_Root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_COMMANDS_BY_PANEL: dict[str, tuple[Command, ...]] = {
    "Make scenes": (
        init.init,
        ingest.ingest,
        preview.preview,
        pilot.pilot,
        build.build,
        status.status,
        show.show,
        export.export,
    ),
    "Check and correct": (validate.validate, audit.audit, find.find, edit.edit, edit.repair, drop.drop, drop.restore),
    "Review and release": (
        import_.import_,
        release.release,
        publish.publish,
        retract.retract,
    ),
    "Keep it running": (expand.expand, expand.schedule, log.log, backup.backup),
    "Measure models": (eval_.eval_, score.score, train.train),
}
for panel, commands in _COMMANDS_BY_PANEL.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(with_model_options(command))


app.add_typer(review, name="review", rich_help_panel="Review and release")
app.add_typer(probe, name="probe", rich_help_panel="Measure models")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("chiaroscuro"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Build contrastive emotion datasets: one event, two people, opposite feelings, neither named."""


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a table's rule must not end the command in a terminal that is not UTF-8.
        sys.stdout.reconfigure(errors="replace")
    try:
        with store_errors():
            app()
    except SystemExit as exit:
        if exit.code == _EXIT_INTERRUPTED:
            _fail("Stopped: Interrupted. The work so far is kept; run the same command to go on.", EXIT_STOPPED)
        raise
    except InputError as error:
        _fail(f"Error: {error}", EXIT_BAD_INPUT)
    except Stopped as error:
        _fail(f"Stopped: {error}", EXIT_STOPPED)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _fail("Stopped: the disk is full. Free some space, then run the same command.", EXIT_STOPPED)
        _fail(
            f"Error: {error.filename or 'A file'}: {error.strerror or error}. Check the path and its permissions.",
            EXIT_BAD_INPUT,
        )


def _fail(message: str, code: int) -> NoReturn:
    notify(message)
    sys.exit(code)
