"""Read a file of predictions, and match it to the gold rows by id, or else by sentence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.benchmark import inspect_logs
from chiaroscuro.evaluation.people import first_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, column_name
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.taxonomy.yaml_file import suggestion

# The CHIARO authors' files have the second name, and no id.
_COLUMNS_FOR_A = ("emotion_a", "llm_emotion_a")
_COLUMNS_FOR_B = ("emotion_b", "llm_emotion_b")
_LABEL_COLUMNS = (*_COLUMNS_FOR_A, *_COLUMNS_FOR_B)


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
    # The release that was asked, if the file says.
    release_version: str | None = None


class _Line(NamedTuple):
    """One prediction, as its file gives it."""

    id: str
    # In the order of the gold row's people. A label that the file lacks is empty.
    labels: list[str]
    failed: bool
    model: str | None
    options: str | None
    release_version: str | None
    text_hash: str | None


class _Match(NamedTuple):
    id: str
    # The prediction has the two people the other way round.
    is_swapped: bool = False


def text_hash(row: Row) -> str:
    """Return a hash of what a model reads of a row, by which a prediction for an earlier text is known."""
    return "x" + digest(row.version.sentence, row.version.roles, length=8)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder with its JSONL files and Inspect logs, or with its JSON files if it has none."""
    files = []
    for path in paths:
        files += sorted([*path.glob("*.jsonl"), *path.glob("*.eval")]) or sorted(path.glob("*.json")) or [path]
    return files


def read_predictions(
    path: Path, rows: Sequence[Row], taxonomy: Taxonomy, others: Sequence[Row] = (), label_names: Sequence[str] = ()
) -> Predictions:
    """Read one system's predictions for `rows`.

    `others` holds gold rows that are not being scored, such as those of other splits. `label_names` are the
    emotions in the order of the release's label numbers.
    """
    all_rows = [*rows, *others]
    by_id = {row.id: row for row in all_rows}
    lines = [_with_names(line, by_id.get(line.id), label_names) for line in _read_lines(path, all_rows)]
    _refuse_earlier_texts(path, lines, rows)
    labels: dict[str, tuple[str | None, ...]] = {}
    doubled = []
    for line in lines:
        if line.id in labels:
            doubled.append(line.id)
        else:
            labels[line.id] = tuple(label if label in taxonomy.emotions else None for label in line.labels)
    unanswered = {line.id for line in lines if line.failed}
    _require_an_answered_row(path, rows, set(labels), unanswered)
    if not any(label for pair in labels.values() for label in pair):
        _refuse_unknown_labels(path, lines, taxonomy)

    all_emotions = {line.options for line in lines} == {"all"}
    wrong_valence = []
    if not all_emotions:
        wrong_valence = [row.id for row in rows if _has_wrong_valence(row, labels.get(row.id, ()), taxonomy)]
    problems = Problems(
        missing=[row.id for row in rows if row.id not in labels],
        doubled=list(dict.fromkeys(doubled)),
        unknown=[id for id in labels if id not in by_id],
        unparsed=[row.id for row in rows if None in labels.get(row.id, ()) and row.id not in unanswered],
        unanswered=[row.id for row in rows if row.id in unanswered],
        wrong_valence=wrong_valence,
    )
    name = _system_name(path, lines, all_emotions)
    return Predictions(name, labels | dict.fromkeys(unanswered, ()), all_emotions, problems, lines[0].release_version)


