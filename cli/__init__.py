"""Typer commands, a small file each: parse, call, print. Heavy modules load inside the command that needs them."""

import atexit
import gc

# Imports and replies make millions of objects that are no garbage. At the default, a tenth of a build goes into
# searching them for some.
gc.set_threshold(50_000, 20, 100)
atexit.register(gc.freeze)
