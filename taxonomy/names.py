"""The pool of given names."""

from pathlib import Path
from typing import Literal

from pydantic import RootModel

from chiaroscuro.data import NAMES
from chiaroscuro.taxonomy.yaml_file import load_yaml

# Names by their origin, and then by their pronoun.
_Pool = RootModel[dict[str, dict[Literal["she", "he", "they"], list[str]]]]


def load_names(path: Path | None = None) -> dict[str, str]:
    """Return each name with its pronoun."""
    pronouns: dict[str, str] = {}
    for origin in load_yaml(path or NAMES, _Pool).root.values():
        for pronoun, names in origin.items():
            for name in names:
                pronouns[name] = pronoun
    return pronouns
