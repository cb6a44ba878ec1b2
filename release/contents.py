"""Decide all that a release will hold, before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.store.releases import Made
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.release.choosing import Choice, choose, choose_patch
from chiaroscuro.release.data_files import without_labels
from chiaroscuro.release.hard import hard_scenes
from chiaroscuro.release.history import Past
from chiaroscuro.release.lettering import with_options
from chiaroscuro.release.result import Changes, Order
from chiaroscuro.release.variants import variant_configs
from chiaroscuro.taxonomy.records import Row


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


def decide(project: Project, order: Order, version: str, out: Path, past: Past) -> Contents:
    last, variants = past.made, order.variants
    if order.patch:
        if not last:
            raise InputError("There is no release to patch yet. Make the first one without --patch.")
        alike = {"labels": last.labels, "paired": last.paired}
        project, variants = (
            project.with_config(project.config.overridden({"release": alike})),
            variants or last.variants,
        )
    settings = project.config.release
    # A forgotten flag must not publish the labels that the last release hid.
    hides = bool(last and last.hides_test_labels) if settings.hide_test_labels is None else settings.hide_test_labels
    choice = choose_patch(project, past) if order.patch else choose(project, past)
    rows = with_options(project, choice.rows, past, hides)
    if hides and not any(row.split == "test" for row in rows):
        raise InputError(
            "No scene is in the test split, so there are no labels to hide. Build more, or raise its ratio."
        )
    made = Made(
        labels=settings.labels,
        paired=settings.paired,
        hides_test_labels=hides,
        is_patch=order.patch,
        folder=out.absolute(),
        variants=variants and variants.absolute(),
        last_revision=scenes.last_revision(project.store),
    )
    changes = past.changes(rows, made)
    hard, scores = hard_scenes(rows, order.hard, project.taxonomy, version) if order.hard else ([], "")
    if order.patch and last and not order.hard:
        hard, scores = (
            [row.id for row in rows if row.id in last.hard and row.scene_id not in changes.changed],
            last.hard_scores,
        )
    configs = {"default": rows, "paired": choice.paired if settings.paired else []}
    configs |= {"hard": [row for row in rows if row.id in hard]}
    configs |= variant_configs(variants, rows, project.rules) if variants else {}
    shape = settings.model_dump(
        mode="json", exclude={"size", "generators", "prompt_hashes", "splits", "hide_test_labels"}
    )
    content = digest(shape, hides, {name: [row.model_dump_json() for row in own] for name, own in configs.items()})
    if hides:
        # A variant's very words tell the emotion.
        configs = {
            name: [without_labels(r) if r.split == "test" else r for r in own if not (r.split == "test" and r.variant)]
            for name, own in configs.items()
        }
    made = made.model_copy(update={"hard": tuple(hard), "hard_scores": scores, "content": content})
    return Contents(project, version, choice, rows, {name: own for name, own in configs.items() if own}, made, changes)
