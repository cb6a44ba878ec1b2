"""Read a file of predictions, and match it to the gold rows by id, or else by sentence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import first_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, column_name
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.taxonomy.yaml_file import suggestion

# The CHIARO authors' files have the second name, and no id.
_LABELS = (("emotion_a", "llm_emotion_a"), ("emotion_b", "llm_emotion_b"))
_COLUMNS = ("id", *_LABELS[0], *_LABELS[1])


class Problems(Record):
    """Ids, by what is wrong with them."""

    missing: list[str]
    doubled: list[str]
    unknown: list[str]
    unparsed: list[str]
    wrong_valence: list[str]
    # The endpoint failed, so these say nothing about the model.
    unanswered: list[str]


class Predictions(NamedTuple):
    name: str
    # By id. A label is None where the file has none, or one that is not in the taxonomy. A row that was never
    # answered has no labels at all.
    labels: dict[str, tuple[str | None, ...]]
    all_emotions: bool
    problems: Problems


def files_in(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in sorted(path.glob("*.jsonl")) or sorted(path.glob("*.json")) or [path]]


def read_predictions(path: Path, rows: Sequence[Row], taxonomy: Taxonomy, others: Sequence[Row] = ()) -> Predictions:
    """`others` holds gold rows that are not being scored, such as those of other splits."""
    known_ids, by_sentence = {row.id for row in (*rows, *others)}, defaultdict(list)
    for row in (*rows, *others):
        by_sentence[_plain(row.version.sentence)].append(row)
    labels: dict[str, tuple[str | None, ...]] = {}
    unanswered = set()
    doubled, unknown_labels, models, settings = [], list[str](), set(), set()
    for item in reading.read_whole(path, _COLUMNS):
        id, sentence = first_of(item, ["id"]), first_of(item, ["sentence"])
        if not (id or sentence) or item.fields.keys().isdisjoint(_COLUMNS[1:]):
            raise InputError(f"{item.place}: a prediction needs id (or sentence), emotion_a and emotion_b. Add them.")
        given = [column_name(first_of(item, columns) or "") for columns in _LABELS]
        if not id:
            id, is_swapped = _row_with(item, by_sentence.get(_plain(sentence), []))
            given = given[::-1] if is_swapped else given
        if first_of(item, ["error"]):
            unanswered.add(id)
        if id in labels:
            doubled.append(id)
        unknown_labels += (label for label in given if label and label not in taxonomy.emotions)
        labels.setdefault(id, tuple(label if label in taxonomy.emotions else None for label in given))
        models.add(first_of(item, ["model"]))
        settings.add(first_of(item, ["options"]))
    if not any(row.id in labels for row in rows):
        raise InputError(
            f"{path}: none of its {len(labels):,} ids or sentences is among the gold rows. Check both files "
            "and --split."
        )
    if not any(row.id in labels and row.id not in unanswered for row in rows):
        raise InputError(f"{path}: no gold row has an answer. Mend the cause in its `error` column, and ask again.")
    if unknown_labels and not any(label for pair in labels.values() for label in pair):
        hint = suggestion(unknown_labels[0], list(taxonomy.emotions))
        raise InputError(
            f"{path}: none of its labels is an emotion's name; the first is '{unknown_labels[0][:30]}'. {hint}"
        )
    all_emotions, model = settings == {"all"}, models.pop() if len(models) == 1 else None
    problems = Problems(
        missing=[row.id for row in rows if row.id not in labels],
        doubled=list(dict.fromkeys(doubled)),
        unknown=[id for id in labels if id not in known_ids],
        unparsed=[row.id for row in rows if None in labels.get(row.id, ()) and row.id not in unanswered],
        unanswered=[row.id for row in rows if row.id in unanswered],
        wrong_valence=[]
        if all_emotions
        else [row.id for row in rows if _crosses(row, labels.get(row.id, ()), taxonomy)],
    )
    name = f"{model} (all emotions)" if model and all_emotions else model or path.stem
    return Predictions(name, labels | dict.fromkeys(unanswered, ()), all_emotions, problems)


def _plain(text: str | None) -> str:
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text or "").casefold()))


def _row_with(item: Entry, alike: Sequence[Row]) -> tuple[str, bool]:
    """The id of the gold row with this sentence, and whether it has the two people the other way round."""
    roles = [_plain(first_of(item, [f"agent_{side}_role"])) for side in "ab"]
    for order, row in product((1, -1), alike):
        if [*map(_plain, row.version.roles)] == roles[::order]:
            return row.id, order < 0
    return alike[0].id if alike else item.place, False


def _crosses(row: Row, given: Sequence[str | None], taxonomy: Taxonomy) -> bool:
    return any(
        label and label not in taxonomy.options(gold) for gold, label in zip(labels_of(row), given, strict=False)
    )
