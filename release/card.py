"""The dataset card, filled in from the project's own records."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined

from chiaroscuro.evaluation.agreement import agreement
from chiaroscuro.evaluation.audit import view
from chiaroscuro.evaluation.audit.audit import Audit, audit
from chiaroscuro.evaluation.report.plots import drawn
from chiaroscuro.evaluation.report.sections import Table, plain_markdown
from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.generation.guided_style import GUIDED_RELATION
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.plan.quotas import emotion_shares
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ItemState
from chiaroscuro.pipeline.store import exposure, posts, remembered, review, scenes, standing
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.release.contents import Contents
from chiaroscuro.release.data_files import HUB_SPLITS, Layout
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row

BUILT = "Built scenes"
IMPORTED = "Imported scenes"
_TEMPLATE = Path(__file__).with_name("card.md.j2")
_SETTLED = (ItemState.AGREED, ItemState.MAJORITY, ItemState.RULED)
Audits = dict[str, Audit]
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 10**9: "100K<n<1M"}


def citation(settings: Release, version: str) -> str:
    author = f"  author = {{{' and '.join(settings.authors)}}},\n" if settings.authors else ""
    return f"@misc{{{settings.name},\n  title = {{{settings.name}}},\n{author}  note = {{Version {version}}}\n}}"


def limits(contents: Contents) -> list[str]:
    project = contents.project
    weights = project.config.weights
    has_unbalanced_part = project.config.release.keep_imported and IMPORTED in _parts(project, contents.rows)
    emotions = "The emotions of the built scenes" if has_unbalanced_part else "The emotions"
    is_weighted = any(len(set(shares.values())) > 1 for shares in emotion_shares(project.taxonomy, weights))
    design = "follow weights that the maintainer chose" if is_weighted else "are balanced by design"
    return [
        "The sentences are model-written English and carry their generators' habits. A model like the generator may "
        "score higher.",
        "The scenes are written to be clear, so a strong model may score near 100.",
        "Each person has one label from a fixed list, though real feelings are mixed and vary between people and "
        "cultures.",
        f"{emotions} {design}, so their frequencies say nothing about life.",
        "The people are invented. The set is for research on language models, not for judging anyone's feelings.",
    ]


def audits_of(project: Project, rows: Sequence[Row], checks_balance: bool = True) -> Audits:
    """An imported set's faults are not those of the scenes built here, so each part has an audit of its own."""
    return {name: audit(part, project, checks_balance=checks_balance) for name, part in _parts(project, rows).items()}


