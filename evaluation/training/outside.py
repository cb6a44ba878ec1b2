"""Read other people's labelled sets, as the config describes them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import SPEAKER, Person, first_of
from chiaroscuro.pipeline.config.sections import OutsideSet
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, Parsed, as_text, column_name
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.sources.origins import hub_dataset
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

_KNOWN_SETS = Path(__file__).with_name("outside_sets.yaml")


class Outside(NamedTuple):
    people: list[Person]
    left_out: dict[str, int]


def read_outside(name: str, given: OutsideSet, project: Project) -> Outside:
    """Read the items that have exactly one of the taxonomy's emotions among their labels, and count the rest."""
    known = load_yaml(_KNOWN_SETS, RootModel[dict[str, OutsideSet]]).root.get(name, OutsideSet())
    layout = known.model_copy(update=given.model_dump(exclude_unset=True))
    emotion_of = _emotions_by_label(name, layout, project.taxonomy)
    text_columns = [column_name(column) for column in layout.text]
    label_columns = [column_name(column) for column in layout.label]
    role_column = column_name(layout.role or "")
    people: list[Person] = []
    left_out = Counter[str]()
    for item in _items(name, layout, project):
        if isinstance(item, Broken):
            left_out["broken"] += 1
            continue
        if not people:
            _require_a_column(item, text_columns, f"train.outside.{name}.text")
            _require_a_column(item, label_columns, f"train.outside.{name}.label")
        text = first_of(item, text_columns)
        emotions = _emotions_in(first_of(item, label_columns) or "", emotion_of)
        if not _passes_filter(item, layout):
            left_out["filtered"] += 1
        elif not text:
            left_out["empty"] += 1
        elif not emotions:
            left_out["other_label"] += 1
        elif len(emotions) > 1:
            left_out["several_emotions"] += 1
        else:
            people.append(Person(text, first_of(item, [role_column]) or SPEAKER, emotions.pop()))
    if not people:
        raise InputError(
            f"{layout.source}: no item has exactly one of the taxonomy's emotions. "
            f"Set `label_names` or `mapping` under train.outside.{name} in chiaroscuro.yaml."
        )
    return Outside(people, dict(left_out))


def _emotions_by_label(name: str, layout: OutsideSet, taxonomy: Taxonomy) -> dict[str, str | None]:
    """Map the labels that a set may give, as names or as numbers, to the taxonomy's emotions."""
    by_name = {emotion: emotion for emotion in taxonomy.emotions}
    if layout.related_labels:
        by_name |= taxonomy.goemotions
    for label, emotion in layout.mapping.items():
        if emotion not in taxonomy.emotions:
            hint = suggestion(emotion, list(taxonomy.emotions))
            raise InputError(f"train.outside.{name} maps '{label}' to '{emotion}', which the taxonomy lacks. {hint}")
        by_name[column_name(label)] = emotion
    by_number = {str(number): by_name.get(column_name(label)) for number, label in enumerate(layout.label_names)}
    return {**by_name, **by_number}


def _emotions_in(cell: str, emotion_of: Mapping[str, str | None]) -> set[str]:
    emotions = (emotion_of.get(column_name(label)) for label in re.split(r"[,;&|]", cell))
    return {emotion for emotion in emotions if emotion}


def _require_a_column(item: Entry, columns: list[str], setting: str) -> None:
    if item.fields.keys().isdisjoint(columns):
        raise InputError(
            f"{item.place}: no column '{columns[0]}' (found: {', '.join(list(item.fields)[:12])}). "
            f"Name the right one as {setting} in chiaroscuro.yaml."
        )


def _passes_filter(item: Entry, layout: OutsideSet) -> bool:
    return all(as_text(item.fields.get(column_name(column))) == value for column, value in layout.where.items())


def _items(name: str, layout: OutsideSet, project: Project) -> Iterator[Parsed]:
    if not layout.source:
        raise InputError(f"train.outside.{name} has no source. Give a file, or hf:NAME:SPLIT.")
    if layout.source.startswith("hf:"):
        return hub_dataset(layout.source)
    headers = {column_name(column) for column in (*layout.text, *layout.label) if not column.isdigit()}
    return reading.read(project.folder / Path(layout.source).expanduser(), headers)
