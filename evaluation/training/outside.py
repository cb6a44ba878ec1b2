"""Read other people's labelled sets, as the config describes them."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import SPEAKER, Person, first_of
from chiaroscuro.pipeline.config.sections import OutsideSet
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Parsed, as_text, column_name
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.sources.origins import hub_dataset
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

_KNOWN_SETS = Path(__file__).with_name("outside_sets.yaml")


class Outside(NamedTuple):
    people: list[Person]
    left_out: dict[str, int]


def read_outside(name: str, given: OutsideSet, project: Project) -> Outside:
    """The items that have exactly one of the taxonomy's emotions among their labels."""
    known = load_yaml(_KNOWN_SETS, RootModel[dict[str, OutsideSet]]).root.get(name, OutsideSet())
    layout, taxonomy = known.model_copy(update=given.model_dump(exclude_unset=True)), project.taxonomy
    mapping = {emotion: emotion for emotion in taxonomy.emotions} | (
        taxonomy.goemotions if layout.related_labels else {}
    )
    for label, emotion in layout.mapping.items():
        if emotion not in taxonomy.emotions:
            hint = suggestion(emotion, list(taxonomy.emotions))
            raise InputError(f"train.outside.{name} maps '{label}' to '{emotion}', which the taxonomy lacks. {hint}")
        mapping[column_name(label)] = emotion
    names = {str(number): column_name(label) for number, label in enumerate(layout.label_names)}
    text_columns, label_columns = ([*map(column_name, columns)] for columns in (layout.text, layout.label))
    people, left_out = list[Person](), Counter[str]()
    for item in _items(name, layout, project):
        if isinstance(item, Broken):
            left_out["broken"] += 1
            continue
        for key, columns in (("text", text_columns), ("label", label_columns)):
            if item.fields.keys().isdisjoint(columns) and not people:
                raise InputError(
                    f"{item.place}: no column '{columns[0]}' (found: {', '.join(list(item.fields)[:12])}). "
                    f"Name the right one as train.outside.{name}.{key} in chiaroscuro.yaml."
                )
        labels = (column_name(part) for part in re.split(r"[,;&|]", first_of(item, label_columns) or ""))
        emotions = {mapping[named] for label in labels if (named := names.get(label, label)) in mapping}
        if any(as_text(item.fields.get(column_name(key))) != value for key, value in layout.where.items()):
            left_out["filtered"] += 1
        elif not (text := first_of(item, text_columns)):
            left_out["empty"] += 1
        elif len(emotions) != 1:
            left_out["several_emotions" if emotions else "other_label"] += 1
        else:
            people.append(Person(text, first_of(item, [column_name(layout.role or "")]) or SPEAKER, emotions.pop()))
    if not people:
        raise InputError(
            f"{layout.source}: no item has exactly one of the taxonomy's emotions. "
            f"Set `label_names` or `mapping` under train.outside.{name} in chiaroscuro.yaml."
        )
    return Outside(people, dict(left_out))


def _items(name: str, layout: OutsideSet, project: Project) -> Iterator[Parsed]:
    if not layout.source:
        raise InputError(f"train.outside.{name} has no source. Give a file, or hf:NAME:SPLIT.")
    if layout.source.startswith("hf:"):
        return hub_dataset(layout.source)
    headers = {column_name(column) for column in (*layout.text, *layout.label) if not column.isdigit()}
    return reading.read(project.folder / Path(layout.source).expanduser(), headers)