def _read_lines(path: Path, rows: Sequence[Row]) -> Iterator[_Line]:
    by_sentence = defaultdict(list)
    for row in rows:
        by_sentence[_plain(row.version.sentence)].append(row)
    is_log = inspect_logs.is_log(path)
    for item in inspect_logs.entries(path) if is_log else reading.read_whole(path, ("id", *_LABEL_COLUMNS)):
        id = first_of(item, ["id"])
        sentence = first_of(item, ["sentence"])
        if not (id or sentence) or item.fields.keys().isdisjoint(_LABEL_COLUMNS):
            raise InputError(f"{item.place}: a prediction needs id (or sentence), emotion_a and emotion_b. Add them.")
        match = _Match(id) if id else _match_by_roles(item, by_sentence.get(_plain(sentence), []))
        labels = [column_name(first_of(item, columns) or "") for columns in (_COLUMNS_FOR_A, _COLUMNS_FOR_B)]
        if match.is_swapped:
            labels.reverse()
        yield _Line(
            id=match.id,
            labels=labels,
            failed=bool(first_of(item, ["error"])),
            model=first_of(item, ["model"]),
            options=first_of(item, ["options"]),
            release_version=first_of(item, ["release_version"]),
            text_hash=first_of(item, ["text_hash"]),
        )


def _with_names(line: _Line, row: Row | None, label_names: Sequence[str]) -> _Line:
    """Turn an option's letter, or a label's number, into its emotion."""
    by_number = {str(number): name for number, name in enumerate(label_names)}
    options = row.options if row and row.options else ({}, {})
    labels = [
        by_letter.get(label.upper()) or by_number.get(label) or label
        for label, by_letter in zip(line.labels, options, strict=True)
    ]
    return line._replace(labels=labels)


def _refuse_earlier_texts(path: Path, lines: Sequence[_Line], rows: Sequence[Row]) -> None:
    hashes = {row.id: text_hash(row) for row in rows}
    stale = [line for line in lines if line.text_hash and hashes.get(line.id, line.text_hash) != line.text_hash]
    if stale:
        origin = f"on version {stale[0].release_version}" if stale[0].release_version else "on other rows"
        raise InputError(
            f"{path}: these predictions were made {origin}, where {plural(len(stale), 'row has', 'rows have')} another "
            f"text, such as {stale[0].id}. Run `eval` on these rows, which pays only for those that differ."
        )


def _require_an_answered_row(path: Path, rows: Sequence[Row], predicted: set[str], unanswered: set[str]) -> None:
    matched = predicted & {row.id for row in rows}
    if not matched:
        raise InputError(
            f"{path}: none of its {len(predicted):,} ids or sentences is among the gold rows. Check both files "
            "and --split."
        )
    if matched <= unanswered:
        raise InputError(f"{path}: no gold row has an answer. Mend the cause in its `error` column, and ask again.")


def _refuse_unknown_labels(path: Path, lines: Sequence[_Line], taxonomy: Taxonomy) -> None:
    for line in lines:
        for label in line.labels:
            if label and label not in taxonomy.emotions:
                hint = suggestion(label, list(taxonomy.emotions))
                raise InputError(
                    f"{path}: none of its labels is an emotion's name; the first is '{label[:30]}'. {hint}"
                )


def _system_name(path: Path, lines: Sequence[_Line], all_emotions: bool) -> str:
    """Name a system for the model that all its lines give, or else for its file."""
    models = {line.model for line in lines}
    model = models.pop() if len(models) == 1 else None
    if not model:
        return path.stem
    if all_emotions:
        return f"{model} (all emotions)"
    return model


def _plain(text: str | None) -> str:
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text or "").casefold()))


def _match_by_roles(item: Entry, candidates: Sequence[Row]) -> _Match:
    """Choose among the gold rows that have a prediction's sentence. With none, its place in the file is its id."""
    if not candidates:
        return _Match(item.place)
    roles = [_plain(first_of(item, [f"agent_{side}_role"])) for side in "ab"]
    for row in candidates:
        if _plain_roles(row) == roles:
            return _Match(row.id)
    for row in candidates:
        if _plain_roles(row) == roles[::-1]:
            return _Match(row.id, is_swapped=True)
    return _Match(candidates[0].id)


def _plain_roles(row: Row) -> list[str]:
    return [_plain(role) for role in row.version.roles]


def _has_wrong_valence(row: Row, given: Sequence[str | None], taxonomy: Taxonomy) -> bool:
    return any(
        label and label not in taxonomy.options(gold) for gold, label in zip(labels_of(row), given, strict=False)
    )
