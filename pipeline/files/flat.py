"""The flat row: a version as one record, in a superset of the CHIARO release format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, as_text, column_name
from chiaroscuro.pipeline.files.writing import unguarded
from chiaroscuro.taxonomy.records import CONTRASTS, MODES, Agent, Labels, Mode, Provenance, Row, Version

COLUMNS = (
    "id", "scene_id", "version", "scenario_type", "sentence", "agent_a_role", "agent_b_role", "generation_emotion_a",
    "generation_emotion_b", "cause_span", "evidence_a", "evidence_b", "cause_effect_relation", "source_id",
    "generator", "prompt_hash", "judge", "way_a", "way_b", "topic", "contrast",
)  # fmt: skip
GOLD_COLUMNS = ("human_gold_a", "human_gold_b")
VARIANT_COLUMNS = ("variant", "spoken_emotion_a", "spoken_emotion_b")
SPLITS = ("train", "val", "test")
RELEASE_JSON = "chiaro_format.json"
MAX_SENTENCE = 20_000
# The names by which a header row is found. Those left out are too common in other tables.
_KNOWN = {*COLUMNS, *GOLD_COLUMNS, "split"} - {"version", "id", "generator", "topic", "contrast"}
_SPANS = ("cause_span", "evidence_a", "evidence_b")
_ANNOTATOR = re.compile(r"annotator_(\d+)_a")
_SPLIT_ALIASES = {"validation": "val", "valid": "val", "dev": "val"}


def annotator_columns(count: int) -> list[str]:
    columns = []
    for number in range(1, count + 1):
        columns += [f"annotator_{number}_A", f"annotator_{number}_B"]
    return columns


def flatten(row: Row) -> dict[str, Any]:
    version = row.version
    flat = {
        "id": row.id,
        "scene_id": row.scene_id,
        "version": version.mode,
        "split": row.split,
        "judge": row.judge,
        **dict(row.provenance),
        "sentence": version.sentence,
        "cause_span": version.cause_span,
        "cause_effect_relation": version.cause_effect_relation,
        "contrast": version.contrast,
    }
    for side, agent in zip("ab", version.agents, strict=True):
        flat[f"agent_{side}_role"] = agent.role
        flat[f"generation_emotion_{side}"] = agent.emotion
        flat[f"evidence_{side}"] = agent.evidence
        flat[f"human_gold_{side}"] = agent.gold
        flat[f"way_{side}"] = agent.way
    for number, (label_a, label_b) in row.annotations.items():
        flat[f"annotator_{number}_A"] = label_a
        flat[f"annotator_{number}_B"] = label_b
    if row.variant:
        flat.update(zip(VARIANT_COLUMNS, (row.variant, *row.spoken), strict=True))
    return flat


def read_rows(path: Path) -> list[Row]:
    return [row for _, row in located_rows(path)]


def located_rows(path: Path, text_columns: Sequence[str] = ("sentence",)) -> Iterator[tuple[str, Row]]:
    return ((entry.place, row) for entry, row in entries_and_rows(path, text_columns))


def entries_and_rows(path: Path, text_columns: Sequence[str]) -> Iterator[tuple[Entry, Row]]:
    """Yield each row of a file or release folder. Scenes cost too much to skip, so a bad row is an error."""
    known = _KNOWN | set(text_columns)
    number = 0
    for file in _files(path):
        for entry in reading.read_whole(file, known):
            number += 1
            yield entry, _row(entry, _sentence(entry, text_columns), number)
    if number == 0:
        raise InputError(f"{path}: no rows in this file. Name a file of scenes.")


def corrections(path: Path) -> Iterator[tuple[Entry, Row]]:
    """Yield each row of a file of corrections, in which any cell may be blank, the sentence too."""
    number = 0
    for file in _files(path):
        for entry in reading.read_whole(file, _KNOWN | {"id"}):
            number += 1
            if "id" not in entry.fields:
                raise InputError(f"{entry.place}: no column named 'id'. Keep the ids of `export`.")
            sentence = _sentence(entry, ["sentence"]) if _text(entry, "sentence") else ""
            yield entry, _row(entry, sentence, number)
    if number == 0:
        raise InputError(f"{path}: no rows in this file. Name a file of scenes.")


def _sentence(entry: Entry, text_columns: Sequence[str]) -> str:
    """Return the text of the first of these columns that is filled in."""
    for column in text_columns:
        sentence = _text(entry, column)
        if not sentence:
            continue
        if len(sentence) > MAX_SENTENCE:
            raise InputError(
                f"{entry.place}: the sentence is over the limit of {MAX_SENTENCE:,} characters. Remove it."
            )
        return sentence
    for column in text_columns:
        if column in entry.fields:
            raise InputError(f"{entry.place}: '{column}' is empty. Fill it in, or remove that record.")
    present = ", ".join(list(entry.fields)[:12])
    raise InputError(f"{entry.place}: no sentence. Put it in a column named '{text_columns[0]}' (found: {present}).")


def _files(path: Path) -> list[Path]:
    """Return the files to read at a path. A folder must be a release, or one of a release's configs."""
    if not path.is_dir():
        return [path]
    files = list(path.glob(RELEASE_JSON)) or sorted(path.glob("*.parquet"))
    if not files:
        raise InputError(
            f"{path}: a folder, but no release. Name a file of scenes, such as a project's exports/scenes.jsonl."
        )
    return files


