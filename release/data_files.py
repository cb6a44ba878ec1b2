"""A release's rows on disk: Parquet for the Hub, and JSON in the CHIARO release format."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet

from chiaroscuro.errors import Stopped
from chiaroscuro.evaluation.letters import letter_of
from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.flat import is_emotion
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Agent, Provenance, Row, Version

HUB_SPLITS = {"train": "train", "val": "validation", "test": "test"}
OPTION_COLUMNS = ("options_a", "options_b")
# Config, then split, to the file's path in the release.
Layout = dict[str, dict[str, str]]


def columns_of(rows: Sequence[Row]) -> list[str]:
    # The CHIARO format always has two annotators' columns.
    annotators = max([2, *(number for row in rows for number in row.annotations)])
    return [
        *flat.COLUMNS,
        "split",
        *flat.annotator_columns(annotators),
        *flat.GOLD_COLUMNS,
        "label_a",
        "label_b",
        *(flat.VARIANT_COLUMNS if any(row.variant for row in rows) else ()),
        "canary",
    ]


def write_parquet(
    folder: Path, configs: Mapping[str, Sequence[Row]], taxonomy: Taxonomy, gold: bool, canary: str
) -> Layout:
    layout: Layout = {}
    emotion = datasets.ClassLabel(names=list(taxonomy.emotions))
    for config, rows in configs.items():
        features = _features(rows, emotion)
        for split, hub_split in HUB_SPLITS.items():
            records = [_record(row, gold, canary) for row in rows if row.split == split]
            if not records:
                continue  # `datasets` cannot load an empty split.
            table = {column: _parquet_column(records, column, emotion) for column in features}
            path = f"{'data' if config == 'default' else config}/{hub_split}.parquet"
            (folder / path).parent.mkdir(exist_ok=True)
            pyarrow.parquet.write_table(pyarrow.Table.from_pydict(table, features.arrow_schema), folder / path)
            layout.setdefault(config, {})[hub_split] = path
    return layout


def letters_of(rows: Sequence[Row]) -> list[str]:
    return sorted({letter for row in rows for options in row.options for letter in options})


def _features(rows: Sequence[Row], emotion: datasets.ClassLabel) -> datasets.Features:
    text = datasets.Value("string")
    features: dict[str, Any] = {column: emotion if is_emotion(column) else text for column in columns_of(rows)}
    features |= {column: dict.fromkeys(letters_of(rows), text) for column in OPTION_COLUMNS}
    return datasets.Features(features)


def _parquet_column(records: Sequence[dict[str, Any]], column: str, emotion: datasets.ClassLabel) -> list[Any]:
    values = [record.get(column) for record in records]
    if is_emotion(column):
        return [emotion.str2int(name) if name else None for name in values]
    return values


def as_json(rows: Sequence[Row], gold: bool, canary: str, **in_each: str) -> str:
    columns = columns_of(rows)
    records = []
    for row in rows:
        record = dict.fromkeys(columns) | _record(row, gold, canary) | in_each
        for side, options, label in zip("ab", row.options, row.version.labels or (None, None), strict=True):
            record[f"correct_{side}"] = letter_of(label, options) if label else None
        records.append(record)
    return json.dumps(records, ensure_ascii=False, indent=1) + "\n"


def as_dataset(rows: Sequence[Row]) -> datasets.Dataset:
    """The rows with a release's columns, but with labels as names."""
    columns = [column for column in columns_of(rows) if column != "canary"]
    records = []
    for row in rows:
        labels = dict(zip(("label_a", "label_b"), row.version.labels or (None, None), strict=True))
        record = flat.flatten(row) | labels
        options = dict(zip(OPTION_COLUMNS, row.options or (None, None), strict=True))
        records.append({column: record.get(column) for column in columns} | options)
    return datasets.Dataset.from_list(records)


def write_answers(folder: Path, rows: Sequence[Row]) -> bool:
    """Write the annotators' labels as a long table, if there are more than two annotators. Returns whether it did."""
    if len({number for row in rows for number in row.annotations}) <= 2:
        return False
    columns = ("id", "split", "annotator", "label_a", "label_b")
    lines = []
    for row in rows:
        for annotator, labels in sorted(row.annotations.items()):
            lines.append((row.id, HUB_SPLITS[row.split or ""], annotator, *labels))
    write_table(folder / "answers.csv", columns, (dict(zip(columns, line, strict=True)) for line in lines))
    return True


def without_labels(row: Row) -> Row:
    """The row with all that a model under test gets, and nothing that tells a label."""
    agents = Agent(role=row.version.agents[0].role), Agent(role=row.version.agents[1].role)
    return Row(
        id=row.id,
        scene_id=row.scene_id,
        version=Version(sentence=row.version.sentence, agents=agents, mode=row.version.mode),
        provenance=Provenance(generator=row.provenance.generator, prompt_hash=row.provenance.prompt_hash),
        split=row.split,
        options=row.options,
        hidden=True,
    )


def load_back(folder: Path, configs: Mapping[str, Sequence[Row]], cache: Path) -> None:
    """Check that `datasets` loads each config. With an old cache it would serve an earlier folder of this name."""
    datasets.disable_progress_bars()
    for config, rows in configs.items():
        loaded = datasets.load_dataset(str(folder), config, cache_dir=str(cache), keep_in_memory=True)
        loaded_ids = {(split, id) for split, part in loaded.items() for id in part["id"]}
        if loaded_ids != {(HUB_SPLITS[row.split or ""], row.id) for row in rows}:
            raise Stopped(f"The '{config}' config did not load back as it was written, so nothing was released.")


def _record(row: Row, gold: bool, canary: str) -> dict[str, Any]:
    # In a gold release, a version that nobody reviewed has no label: the other version's gold need not fit it.
    a, b = (row.version.gold if gold else row.version.asked) or (None, None)
    options = dict(zip(OPTION_COLUMNS, row.options, strict=True))
    return flat.flatten(row) | {"label_a": a, "label_b": b, "canary": canary} | options
