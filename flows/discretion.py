"""Prefect stores every error's message, where no takedown can reach it. So it is not told what an error quotes."""

from collections.abc import Iterator
from contextlib import contextmanager

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.store.runs import without_quotes

_FULL_MESSAGE = "full_message"


@contextmanager
def quotes_held_back() -> Iterator[None]:
    """Take the quotes out of an error that is on its way to Prefect."""
    try:
        yield
    except (InputError, Stopped) as error:
        discreet = without_quotes(error)
        if discreet != str(error):
            setattr(error, _FULL_MESSAGE, str(error))
            error.args = (discreet,)
            # Prefect would print what caused it, too.
            error.__cause__ = None
            error.__suppress_context__ = True
        raise


@contextmanager
def quotes_given_back() -> Iterator[None]:
    """Put them in again once the error has passed Prefect, and is on its way to the user."""
    try:
        yield
    except (InputError, Stopped) as error:
        if hasattr(error, _FULL_MESSAGE):
            error.args = (getattr(error, _FULL_MESSAGE),)
        raise
