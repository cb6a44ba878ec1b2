"""Decide all that a release will hold, before anything is written."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.store.releases import Made
from chiaroscuro.release.choosing import Choice, choose, choose_patch
from chiaroscuro.release.data_files import without_labels
from chiaroscuro.release.hard import Hard, hard_scenes
from chiaroscuro.release.history import Past
from chiaroscuro.release.lettering import with_options
from chiaroscuro.release.result import Changes, Order
from chiaroscuro.release.sameness import content_hash
from chiaroscuro.release.variants import variant_configs
from chiaroscuro.taxonomy.records import NEUTRAL, Row


@dataclass(frozen=True)
class Contents:
    # With the settings that hold for this release.
    project: Project
    version: str
    choice: Choice
    # One version of each scene, with its labels even where the public files have none.
    rows: list[Row]
    # What goes into the public files, by config.
    configs: dict[str, list[Row]]
    made: Made
    changes: Changes

    @property
    def public_rows(self) -> list[Row]:
        """Those whose labels anyone can see."""
        return [row for row in self.configs["default"] if not row.hidden]

    @property
    def with_fewer_options(self) -> int:
        """How many scenes of a mixed set do not offer neutral."""
        if not self.project.taxonomy.is_mixed:
            return 0
        return sum(1 for row in self.rows if NEUTRAL not in row.options[0].values())


def decide(project: Project, order: Order, version: str, out: Path, past: Past) -> Contents:
    if order.patch:
        project, order = _like_the_last(project, order, past)
    settings = project.config.release
    hides = _hides_test_labels(project, past)

    choice = choose_patch(project, past) if order.patch else choose(project, past, hides)
    rows = with_options(project, choice.rows, past, hides)
    if hides and not any(row.split == "test" for row in rows):
        raise InputError(
            "No scene is in the test split, so there are no labels to hide. Build more, or raise its ratio."
        )
    made = Made(
        labels=settings.labels,
        paired=settings.paired,
        hides_test_labels=hides,
        hiding_in_file=project.file_config.release.hide_test_labels,
        is_patch=order.patch,
        folder=project.relative(out),
        variants=project.relative(order.variants) if order.variants else None,
        last_revision=scenes.last_revision(project.store),
    )
    changes = past.changes(rows, made)

    hard = Hard([], "")
    if order.hard:
        hard = hard_scenes(rows, order.hard, project.taxonomy, version)
    elif order.patch and past.made:
        still_hard = [row.id for row in rows if row.id in past.made.hard and row.scene_id not in changes.changed]
        hard = Hard(still_hard, past.made.hard_scores)

    configs = {
        "default": rows,
        "paired": choice.paired if settings.paired else [],
        "hard": [row for row in rows if row.id in hard.ids],
    }
    if order.variants:
        configs |= variant_configs(order.variants, rows, project.rules)
    content = content_hash(settings, hides, configs)
    made = made.model_copy(update={"hard": tuple(hard.ids), "hard_scores": hard.account, "content": content})

    with_its_contrast = project.taxonomy.with_its_contrast
    rows = list(map(with_its_contrast, rows))
    configs = {name: _with_the_options_of(rows, map(with_its_contrast, config)) for name, config in configs.items()}
    if hides:
        configs = {name: _with_test_labels_hidden(config) for name, config in configs.items()}
    not_empty = {name: config for name, config in configs.items() if config}
    return Contents(project, version, choice, rows, not_empty, made, changes)


def _like_the_last(project: Project, order: Order, past: Past) -> tuple[Project, Order]:
    """A patch has the labels and the configs of the release that it corrects."""
    if not past.made:
        raise InputError("There is no release to patch yet. Make the first one without --patch.")
    config = project.config.overridden({"release": {"labels": past.made.labels, "paired": past.made.paired}})
    return project.with_config(config), order.model_copy(
        update={"variants": order.variants or project.path(past.made.variants)}
    )


def _hides_test_labels(project: Project, past: Past) -> bool:
    """A flag decides, or else a setting that is new since the last release. Otherwise what was hidden stays so."""
    flag: bool | None = project.flag("release", "hide_test_labels")
    if flag is not None:
        return flag
    setting = project.config.release.hide_test_labels
    # The last in time, which may be a release candidate, and not the one with the highest number.
    last = past.latest_made
    if setting:
        return True
    was_switched_off_since = setting is False and last is not None and last.hiding_in_file is not False
    if was_switched_off_since:
        return False
    never_released = scenes.came_hidden(project.store) - past.ever.keys()
    return bool(never_released) or (last is not None and last.hides_test_labels)


def _with_the_options_of(lettered: list[Row], rows: Iterable[Row]) -> list[Row]:
    """Give a scene's other version and its variants the options of the version that stands for it."""
    options = {row.scene_id: row.options for row in lettered}
    return [row.model_copy(update={"options": options[row.scene_id]}) for row in rows]


def _with_test_labels_hidden(rows: list[Row]) -> list[Row]:
    """A test scene's variants are left out, because their very words tell the emotion."""
    public = []
    for row in rows:
        if row.split != "test":
            public.append(row)
        elif not row.variant:
            public.append(without_labels(row))
    return public
