"""What `release` is asked for, and what it reports."""

from enum import StrEnum
from pathlib import Path

from chiaroscuro.taxonomy.records import Record

DEFAULT_FOLDER = Path("releases")
KEY_SUFFIX = ".key.json"


class ReleaseOutcome(StrEnum):
    RELEASED = "released"
    DRY_RUN = "dry_run"
    # The previous version has just the same.
    UNCHANGED = "unchanged"


class PublishOutcome(StrEnum):
    PUBLISHED = "published"
    ALREADY_THERE = "already_there"
    CARD_UPDATED = "card_updated"
    DRY_RUN = "dry_run"


class Order(Record):
    """What holds for one release only, and so is not among the settings."""

    out: Path | None = None
    version: str | None = None
    variants: Path | None = None
    dry_run: bool = False
    patch: bool = False
    # Files of predictions, or folders of them.
    hard: tuple[Path, ...] = ()
    # Make no version unless a scene was added, removed or changed.
    needs_change: bool = False


class Changes(Record):
    previous: str | None
    added: list[str]
    removed: list[str]
    # The labels, the text or the chosen version differ.
    changed: list[str]
    # For each removed or changed scene.
    reasons: dict[str, str]
    # Whether a score on the test split, or on all rows if there is none, means the same as for the previous version.
    scores_comparable: bool | None
    unchanged_splits: list[str]
    # With hidden labels: the test scenes whose labels an earlier release or an imported set has shown.
    public_before: list[str]


class TestSplit(Record):
    scenes: int
    imported: int
    # Those whose labels no earlier release, imported set or practice item has shown.
    never_public: int
    # Of those, the hidden ones that were planned before the project had a secret.
    exposed: list[str]
    # In points of accuracy, the least lead of one model over another that the split will usually show.
    least_lead: float
    findings: list[str]


class Released(Record):
    version: str
    folder: Path
    outcome: ReleaseOutcome
    scenes: int
    labels: str
    splits: dict[str, int]
    emotions: dict[str, int]
    split_emotions: dict[str, dict[str, int]]
    left_out: dict[str, int]
    wanted_next: dict[str, int]
    size_with_all: int
    previous: str | None
    added: int
    removed: int
    changed: int
    changes: Changes
    key: Path | None
    hard: int | None
    # What the card says of the audit, a line for each finding.
    findings: list[str]
    test: TestSplit | None
    imported_test_left_out: list[str]
    warnings: list[str]


class Publishing(Record):
    folder: Path
    repo: str
    public: bool = False
    dry_run: bool = False
    allow_older: bool = False
    # Make the repository public although its history shows labels that are now hidden.
    open_history: bool = False
    # Replace the card although it was edited on the Hub.
    overwrite_card: bool = False
    # Markdown for the card. With it, no data is sent.
    leaderboard: Path | None = None
    # The project that made the release, if the folder is not in its `releases`.
    project: Path | None = None


class Published(Record):
    repo: str
    url: str
    tag: str
    private: bool
    files: list[str]
    # Files of an earlier release that this one lacks, and files of the user's own that it replaces.
    removed: list[str] = []
    overwritten: list[str] = []
    drops_leaderboard: bool = False
    # Its scenes whose posts were taken down after it was made.
    taken_down: int = 0
    # Without a token, a dry run cannot look at the repository.
    looked: bool = False
    outcome: PublishOutcome


def key_beside(folder: Path) -> Path:
    return folder.resolve().with_name(f"{folder.resolve().name}{KEY_SUFFIX}")
