"""Tell the user's command or webhook what an expansion came to. A hook that fails never fails the run."""

import json
import logging
import os
import shlex
import subprocess
import sys
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store.runs import without_quotes
from chiaroscuro.pipeline.support.console import notify

TIMEOUT_SECONDS = 60


def tell(project: Project, event: str, text: str, **details: object) -> None:
    """Send an event as JSON to the command and the webhook, if the settings ask for that event."""
    settings = project.config.expand.notify
    folder = project.folder.resolve()
    if event not in settings.events:
        return
    # Chat services show `text`, and would read < > & @ in a provider's words as markup or a mention.
    shown = f"{folder.name}: {text}".translate(str.maketrans("<>&@", "‹›+＠"))
    message = json.dumps({"event": event, "project": str(folder), "text": shown, **details}, default=str).encode()
    if settings.command:
        with _failing_quietly("command"):
            _run_command(settings.command, event, message, folder)
    if settings.webhook:
        with _failing_quietly("webhook"):
            _post(settings.webhook, shown, message)


def _run_command(command: str | Sequence[str], event: str, message: bytes, folder: Path) -> None:
    words = shlex.split(command) if isinstance(command, str) else command
    env = os.environ | {"CHIAROSCURO_EVENT": event}
    process = subprocess.run(words, input=message, cwd=folder, env=env, capture_output=True, timeout=TIMEOUT_SECONDS)
    sys.stderr.write((process.stdout + process.stderr).decode(errors="backslashreplace"))
    process.check_returncode()


def _post(webhook: str, text: str, message: bytes) -> None:
    """A service that Apprise knows gets the text in its own shape. Any other address gets our JSON."""
    from apprise import Apprise

    # Its log would hold the address, which is a secret.
    logging.getLogger("apprise").disabled = True
    url = os.path.expandvars(webhook)
    services = Apprise()
    if services.add(url):
        if not services.notify(text):
            notify("expand.notify.webhook failed: the service did not take the message. Check the address.")
    elif url.startswith(("http://", "https://")):
        request = urllib.request.Request(url, message, {"Content-Type": "application/json"})
        urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS).close()
    else:
        notify("expand.notify.webhook is no address that can be told. If it names a variable, set that.")


@contextmanager
def telling_of_stops(project: Project) -> Iterator[None]:
    """Send the `stopped` event if the block raises."""
    try:
        yield
    except Exception as error:
        cause = (
            without_quotes(error)
            if isinstance(error, InputError | Stopped)
            else f"It failed with {type(error).__name__}."
        )
        tell(project, "stopped", f"The run stopped short. {cause}")
        raise


@contextmanager
def _failing_quietly(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The error's own words may hold the address, which is a secret.
        code = getattr(error, "returncode", None) or getattr(error, "code", None)
        cause = type(error).__name__
        if code:
            cause += f" {code}"
        notify(f"expand.notify.{kind} failed ({cause}). Check it.")
