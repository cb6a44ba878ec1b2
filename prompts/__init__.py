"""Prompt files and their loader."""

from pathlib import Path

# The packaged prompts of earlier store formats, with which the attempts of that time end.
FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_2 = Path(__file__).with_name("format_2")
