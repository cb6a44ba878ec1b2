"""The flat row: a version as one record, in a superset of the CHIARO release format."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, as_text, column_name
from chiaroscuro.pipeline.files.writing import unguarded
from chiaroscuro.taxonomy.records import MODES, Agent, Mode, Provenance, Row, Version

COLUMNS = (
    "id", "scene_id", "version", "scenario_type", "sentence", "agent_a_role", "agent_b_role", "generation_emotion_a",
    "generation_emotion_b", "cause_span", "evidence_a", "evidence_b", "cause_effect_relation", "source_id",
    "generator", "prompt_hash", "judge",
)  # fmt: skip
GOLD_COLUMNS = ("human_gold_a", "human_gold_b")
VARIANT_COLUMNS = ("variant", "spoken_emotion_a", "spoken_emotion_b")
SPLITS = ("train", "val", "test")
RELEASE_JSON = "chiaro_format.json"
MAX_SENTENCE = 20_000
_KNOWN = {*COLUMNS, *GOLD_COLUMNS, "split"} - {"version", "id", "generator"}
_SPANS = ("cause_span", "evidence_a", "evidence_b")
_ANNOTATOR = re.compile(r"annotator_(\d+)_a")
_SPLITS = {"validation": "val", "valid": "val", "dev": "val"}


def annotator_columns(count: int) -> list[str]:
    return [f"annotator_{number}_{side}" for number in range(1, count + 1) for side in "AB"]


def flatten(row: Row) -> dict[str, Any]:
    version = row.version
    flat = {"id": row.id, "scene_id": row.scene_id, "version": version.mode, "split": row.split, "judge": row.judge}
    flat |= dict(row.provenance) | {"sentence": version.sentence, "cause_span": version.cause_span}
    flat["cause_effect_relation"] = version.cause_effect_relation
    for side, agent in zip("ab", version.agents, strict=True):
        flat |= {f"agent_{side}_role": agent.role, f"generation_emotion_{side}": agent.emotion}
        flat |= {f"evidence_{side}": agent.evidence, f"human_gold_{side}": agent.gold}
    for number, (a, b) in row.annotations.items():
        flat |= {f"annotator_{number}_A": a, f"annotator_{number}_B": b}
    if row.variant:
        flat |= zip(VARIANT_COLUMNS, (row.variant, *row.spoken), strict=True)
    return flat


def read_rows(path: Path) -> list[Row]:
    return [row for _, row in located_rows(path)]


def located_rows(path: Path, text_columns: Sequence[str] = ("sentence",)) -> Iterator[tuple[str, Row]]:
    return ((entry.place, row) for entry, row in entries_and_rows(path, text_columns))


def entries_and_rows(path: Path, text_columns: Sequence[str]) -> Iterator[tuple[Entry, Row]]:
    """Each row of a file or release folder. Scenes cost too much to skip, so a bad row is an error."""
    number, known = 0, _KNOWN | set(text_columns)
    for number, item in enumerate((item for file in _files(path) for item in reading.read_whole(file, known)), 1):
        sentence = next((text for column in text_columns if (text := _text(item, column))), None)
        if sentence is None and (blank := [column for column in text_columns if column in item.fields]):
            raise InputError(f"{item.place}: '{blank[0]}' is empty. Fill it in, or remove that record.")
        if sentence is None:
            found = ", ".join(list(item.fields)[:12])
            raise InputError(
                f"{item.place}: no sentence. Put it in a column named '{text_columns[0]}' (found: {found})."
            )
        if len(sentence) > MAX_SENTENCE:
            raise InputError(f"{item.place}: the sentence is over the limit of {MAX_SENTENCE:,} characters. Remove it.")
        yield item, _row(item, sentence, number)
    if not number:
        raise InputError(f"{path}: no rows in this file. Name a file of scenes.")


def _files(path: Path) -> list[Path]:
    """A folder is a release, or one of its configs."""
    if not path.is_dir():
        return [path]
    if files := [*path.glob(RELEASE_JSON)] or sorted(path.glob("*.parquet")):
        return files
    raise InputError(
        f"{path}: a folder, but no release. Name a file of scenes, such as a project's exports/scenes.jsonl."
    )


def _text(entry: Entry, column: str) -> str | None:
    value = entry.fields.get(column)
    return None if value is None else unguarded(as_text(value)).encode(errors="replace").decode() or None


def _label(entry: Entry, column: str) -> str | None:
    text = _text(entry, column)
    return column_name(text) if text else None


def _row(entry: Entry, sentence: str, number: int) -> Row:
    def group(*columns: str) -> list[str | None]:
        """If some of these are filled in, a blank one is empty. If none is, the row just lacks them."""
        texts = [_text(entry, column) for column in columns]
        return [t or "" if any(texts) and c in entry.fields else None for t, c in zip(texts, columns, strict=True)]

    cause, *evidence = group(*_SPANS)
    a, b = (
        Agent(
            role=role,
            evidence=span,
            emotion=_label(entry, f"generation_emotion_{side}"),
            gold=_label(entry, f"human_gold_{side}"),
        )
        for side, role, span in zip("ab", group("agent_a_role", "agent_b_role"), evidence, strict=True)
    )
    annotators = (int(match[1]) for column in entry.fields if (match := _ANNOTATOR.fullmatch(column)))
    answers = {n: (_label(entry, f"annotator_{n}_a"), _label(entry, f"annotator_{n}_b")) for n in annotators}
    id, split = _text(entry, "id") or f"row-{number}", _label(entry, "split")
    return Row(
        id=id,
        scene_id=_text(entry, "scene_id") or id,
        version=Version(
            sentence=sentence,
            agents=(a, b),
            mode=_mode(entry),
            cause_span=cause,
            cause_effect_relation=_text(entry, "cause_effect_relation"),
        ),
        provenance=Provenance(
            scenario_type=_label(entry, "scenario_type"),
            source_id=_text(entry, "source_id"),
            generator=_text(entry, "generator"),
            prompt_hash=_text(entry, "prompt_hash"),
        ),
        split=_SPLITS.get(split or "", split),
        judge=_label(entry, "judge"),
        annotations={n: (first, second) for n, (first, second) in answers.items() if first and second},
        options=_options(entry),
        variant=_label(entry, "variant"),
        spoken=(_label(entry, "spoken_emotion_a"), _label(entry, "spoken_emotion_b")),
        hidden=split == "test" and "canary" in entry.fields and not (a.gold or a.emotion),
    )


def _options(entry: Entry) -> tuple[dict[str, str], ...]:
    given = [own for side in "ab" if isinstance(own := entry.fields.get(f"options_{side}"), dict)]
    return tuple(
        {str(letter).upper(): column_name(as_text(name)) for letter, name in own.items() if name} for own in given
    )


def _mode(entry: Entry) -> Mode | None:
    name = _label(entry, "version")
    mode = next((mode for mode in MODES if name in (mode, mode.replace("_", ""))), None)
    if name and not mode:
        raise InputError(
            f"{entry.place}: the version is '{name[:40]}'. Use physical or non_physical, or leave it empty."
        )
    return mode
