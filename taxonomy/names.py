"""The pool of given names."""

from pathlib import Path
from typing import Literal

from pydantic import RootModel

from chiaroscuro.data import NAMES
from chiaroscuro.taxonomy.yaml_file import load_yaml

_Pool = RootModel[dict[str, dict[Literal["she", "he", "they"], list[str]]]]


def load_names(path: Path | None = None) -> dict[str, str]:
    """Each name with its pronoun."""
    origins = load_yaml(path or NAMES, _Pool).root.values()
    return {name: pronoun for origin in origins for pronoun, names in origin.items() for name in names}
