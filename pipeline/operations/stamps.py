"""An exported row carries a stamp of what it said then, so that `edit --from` can tell what its user has changed."""

from enum import StrEnum
from typing import NamedTuple

from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Row, Version

COLUMN = "as_exported"
_HASH_LENGTH = 6
# A spreadsheet would read a stamp of digits alone as a number.
_PREFIX = "x"

# For each field, a hash of its value.
Stamp = dict[str, str]


def text_fields(version: Version) -> dict[str, str | None]:
    """Return what an edit can change in a version's text, under the names of an export's columns."""
    agent_a, agent_b = version.agents
    return {
        "sentence": version.sentence,
        "agent_a_role": agent_a.role,
        "agent_b_role": agent_b.role,
        "evidence_a": agent_a.evidence,
        "evidence_b": agent_b.evidence,
        "cause_span": version.cause_span,
        "cause_effect_relation": version.cause_effect_relation,
    }


def values_of(row: Row) -> dict[str, str | None]:
    """Return all that a corrected export can change."""
    return text_fields(row.version) | {"gold": "/".join(row.version.gold or ()), "split": row.split}


def stamp_of(row: Row) -> Stamp:
    return {name: digest((value or "").split(), length=_HASH_LENGTH) for name, value in values_of(row).items()}


def written(stamp: Stamp) -> str:
    return _PREFIX + "".join(stamp.values())


def read(text: str, row: Row) -> Stamp | None:
    """Return the stamp in a cell, or None if the cell holds none."""
    names = list(values_of(row))
    hashes = text.strip().removeprefix(_PREFIX)
    if len(hashes) != _HASH_LENGTH * len(names):
        return None
    return {name: hashes[_HASH_LENGTH * place :][:_HASH_LENGTH] for place, name in enumerate(names)}


class Verdict(StrEnum):
    """What to make of a cell that differs from the store."""

    # Its user changed it, and nobody else has.
    TAKE = "take"
    # It is as it was exported, or as it was taken before. The store has moved on since.
    OUTDATED = "outdated"
    # Its user changed it, and so has someone else.
    CONFLICT = "conflict"


class Comparison(NamedTuple):
    exported: Stamp
    # What the store said after each time that a row with this stamp was taken, oldest first.
    taken_before: list[Stamp]
    stored: Stamp
    given: Stamp

    def verdict(self, field: str) -> Verdict:
        if any(self.given[field] == stamp[field] for stamp in (self.exported, *self.taken_before)):
            return Verdict.OUTDATED
        # Gold is for a text, so it conflicts with a new text as well as with new gold.
        depends_on = (field, "sentence", "agent_a_role", "agent_b_role") if field == "gold" else (field,)
        return Verdict.CONFLICT if any(map(self._was_changed_by_another, depends_on)) else Verdict.TAKE

    def _was_changed_by_another(self, field: str) -> bool:
        as_left = self.taken_before[-1] if self.taken_before else self.exported
        return self.stored[field] not in (self.exported[field], as_left[field])
