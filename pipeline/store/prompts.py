"""The text behind each prompt hash."""

import json
from collections.abc import Iterable

from chiaroscuro.pipeline.records import PromptSet
from chiaroscuro.pipeline.store.database import Store


def keep(store: Store, sets: Iterable[PromptSet]) -> None:
    rows = [(prompts.hash, prompts.style, json.dumps(prompts.files)) for prompts in sets]
    store.executemany("INSERT OR IGNORE INTO prompts VALUES (?, ?, ?)", rows)


def by_hash(store: Store, hash: str | None) -> PromptSet | None:
    row = store.execute("SELECT style, files FROM prompts WHERE hash = ?", (hash,)).fetchone()
    return PromptSet(hash=hash or "", style=row["style"], files=json.loads(row["files"])) if row else None
