"""One person in one text: what training and the probes work on."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import distinct, labels_of, unhidden
from chiaroscuro.pipeline.files.entries import Entry, as_text, column_name
from chiaroscuro.pipeline.files.flat import SPLITS, entries_and_rows
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Agent, Row

ID_COLUMNS = ("id", "text_id")
LABEL_COLUMNS = ("emotion", "emotion_label", "label")
_TEXT_COLUMNS = ("sentence", "text", "generated_text", "scenario", "narrative", "event")
_ROLE_COLUMNS = ("role", "subject")
SPEAKER = "the speaker"


class Person(NamedTuple):
    text: str
    role: str | None
    emotion: str
    # The row's id, with /a or /b after it if the row has two people.
    id: str = ""
    row_id: str = ""
    scene_id: str = ""
    split: str | None = None


def first_of(entry: Entry, columns: Iterable[str]) -> str | None:
    """Return the text of the first of these columns that is filled in."""
    for column in columns:
        if text := as_text(entry.fields.get(column)):
            return text
    return None


def labels_in(cell: str) -> tuple[str, ...]:
    """Return the emotions that a cell names. The first is the main one."""
    names = [column_name(part) for part in re.findall(r"[^,;|\[\]'\"]+", cell)]
    return tuple(name for name in names if name) or (cell,)


def read_texts(path: Path, text_column: str | None = None) -> list[Row]:
    """Read scenes, or texts about one person. Such a text becomes a row with only person A."""
    columns = (column_name(text_column),) if text_column else _TEXT_COLUMNS
    located = []
    for entry, row in entries_and_rows(path, columns):
        is_scene = row.version.labels or row.hidden
        located.append((entry.place, row if is_scene else _about_one(entry, row)))
    return only_opposite(distinct(unhidden(path, located, key=None, split=None)))


def only_opposite(rows: Sequence[Row]) -> list[Row]:
    """Training and the probes work within a valence, so they take a mixed set's opposite scenes, less options."""
    kept = [row for row in rows if row.is_opposite or not row.version.labels]
    if len(kept) == len(rows):
        return kept
    if not kept:
        raise InputError("This works on opposite scenes, and there is none here. Name a set that has some.")
    notify(
        f"This works on opposite scenes, so it leaves out {plural(len(rows) - len(kept), 'row')} of other contrasts."
    )
    return [row.model_copy(update={"options": ()}) for row in kept]


def _about_one(entry: Entry, row: Row) -> Row:
    label = first_of(entry, LABEL_COLUMNS)
    if not label:
        raise InputError(
            f"{entry.place}: no label. A scene needs human_gold_a and _b or generation_emotion_a and _b, "
            "and a text about one person needs a column named 'emotion'."
        )
    agent = Agent(role=first_of(entry, _ROLE_COLUMNS) or SPEAKER, gold=labels_in(label)[0])
    return row.model_copy(
        update={
            "id": first_of(entry, ID_COLUMNS) or row.id,
            # Copies of a text count as one scene, so that they never sit on both sides of a split.
            "scene_id": digest(row.version.sentence.casefold()),
            "version": row.version.model_copy(update={"agents": (agent, Agent())}),
        }
    )


def roles_of(row: Row) -> list[str]:
    roles = row.version.roles
    if len(roles) < len(labels_of(row)):
        raise InputError(f"{row.id}: a role is missing. Fill in agent_a_role and agent_b_role.")
    return roles


def people_in(rows: Iterable[Row]) -> list[Person]:
    people = []
    for row in rows:
        labels = labels_of(row)
        for side, role, label in zip("ab", roles_of(row), labels, strict=False):
            id = f"{row.id}/{side}" if len(labels) > 1 else row.id
            people.append(Person(row.version.sentence, role, label, id, row.id, row.scene_id, row.split))
    return people


def has_all_splits(people: Sequence[Person]) -> bool:
    return {person.split for person in people} == set(SPLITS)


def by_split(people: Sequence[Person], held_out: float, seed: int) -> list[list[Person]]:
    """Part people into train, validation and test: by their rows' splits if all three occur, or else by scene."""
    parts: dict[str | None, list[Person]] = {split: [] for split in SPLITS}
    if has_all_splits(people):
        for person in people:
            parts[person.split].append(person)
    else:
        split_of = _drawn_splits({person.scene_id for person in people}, held_out, seed)
        for person in people:
            parts[split_of[person.scene_id]].append(person)
    return list(parts.values())


def _drawn_splits(scene_ids: Iterable[str], held_out: float, seed: int) -> dict[str, str]:
    """Give each scene a split. Test and validation each get the share `held_out`, and at least one scene."""
    shuffled = sorted(scene_ids, key=lambda id: digest(seed, "split", id))
    size = max(round(held_out * len(shuffled)), 1)
    train, validation, test = SPLITS
    return (
        dict.fromkeys(shuffled[:size], test)
        | dict.fromkeys(shuffled[size : 2 * size], validation)
        | dict.fromkeys(shuffled[2 * size :], train)
    )
