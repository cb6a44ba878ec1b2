"""Load prompt files, and check them before any call is paid for."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

Message = dict[str, str]
FOLDER = Path(__file__).parent
_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_Parts = RootModel[dict[str, str]]


class Variables(NamedTuple):
    required: frozenset[str]
    optional: frozenset[str]


def variables(required: str = "", optional: str = "") -> Variables:
    """Return the variables that a template must and may use, from names with spaces between them."""
    return Variables(frozenset(required.split()), frozenset(optional.split()))


class Prompt:
    """A YAML file of named templates. Values are inserted as text and never read as templates themselves."""

    def __init__(self, name: str, *folders: Path | None, **parts: Variables) -> None:
        """The file comes from the first of the folders that has it, or else from the package."""
        self.path = _find(name, [folder for folder in folders if folder])
        self.sources = load_yaml(self.path, _Parts).root
        for part in self.sources:
            if part not in parts:
                raise InputError(f"{self.path}: unknown part '{part}'. {suggestion(part, list(parts))}")
        for part, expected in parts.items():
            self._check(part, self.sources.get(part), expected)
        self.hash = hashlib.sha256(repr(sorted(self.sources.items())).encode()).hexdigest()[:16]
        self._templates = {part: _JINJA.from_string(source) for part, source in self.sources.items()}

    def render(self, part: str, /, **values: object) -> str:
        try:
            return self._templates[part].render(values).strip()
        except (TemplateError, TypeError, ArithmeticError) as error:
            raise InputError(f"{self.path}, part '{part}': {error}. Correct the template.") from None

    def _check(self, part: str, source: str | None, expected: Variables) -> None:
        if source is None:
            raise InputError(f"{self.path}: the part '{part}' is missing. Copy it from {FOLDER / self.path.name}.")
        try:
            used = meta.find_undeclared_variables(_JINJA.parse(source))
        except TemplateError as error:
            raise InputError(f"{self.path}, part '{part}': {error}. Correct the template.") from None
        known = sorted(expected.required | expected.optional)
        if unknown := used - set(known):
            name = min(unknown)
            remedy = suggestion(name, known) if known else "This part takes none."
            raise InputError(f"{self.path}, part '{part}': unknown variable '{name}'. {remedy}")
        if unused := expected.required - used:
            name = min(unused)
            raise InputError(f"{self.path}, part '{part}': the variable '{name}' is never used. Add {{{{ {name} }}}}.")


def _find(name: str, folders: list[Path]) -> Path:
    for folder in folders:
        _check_folder(folder)
    paths = [folder / f"{name}.yaml" for folder in (*folders, FOLDER)]
    return next(path for path in paths if path.exists())


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of prompts. Correct files.prompts in chiaroscuro.yaml.")
    known = sorted(path.name for path in FOLDER.glob("*.yaml"))
    for path in folder.glob("*.y*ml"):
        if path.name not in known:
            raise InputError(f"{path}: no prompt has this name. {suggestion(path.name, known)}")


def quoted(text: str) -> str:
    """Return outside text as a JSON string, so that it cannot close its own quotes or start a line of the prompt."""
    return json.dumps(text, ensure_ascii=False)


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}