def _parts(project: Project, rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows that were built here and those that were imported, if there are any."""
    imported = scenes.imported_ids(project.store)
    parts = {
        BUILT: [row for row in rows if row.scene_id not in imported],
        IMPORTED: [row for row in rows if row.scene_id in imported],
    }
    return {name: part for name, part in parts.items() if part}


def write_card(
    folder: Path, contents: Contents, manifest: Manifest, layout: Layout, audits: Audits, has_answers: bool
) -> None:
    project = contents.project
    settings = project.config.release
    public = contents.public_rows
    counts = Counter(label for row in public for label in row.version.labels or ())
    hidden = {row.scene_id for row in contents.configs["default"] if row.hidden}
    plot = view.count_bars({name: counts[name] for name in project.taxonomy.emotions})
    if plot:
        write_text(folder / "balance.svg", drawn(plot, "svg").decode())

    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"plain": plain_markdown, "of": plural}
    card = environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        header=yaml.safe_dump(_header(settings, len(contents.rows), layout), sort_keys=False, allow_unicode=True),
        settings=settings,
        ingest=project.config.ingest,
        manifest=manifest,
        splits={HUB_SPLITS[split]: count for split, count in manifest.splits.items()},
        configs=contents.configs,
        made=contents.made,
        has_answers=has_answers,
        has_plot=bool(plot),
        public_counts=[counts[name] for name in project.taxonomy.emotions if not project.taxonomy.is_neutral(name)],
        exposed=len(hidden & exposure.planned_from_the_seed(project.store) - set(contents.changes.public_before)),
        example=next((row.version for row in public if row.split == "train"), None),
        balance=_balance_table(public, project.taxonomy).as_markdown(),
        audits=[
            (part, report, view.findings_table(report), view.baselines_section(report, project.taxonomy))
            for part, report in audits.items()
        ],
        limits=limits(contents),
        is_mixed=project.taxonomy.is_mixed,
        contrasts=Counter(row.version.contrast for row in public),
        with_fewer_options=contents.with_fewer_options,
        changes=contents.changes,
        citation=citation(settings, manifest.version),
        **_about_the_origin(project, contents.rows),
        **_about_the_review(project, contents.rows),
    )
    write_text(folder / "README.md", re.sub(r"\n{3,}", "\n\n", card))


def _balance_table(rows: Sequence[Row], taxonomy: Taxonomy) -> Table:
    counts = Counter((row.split, label) for row in rows for label in row.version.labels or ())
    splits = [split for split in HUB_SPLITS if any(row.split == split for row in rows)]
    return Table(
        header=["Emotion", "Valence", "When it applies", *(HUB_SPLITS[split] for split in splits)],
        rows=[
            [name, emotion.valence, emotion.trigger, *(counts[split, name] for split in splits)]
            for name, emotion in taxonomy.emotions.items()
        ],
    )


def _about_the_origin(project: Project, rows: Sequence[Row]) -> dict[str, object]:
    """The template's variables for where the scenes come from."""
    store = project.store
    parts = _parts(project, rows)
    built = parts.get(BUILT, [])
    imported = parts.get(IMPORTED, [])
    return {
        "generators": _generators_table(project, built).as_markdown(),
        "built": len(built),
        "guided": sum(1 for row in rows if row.version.cause_effect_relation == GUIDED_RELATION),
        "edited": len(scenes.revised_since(store, 0).keys() & {row.scene_id for row in rows}),
        "imported": len(imported),
        "from_chiaro": sum(1 for row in imported if row.scene_id.startswith("chiaro_")),
        "from_topics": sum(1 for row in built if row.provenance.topic),
        "topics": len({row.provenance.topic for row in built} - {None}),
        "from_samples": not remembered.OWN_SOURCES.get(store),
        "from_reddit": posts.are_from_reddit(store, [row.provenance.source_id or "" for row in built]),
        "judged": Counter(row.judge for row in rows),
        "work": status(project).work,
    }


def _generators_table(project: Project, rows: Sequence[Row]) -> Table:
    config = project.config
    with_model = {
        generator.name: f"{generator.name} ({config.resolved(generator).public_name})"
        for generator in config.generators
    }
    counts = Counter((row.provenance.generator or "not recorded", row.provenance.prompt_hash) for row in rows)
    return Table(
        header=["Generator", "Prompt hash", "Scenes"],
        rows=[[with_model.get(name, name), hash, count] for (name, hash), count in counts.most_common()],
    )


def _about_the_review(project: Project, rows: Sequence[Row]) -> dict[str, object]:
    """The template's variables for who labelled the scenes."""
    released = {row.id for row in rows}
    items = review.items_where(project.store, "TRUE")
    settled = [item for item in items if item.version_id in released and item.state in _SETTLED]
    agreements = {}
    for name, part in _parts(project, rows).items():
        if any(len(row.annotations) > 1 for row in part):
            agreements[name] = agreement(part, project.taxonomy)
    return {
        "rule": standing.gold_rule(project.store),
        "settled": Counter(item.state for item in settled),
        "people": sorted({item.needed for item in settled}),
        "agreements": agreements,
    }


def _header(settings: Release, size: int, layout: Layout) -> dict[str, object]:
    return {
        "pretty_name": settings.name,
        "license": settings.license,
        "language": ["en"],
        "task_categories": ["text-classification"],
        "tags": ["emotion", "synthetic"],
        "annotations_creators": ["other" if settings.labels == "gold" else "machine-generated"],
        "size_categories": [next(name for limit, name in _SIZES.items() if size < limit)],
        "configs": [
            {"config_name": config, "data_files": [{"split": split, "path": path} for split, path in files.items()]}
            for config, files in layout.items()
        ],
        **settings.model_dump(mode="json")["card"],
    }