def _text(entry: Entry, column: str) -> str | None:
    value = entry.fields.get(column)
    if value is None:
        return None
    text = unguarded(as_text(value))
    # A lone surrogate could not be stored.
    return text.encode(errors="replace").decode() or None


def _label(entry: Entry, column: str) -> str | None:
    text = _text(entry, column)
    return column_name(text) if text else None


def _text_group(entry: Entry, columns: Sequence[str]) -> list[str | None]:
    """Read columns that belong together. If any is filled in, a blank one is "". If none is, all are None."""
    texts = [_text(entry, column) for column in columns]
    if any(texts):
        for index, column in enumerate(columns):
            if texts[index] is None and column in entry.fields:
                texts[index] = ""
    return texts


def _row(entry: Entry, sentence: str, number: int) -> Row:
    id = _text(entry, "id") or f"row-{number}"
    version = _version(entry, sentence)
    split = _label(entry, "split")
    agent_a = version.agents[0]
    return Row(
        id=id,
        scene_id=_text(entry, "scene_id") or id,
        version=version,
        provenance=Provenance(
            scenario_type=_label(entry, "scenario_type"),
            source_id=_text(entry, "source_id"),
            generator=_text(entry, "generator"),
            prompt_hash=_text(entry, "prompt_hash"),
            topic=_text(entry, "topic"),
        ),
        split=_SPLIT_ALIASES.get(split or "", split),
        judge=_label(entry, "judge"),
        annotations=_annotations(entry),
        options=_options(entry),
        variant=_label(entry, "variant"),
        spoken=(_label(entry, "spoken_emotion_a"), _label(entry, "spoken_emotion_b")),
        hidden=split == "test" and "canary" in entry.fields and not (agent_a.gold or agent_a.emotion),
    )


def _version(entry: Entry, sentence: str) -> Version:
    cause_span, evidence_a, evidence_b = _text_group(entry, _SPANS)
    role_a, role_b = _text_group(entry, ("agent_a_role", "agent_b_role"))
    return Version(
        sentence=sentence,
        agents=(_agent(entry, "a", role_a, evidence_a), _agent(entry, "b", role_b, evidence_b)),
        mode=_mode(entry),
        cause_span=cause_span,
        cause_effect_relation=_text(entry, "cause_effect_relation"),
        contrast=next((contrast for contrast in CONTRASTS if contrast == _label(entry, "contrast")), None),
    )


def _agent(entry: Entry, side: str, role: str | None, evidence: str | None) -> Agent:
    return Agent(
        role=role,
        evidence=evidence,
        emotion=_label(entry, f"generation_emotion_{side}"),
        gold=_label(entry, f"human_gold_{side}"),
        way=_text(entry, f"way_{side}"),
    )


def _annotations(entry: Entry) -> dict[int, Labels]:
    """Return the labels of each annotator who gave both, by the annotator's number."""
    annotations = {}
    for column in entry.fields:
        match = _ANNOTATOR.fullmatch(column)
        if not match:
            continue
        number = int(match[1])
        label_a = _label(entry, f"annotator_{number}_a")
        label_b = _label(entry, f"annotator_{number}_b")
        if label_a and label_b:
            annotations[number] = (label_a, label_b)
    return annotations


def _options(entry: Entry) -> tuple[dict[str, str], ...]:
    options = []
    for side in "ab":
        by_letter = entry.fields.get(f"options_{side}")
        if isinstance(by_letter, dict):
            options.append(
                {str(letter).upper(): column_name(as_text(name)) for letter, name in by_letter.items() if name}
            )
    return tuple(options)


def _mode(entry: Entry) -> Mode | None:
    name = _label(entry, "version")
    if not name:
        return None
    for mode in MODES:
        if name in (mode, mode.replace("_", "")):
            return mode
    raise InputError(f"{entry.place}: the version is '{name[:40]}'. Use physical or non_physical, or leave it empty.")


def row_of(fields: Mapping[str, Any]) -> Row:
    """Read one flat row that is already in memory."""
    record = Entry("The row", {column_name(name): value for name, value in fields.items()})
    return _row(record, _sentence(record, ["sentence"]), 1)


def is_emotion(column: str) -> bool:
    return column.startswith(("generation_emotion_", "human_gold_", "annotator_", "label_", "spoken_emotion_"))
