"""Tell the user's command or webhook what an expansion came to. A hook that fails never fails the run."""

import json
import os
import shlex
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify

TIMEOUT_SECONDS = 60


def tell(project: Project, event: str, text: str, **details: object) -> None:
    settings, folder = project.config.expand.notify, project.folder.resolve()
    if event not in settings.events:
        return
    # Chat services show `text`, and would read < > & in a provider's words as markup.
    shown = f"{folder.name}: {text}".translate(str.maketrans("<>&", "‹›+"))
    message = json.dumps({"event": event, "project": str(folder), "text": shown, **details}, default=str).encode()
    if command := settings.command:
        with _failing_quietly("command"):
            words, env = (
                shlex.split(command) if isinstance(command, str) else command,
                os.environ | {"CHIAROSCURO_EVENT": event},
            )
            done = subprocess.run(
                words, input=message, cwd=folder, env=env, capture_output=True, timeout=TIMEOUT_SECONDS
            )
            sys.stderr.write((done.stdout + done.stderr).decode(errors="backslashreplace"))
            done.check_returncode()
    if settings.webhook:
        with _failing_quietly("webhook"):
            if not (url := os.path.expandvars(settings.webhook)).startswith(("http://", "https://")):
                return notify("expand.notify.webhook is no http or https address. If it names a variable, set that.")
            request = urllib.request.Request(url, message, {"Content-Type": "application/json"})
            urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS).close()


@contextmanager
def telling_of_stops(project: Project) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, InputError | Stopped) else f"It failed with {type(error).__name__}."
        tell(project, "stopped", f"The run stopped short. {cause}")
        raise


@contextmanager
def _failing_quietly(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The error's own words may hold the address, which is a secret.
        code = getattr(error, "returncode", None) or getattr(error, "code", None)
        notify(f"expand.notify.{kind} failed ({type(error).__name__}{f' {code}' if code else ''}). Check it.")
