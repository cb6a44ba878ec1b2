"""Load a YAML file into a checked record, or say where it is wrong."""

from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from rapidfuzz import fuzz, process

from chiaroscuro.decoding import decoding, encoding_of
from chiaroscuro.errors import InputError

T = TypeVar("T", bound=BaseModel)
MAX_BYTES = 2_000_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
_TEXT = "tag:yaml.org,2002:str"
_NULL = "tag:yaml.org,2002:null"
# Pydantic's names for the faults. A list of texts may be written as one text.
_WANTS_TEXT = ("string_type", "path_type", "tuple_type")
# The loader in C is far quicker, but not every build of PyYAML has it.
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def suggestion(word: str, choices: list[str]) -> str:
    """Return a sentence that names the choice most like a wrong word, or all the choices if none is like it."""
    best = process.extractOne(word.lower(), choices, scorer=fuzz.ratio, score_cutoff=70)
    return f"Did you mean '{best[0]}'?" if best else f"Use one of: {', '.join(choices)}."


def load_yaml(path: Path, model: type[T]) -> T:
    text = _read(path)
    try:
        _check_size(path, text)
        root = yaml.compose(text, _Loader)
        _refuse_repeated_keys(path, root)
        content = _Loader("").construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        remedy = "Indent with spaces, not tabs." if "\t" in text else "Check the indentation, colons and quotes."
        raise InputError(f"{path}, line {line + 1}: not valid YAML ({error.problem}). {remedy}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML ({str(error).splitlines()[0]}). Correct it and retry.") from None
    try:
        return _validated(root, content, model)
    except ValidationError as error:
        line, _ = _place_of(root, error.errors()[0]["loc"])
        raise InputError(f"{path}, line {line}: {explain(error, model)}") from None


def _validated(root: yaml.Node | None, content: Any, model: type[T]) -> T:
    """What is meant as text stays as it was typed, although YAML reads 0123 as a number and `no` as false."""
    try:
        return model.model_validate({} if content is None else content)
    except ValidationError as error:
        wanting_text = [problem["loc"] for problem in error.errors() if problem["type"] in _WANTS_TEXT]
        nodes = [_place_of(root, location)[1] for location in wanting_text]
        misread = [node for node in nodes if isinstance(node, yaml.ScalarNode) and node.tag not in (_TEXT, _NULL)]
        if not misread:
            raise
    for node in misread:
        node.tag = _TEXT
    return model.model_validate(_Loader("").construct_document(root))


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Return the first fault that Pydantic found, as a sentence for the user."""
    problem = error.errors()[0]
    location = problem["loc"]
    key = ".".join(str(part) for part in location)
    if problem["type"] == "extra_forbidden":
        return f"unknown key '{key}'. {suggestion(str(location[-1]), _keys_at(model, location[:-1]))}"
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add it."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "model_type":
        message = "expected lines of the form `key: value`"
    return f"'{key}': {message[0].lower()}{message[1:]}." if key else f"{message}."


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes. Is it the right file?")
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    with decoding(str(path)):
        return raw.decode(encoding_of(raw, str(path)))


def _check_size(path: Path, text: str) -> None:
    """Refuse deep nesting, and aliases that expand without bound, before anything is built."""
    values = 0
    size_by_anchor: dict[str | None, int] = {}
    # Each list or mapping that has not ended, with its anchor and the count of values before it.
    open_nodes: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            size_by_anchor[anchor] = values - before
        values += size_by_anchor.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_DEPTH or values > MAX_VALUES:
            raise InputError(f"{path}: over the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values. Simplify it.")


def _refuse_repeated_keys(path: Path, root: yaml.Node | None) -> None:
    pending = [root]
    visited = set()
    while pending:
        node = pending.pop()
        if id(node) in visited:
            continue
        visited.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen:
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: '{key.value}' is set twice. Keep one.")
                seen.add(str(key.value))
                pending.append(value)


def _place_of(node: yaml.Node | None, location: tuple[int | str, ...]) -> tuple[int, yaml.Node | None]:
    """Return the line, counted from 1, and the node of the deepest part of a location that the file has."""
    line = 0
    for part in location:
        if isinstance(node, yaml.MappingNode):
            entries = [(key, value) for key, value in node.value if key.value == str(part)]
            if not entries:
                break
            key, node = entries[0]
            line = key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            item = node.value[part]
            line = item.start_mark.line
            node = item
    return line + 1, node


def _keys_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """Return the keys that the section at this location may have."""
    for part in location:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: object) -> type[BaseModel] | None:
    """Return the record that a field holds, alone, optionally or in a collection."""
    for option in (annotation, *get_args(annotation)):
        if isinstance(option, type) and issubclass(option, BaseModel):
            return option
    return None
