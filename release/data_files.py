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
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Agent, Provenance, Row, Version

HUB_SPLITS = {"train": "train", "val": "validation", "test": "test"}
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


def is_emotion(column: str) -> bool:
    return column.startswith(("generation_emotion_", "human_gold_", "annotator_", "label_", "spoken_emotion_"))


def write_parquet(
    folder: Path, configs: Mapping[str, Sequence[Row]], taxonomy: Taxonomy, gold: bool, canary: str
) -> Layout:
    layout: Layout = {}
    emotion = datasets.ClassLabel(names=list(taxonomy.emotions))
    for config, rows in configs.items():
        features = datasets.Features(
            {c: emotion if is_emotion(c) else datasets.Value("string") for c in columns_of(rows)}
        )
        for split, hub_split in HUB_SPLITS.items():
            records = [_record(row, gold, canary) for row in rows if row.split == split]
            if not records:
                continue  # `datasets` cannot load an empty split.
            table = {
                column: [
                    r.get(column) and (emotion.str2int(r[column]) if is_emotion(column) else r[column]) for r in records
                ]
                for column in features
            }
            path = f"{'data' if config == 'default' else config}/{hub_split}.parquet"
            (folder / path).parent.mkdir(exist_ok=True)
            pyarrow.parquet.write_table(pyarrow.Table.from_pydict(table, features.arrow_schema), folder / path)
            layout.setdefault(config, {})[hub_split] = path
    return layout


def as_json(rows: Sequence[Row], gold: bool, canary: str, **in_each: str) -> str:
    columns, records = columns_of(rows), []
    for row in rows:
        record = dict.fromkeys(columns) | _record(row, gold, canary) | in_each
        for side, own, label in zip("ab", row.options, row.version.labels or (None, None), strict=True):
            record |= {f"options_{side}": own, f"correct_{side}": label and letter_of(label, own)}
        records.append(record)
    return json.dumps(records, ensure_ascii=False, indent=1) + "\n"


def write_answers(folder: Path, rows: Sequence[Row]) -> bool:
    """With many annotators, most of their columns are empty in any row, and a long table is easier to use."""
    if len({number for row in rows for number in row.annotations}) <= 2:
        return False
    columns = ("id", "split", "annotator", "label_a", "label_b")
    lines = (
        (row.id, HUB_SPLITS[row.split or ""], n, *own) for row in rows for n, own in sorted(row.annotations.items())
    )
    write_table(folder / "answers.csv", columns, (dict(zip(columns, line, strict=True)) for line in lines))
    return True


def without_labels(row: Row) -> Row:
    """All that a model under test gets, and nothing that tells a label."""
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
    """With a fresh cache, because `datasets` would serve the rows of an earlier folder of the same name."""
    datasets.disable_progress_bars()
    for config, rows in configs.items():
        loaded = datasets.load_dataset(str(folder), config, cache_dir=str(cache), keep_in_memory=True)
        found = {(split, id) for split, part in loaded.items() for id in part["id"]}
        if found != {(HUB_SPLITS[row.split or ""], row.id) for row in rows}:
            raise Stopped(f"The '{config}' config did not load back as it was written, so nothing was released.")


def _record(row: Row, gold: bool, canary: str) -> dict[str, Any]:
    # In a gold release, a twin that nobody reviewed has no label: its sibling's gold need not fit it.
    a, b = (row.version.gold if gold else row.version.asked) or (None, None)
    return flat.flatten(row) | {"label_a": a, "label_b": b, "canary": canary}
