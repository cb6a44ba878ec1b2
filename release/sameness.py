"""Tell whether a release would be the same as the last one."""

from collections.abc import Mapping, Sequence
from typing import Any

from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Row

# Stores hold hashes of exactly these fields. They are listed, and not taken from the records, so that a record can
# gain a field without making every stored release look changed.
_SETTINGS = {
    "name", "license", "authors", "notes", "labels", "paired", "source", "source_terms", "contact", "annotators",
    "guidelines", "pay", "repo", "public",
}  # fmt: skip
# These count only where they are set.
_LATER_SETTINGS = {"card", "date", "use_cases", "social_impact"}
_ROW: dict[str, Any] = {
    "id": True,
    "scene_id": True,
    "version": {
        "sentence": True,
        "agents": {"__all__": {"role", "emotion", "evidence", "gold"}},
        "mode": True,
        "cause_span": True,
        "cause_effect_relation": True,
    },
    "provenance": {"scenario_type", "source_id", "generator", "prompt_hash"},
    "split": True,
    "judge": True,
    "annotations": True,
    "options": True,
    "variant": True,
    "spoken": True,
    "hidden": True,
}


def content_hash(settings: Release, hides_test_labels: bool, configs: Mapping[str, Sequence[Row]]) -> str:
    """A hash of a release's rows, and of the settings that show in its files."""
    rows = {name: [row.model_dump_json(include=_ROW) for row in config] for name, config in configs.items()}
    shown = settings.model_dump(mode="json", include=_SETTINGS)
    shown |= settings.model_dump(mode="json", include=_LATER_SETTINGS, exclude_defaults=True)
    return digest(shown, hides_test_labels, rows)
