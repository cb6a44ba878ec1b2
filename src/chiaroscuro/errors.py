"""The two ways in which a command fails on purpose. Each message gives the cause and the remedy."""


class InputError(Exception):
    """A file, flag or setting is wrong (exit code 2)."""

    # The parts of the message that quote a scene. They are for the terminal, and go into no log.
    quotes: tuple[str, ...] = ()


class Stopped(Exception):
    """A run could not go on. The work so far is kept (exit code 3)."""


def missing_extra(extra: str, feature: str) -> InputError:
    return InputError(
        f"{feature} needs the '{extra}' extra. In a clone of chiaroscuro, run: pip install \".[{extra}]\""
    )


def brief_cause(error: Exception) -> str:
    """Return a library's own words, cut to fit in one of our messages."""
    first_line, _, _ = str(error).strip().partition("\n")
    return first_line[:200]
