"""The single values that a project remembers between commands. Each has a type, and lives in the `meta` table."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from chiaroscuro.pipeline.records import GoldRule, Ways
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Mode, Pair, Record

T = TypeVar("T")


@dataclass(frozen=True)
class Value(Generic[T]):
    """One value, kept as JSON under its key."""

    key: str
    kind: Any
    default: Callable[[], T]

    def get(self, store: Store) -> T:
        return self._read(store, self.key)

    def set(self, store: Store, value: T) -> None:
        self._write(store, self.key, value)

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.kind)

    def _read(self, store: Store, key: str) -> T:
        stored = store.value("SELECT value FROM meta WHERE key = ?", key)
        if stored is None:
            return self.default()
        return self._adapter.validate_json(stored)

    def _write(self, store: Store, key: str, value: T) -> None:
        as_json = json.dumps(self._adapter.dump_python(value, mode="json"))
        store.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, as_json))


@dataclass(frozen=True)
class ValuePerName(Generic[T]):
    """One value for each of any number of names, such as models or subreddits. `each.key` prefixes their keys."""

    each: Value[T]

    def get(self, store: Store, name: str) -> T:
        return self.each._read(store, self.each.key + name)

    def set(self, store: Store, name: str, value: T) -> None:
        self.each._write(store, self.each.key + name, value)

    def all(self, store: Store) -> dict[str, T]:
        keys = store.column("SELECT key FROM meta WHERE instr(key, ?) = 1", self.each.key)
        names = [key.removeprefix(self.each.key) for key in keys]
        return {name: self.get(store, name) for name in names}


class OpenBatch(Record):
    """A batch whose replies have not come in yet."""

    model: str
    requests: int
    # None until the provider has confirmed that the batch exists.
    id: str | None = None


class TriedSlot(Record):
    """An attempt that a pilot or a preview paid for, which a build can take over."""

    id: str
    post: str
    # The slot as JSON, less its generator.
    slot: str
    avoid: dict[Mode, tuple[str, ...]]
    ways: Ways | None = None

    @property
    def pair(self) -> Pair:
        slot = json.loads(self.slot)
        return slot["positive"], slot["negative"]


def _nothing() -> None:
    return None


class TeamInFile(Record):
    """What chiaroscuro.yaml said of the team when the team was last settled."""

    annotators: tuple[str, ...] = ()
    per_item: int | None = None


# Copies and backups of a project have the same.
PROJECT_ID = Value[str]("project_id", str, str)

# The plan

# How many scenes the last build aimed for.
TARGET = Value[int]("target", int, int)
# What chiaroscuro.yaml gave as `scenes` then. It is 0 for none, and None if that is not known.
TARGET_IN_FILE = Value[int | None]("target_in_file", int | None, _nothing)
# The seed of the last build, and that of the project's first. The first fixes the order of pairs and of names.
SEED = Value[int]("seed", int, int)
FIRST_SEED = Value[int | None]("first_seed", int | None, _nothing)
# What the plan and the splits are drawn from, with the seed. It never leaves the store.
SECRET = Value[str]("secret", str, str)
# The last slot that was planned before there was a secret.
LAST_PUBLIC_SLOT = Value[int]("last_public_slot", int, int)
NAME_PAIRS_USED = Value[int]("name_pairs_used", int, int)
TRIED_SLOTS = Value[dict[int, TriedSlot]]("tried_slots", dict[int, TriedSlot], dict)
# A hash of the keywords that the posts' cues were found with.
KEYWORDS_HASH = Value[str | None]("keywords", str | None, _nothing)

# Sources

# Whether the project has left the packaged narratives behind.
OWN_SOURCES = Value[bool]("own_sources", bool, bool)
# Whether anyone has tried to ingest posts, even if none was kept.
SOURCES_WERE_GIVEN = Value[bool]("sources_were_given", bool, bool)
# The ids of the topics that the project writes from.
TOPICS = Value[list[str]]("topics", list[str], list)
# Whether a file was read, by a hash of its path, size, time and the settings that it was read with.
FILE_WAS_READ = ValuePerName(Value[bool]("read:", bool, bool))
# For each subreddit, the time of the newest post that was read, and the ids of the posts of that time.
NEWEST_ON_REDDIT = ValuePerName(Value[tuple[float, list[str]]]("reddit:", tuple[float, list[str]], lambda: (0, [])))

# Calls

# By the token that we sent with each.
OPEN_BATCHES = Value[dict[str, OpenBatch]]("open_batches", dict[str, OpenBatch], dict)
# For each model's tag, the changes to a request that its batch endpoint was found to need.
DIALECT = ValuePerName(Value[list[str]]("dialect:", list[str], list))
# For each model and token limit, the tokens of the longest reply that passed the limit.
LONGEST_REPLY = ValuePerName(Value[int]("longest:", int, int))
# Batch files and backups, which hold posts outside the store. A path inside the project is relative to it.
OUTSIDE_FILES = Value[list[Path]]("batch_files", list[Path], list)
# For each post that was taken down, the files that quoted it then.
QUOTING_FILES = ValuePerName(Value[list[Path]]("quoting:", list[Path], list))

# Corrections

# For a version's id and the stamp of an export, the stamps that the version had after each correction from there.
TAKEN_FROM_EXPORT = ValuePerName(Value[list[dict[str, str]]]("taken:", list[dict[str, str]], list))

# Review

ANNOTATORS = Value[list[str]]("annotators", list[str], list)
# How many people label each item. It is 0 until there is a team.
PER_ITEM = Value[int]("per_item", int, int)
TEAM_IN_FILE = Value[TeamInFile]("team_in_file", TeamInFile, TeamInFile)
GOLD_RULE = Value[GoldRule]("gold_rule", GoldRule, GoldRule)
# Pairs of names that look alike, and that the maintainer has shown to be two people.
DIFFERENT_PEOPLE = Value[list[tuple[str, str]]]("different_people", list[tuple[str, str]], list)
# For each person that tasks were exported for, the annotator behind each of Label Studio's user numbers.
LABEL_STUDIO_USERS = Value[dict[str, dict[str, str]]]("label_studio_users", dict[str, dict[str, str]], dict)
# Where the review page was last served.
REVIEW_ADDRESS = Value[str | None]("review_address", str | None, _nothing)
# The hashes of the returned sheets that an expansion has taken in.
SHEET_WAS_READ = ValuePerName(Value[bool]("sheet:", bool, bool))
# The share of the check items' labels that a worker must get right. It is 0 until there is a crowd.
PASS_SHARE = Value[float]("pass_share", float, float)
# What a crowd worker's check items and their order are derived from.
CROWD_SECRET = Value[str | None]("crowd_secret", str | None, _nothing)

# Releases and schedules

# How many scenes had labels at the last release.
LABELLED_AT_RELEASE = Value[int]("labelled_at_release", int, int)
# The last version that an expansion published.
PUBLISHED = Value[str | None]("published", str | None, _nothing)
# When the last scheduled expansion began, in seconds since 1970.
EXPANDED_AT = Value[float]("expanded_at", float, float)
