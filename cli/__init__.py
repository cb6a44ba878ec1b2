"""Typer commands, a small file each: parse, call, print. Heavy modules load inside the command that needs them."""
