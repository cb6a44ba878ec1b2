"""A project folder: its settings, its vocabulary and its store."""

import importlib
import importlib.util
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.records import GoldRule
from chiaroscuro.pipeline.store import decisions, remembered, runs, standing, workers
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import moved_to_memory, open_store
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy, load_taxonomy
from chiaroscuro.taxonomy.lexicon import LEXICON_FILE, PEOPLE_FILE, Lexicon, People
from chiaroscuro.taxonomy.names import load_names
from chiaroscuro.taxonomy.records import CONTRASTS, NEUTRAL, Row
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion
from chiaroscuro.validators.rules import CustomValidator, Rules

CONFIG_NAME = "chiaroscuro.yaml"
STORE_NAME = "store.sqlite"
_IGNORED = Path(__file__).with_name("gitignore.txt")
_TEMPLATE = Path(__file__).with_name("template.yaml")


@dataclass(frozen=True)
class Project:
    folder: Path
    config: Config
    # What was given for this run alone. `config` has it on top of the file's settings.
    flags: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path | str, *, create: bool = False, **flags: Any) -> Self:
        folder = Path(folder).expanduser()
        path = folder / CONFIG_NAME
        if not path.exists():
            if not create and not (folder / STORE_NAME).exists():
                raise InputError(f"{folder}: no {CONFIG_NAME} here. Name a project with -p, or start one with `init`.")
            Config().overridden(flags)  # A bad flag must leave no folder behind.
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                keep_out_of_git(folder)
            path.write_text(_TEMPLATE.read_text(encoding="utf-8"), encoding="utf-8")
        return cls(folder, load_yaml(path, Config).overridden(flags), flags)

    @classmethod
    def open_or_default(cls, folder: Path | str | None, **flags: Any) -> Self:
        """For commands that work on a file: the named project's settings, the current folder's, or the defaults."""
        if folder is not None or Path(CONFIG_NAME).exists():
            return cls.open(folder or ".", **flags)
        return cls(Path(), Config().overridden(flags))

    def with_config(self, config: Config) -> Self:
        """The same project on the same connection, so that one transaction can cover both."""
        changed = replace(self, config=config)
        vars(changed)["store"] = self.store
        return changed

    def for_rows(self, rows: Iterable[Row]) -> Self:
        """The project with the settings that these rows need. A mixed set from elsewhere needs every contrast."""
        if self.taxonomy.is_mixed or self.taxonomy.valence(NEUTRAL) or not any(row.is_of_a_mixed_set for row in rows):
            return self
        return replace(self, config=self.config.overridden({"weights": {"contrasts": dict.fromkeys(CONTRASTS, 1)}}))

    def path(self, relative: Path | None) -> Path | None:
        """Where a path in the settings leads. It is relative to the project's folder."""
        if relative is None:
            return None
        return self.folder / relative.expanduser()

    def relative(self, path: Path) -> Path:
        """How to store a path: from the project's folder if it lies there, so that a copy refers to its own files."""
        resolved = path.resolve()
        folder = self.folder.resolve()
        return resolved.relative_to(folder) if resolved.is_relative_to(folder) else resolved

    @cached_property
    def store(self) -> Store:
        store = open_store(self.folder / STORE_NAME)
        if store.is_read_only and (self.config.review.crowd or self.gold_rule != standing.gold_rule(store)):
            store = moved_to_memory(store)
            self.adopt_review_rules(store)
            store.forbid_writing()
        runs.attach(store, self.folder)
        self.adopt_review_rules(store)
        return store

    def adopt_review_rules(self, store: Store) -> None:
        """Whichever command comes first after a rule was changed counts by the new one."""
        decisions.adopt_gold_rule(store, self.gold_rule)
        if crowd := self.config.review.crowd:
            workers.adopt_pass_share(store, crowd.pass_share)

    @property
    def gold_rule(self) -> GoldRule:
        return GoldRule(majority=self.config.review.rule == "majority", tiebreak=self.config.review.tiebreak)

    def enter_log(self) -> None:
        """A run is logged from when it first opens the store, which some would do late or never."""
        _ = self.store

    @cached_property
    def taxonomy(self) -> Taxonomy:
        taxonomy = load_taxonomy(self.path(self.config.files.taxonomy)).with_contrasts(self.config.weights.of_contrasts)
        self._check_weights("emotions", list(taxonomy.emotions))
        self._check_weights("scenario_types", list(taxonomy.scenario_types))
        if self.config.files.taxonomy:
            return taxonomy
        # The packaged exclusions give way where the project's weights would leave a pair no type at all.
        weights = self.config.weights.scenario_types
        for pair in taxonomy.pairs():
            if all(weights.get(name) == 0 for name in taxonomy.types_for(pair)):
                return taxonomy.model_copy(update={"exclude": ()})
        return taxonomy

    def _check_weights(self, section: str, known: list[str]) -> None:
        for name in getattr(self.config.weights, section):
            if name not in known:
                raise InputError(
                    f"{self.folder / CONFIG_NAME}: weights.{section} has '{name}', which the taxonomy lacks. "
                    + suggestion(name, known)
                )

    @cached_property
    def rules(self) -> Rules:
        files = self.config.files
        leakage = self.config.leakage
        return Rules(
            taxonomy=self.taxonomy,
            lexicon=load_yaml(self.path(files.lexicon) or LEXICON_FILE, Lexicon),
            people=load_yaml(self.path(files.people) or PEOPLE_FILE, People),
            names=load_names(self.path(files.names)),
            add_terms=leakage.add,
            allow_terms=leakage.allow,
            nrc_gate=leakage.nrc_gate,
            custom=tuple(map(self._load_validator, self.config.validators)),
        )

    @cached_property
    def rules_as_packaged(self) -> Rules:
        """What would hold if the project had its own emotions and names, but no rule of its own."""
        return replace(packaged_rules(), taxonomy=self.taxonomy, names=self.rules.names)

    @property
    def seed(self) -> int:
        """The seed that was asked for, or else the one that the project was planned with."""
        if self.config.seed is not None:
            return self.config.seed
        return remembered.SEED.get(self.store)

    @property
    def secret_seed(self) -> int:
        """The seed for whatever could tell a label. A release states the plain seed, so that will not do alone."""
        return self.with_secret(self.seed)

    def with_secret(self, seed: int) -> int:
        return int(digest(self._secret, seed, length=32), 16)

    @cached_property
    def _secret(self) -> str:
        return remembered.SECRET.get(self.store)

    @cached_property
    def file_config(self) -> Config:
        """The settings as the file has them, without this run's flags."""
        path = self.folder / CONFIG_NAME
        return load_yaml(path, Config) if path.exists() else Config()

    def flag(self, section: str, name: str) -> Any:
        """What this run was given for a setting, or None."""
        return (self.flags.get(section) or {}).get(name)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock when its holder dies, so a crash blocks nobody."""
        lock = FileLock(self.folder.resolve() / ".lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise Stopped(f"{self.folder}: another run is changing this project. Try again when it ends.") from None
        try:
            yield
        finally:
            lock.release()

    def _load_validator(self, reference: str) -> CustomValidator:
        source, _, name = reference.rpartition(":")
        try:
            spec = importlib.util.spec_from_file_location(Path(source).stem, self.folder / source)
            if spec and spec.loader:
                module = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(module)
            else:
                module = importlib.import_module(source)
            validator: CustomValidator = getattr(module, name)
        except Exception as error:  # The user's code may raise anything.
            raise InputError(
                f"Could not load the validator '{reference}' ({type(error).__name__}: {error}). "
                "Write it as file.py:function or package.module:function."
            ) from error
        return validator


def keep_out_of_git(folder: Path) -> None:
    """Add to the folder's .gitignore the lines that it lacks."""
    path = folder / ".gitignore"
    there = path.read_bytes() if path.exists() else b""
    lacking = [line for line in _IGNORED.read_bytes().splitlines() if line not in there.splitlines()]
    if not lacking:
        return
    start = there.rstrip() + b"\n" if there else b""
    path.write_bytes(start + b"\n".join(lacking) + b"\n")


@cache
def packaged_rules() -> Rules:
    return Project(Path(), Config()).rules
