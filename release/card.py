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
from chiaroscuro.evaluation.report.plots import as_svg
from chiaroscuro.evaluation.report.sections import Table, plain_markdown
from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.generation.guided_style import GUIDED_RELATION
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import posts, review, scenes, standing
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.release.contents import Contents
from chiaroscuro.release.data_files import HUB_SPLITS, Layout
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.taxonomy.records import Row

_PARTS = {"Built scenes": False, "Imported scenes": True}
_SETTLED = ("agreed", "majority", "ruled")
Audits = dict[str, Audit]
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 10**9: "100K<n<1M"}


def citation(settings: Release, version: str) -> str:
    author = f"  author = {{{' and '.join(settings.authors)}}},\n" if settings.authors else ""
    return f"@misc{{{settings.name},\n  title = {{{settings.name}}},\n{author}  note = {{Version {version}}}\n}}"


def audits_of(contents: Contents) -> Audits:
    """An imported set's faults are not those of the scenes built here, so each part has an audit of its own."""
    return {
        part: audit(rows, contents.project) for part, rows in _parts(contents.project, contents.public_rows).items()
    }


def _parts(project: Project, rows: Sequence[Row]) -> dict[str, list[Row]]:
    imported = scenes.imported_ids(project.store)
    parts = {name: [row for row in rows if (row.scene_id in imported) == kind] for name, kind in _PARTS.items()}
    return {name: own for name, own in parts.items() if own}


def write_card(
    folder: Path, contents: Contents, manifest: Manifest, layout: Layout, audits: Audits, has_answers: bool
) -> None:
    project, rows, public = contents.project, contents.rows, contents.public_rows
    store, settings, taxonomy, parts = project.store, project.config.release, project.taxonomy, _parts(project, rows)
    built, imported = (parts.get(name, []) for name in _PARTS)
    counts = Counter((row.split, label) for row in public for label in row.version.labels or ())
    shown = [split for split in HUB_SPLITS if any(row.split == split for row in public)]
    plot = view.count_bars({name: sum(counts[split, name] for split in shown) for name in taxonomy.emotions})
    if plot:
        write_text(folder / "balance.svg", as_svg(plot))
    balance = Table(
        header=["Emotion", "Valence", "When it applies", *(HUB_SPLITS[split] for split in shown)],
        rows=[
            [name, own.valence, own.trigger, *(counts[s, name] for s in shown)]
            for name, own in taxonomy.emotions.items()
        ],
    )
    models = {one.name: f"{one.name} ({project.config.resolved(one).public_name})" for one in project.config.generators}
    generators = Counter((row.provenance.generator or "not recorded", row.provenance.prompt_hash) for row in built)
    items = {item.version_id: item for item in review.items_where(store, "TRUE")}
    reviewed = [(items[row.id], row) for row in rows if row.id in items and items[row.id].state in _SETTLED]
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"plain": plain_markdown, "of": plural}
    card = environment.from_string(Path(__file__).with_name("card.md.j2").read_text(encoding="utf-8")).render(
        header=yaml.safe_dump(_header(settings, len(rows), layout), sort_keys=False, allow_unicode=True),
        settings=settings,
        ingest=project.config.ingest,
        manifest=manifest,
        splits={HUB_SPLITS[split]: count for split, count in manifest.splits.items()},
        configs=contents.configs,
        made=contents.made,
        has_answers=has_answers,
        has_plot=bool(plot),
        example=next((row.version for row in public if row.split == "train"), None),
        balance=balance.as_markdown(),
        audits=[
            (part, own, view.findings_table(own), view.baselines_section(own, taxonomy)) for part, own in audits.items()
        ],
        generators=Table(
            header=["Generator", "Prompt hash", "Scenes"],
            rows=[[models.get(name, name), hash, n] for (name, hash), n in generators.most_common()],
        ).as_markdown(),
        built=len(built),
        guided=sum(row.version.cause_effect_relation == GUIDED_RELATION for row in rows),
        edited=len(scenes.revised_since(store, 0).keys() & {row.scene_id for row in rows}),
        imported=len(imported),
        from_chiaro=sum(row.scene_id.startswith("chiaro_") for row in imported),
        from_samples=not store.get(standing.OWN_SOURCES),
        from_reddit=posts.are_from_reddit(store, [row.provenance.source_id or "" for row in built]),
        judged=Counter(row.judge for row in rows),
        work=status(project).work,
        rule=standing.gold_rule(store),
        settled=Counter(item.state for item, _ in reviewed),
        people=sorted({item.needed for item, _ in reviewed}),
        agreements={
            part: agreement(own, taxonomy)
            for part, own in parts.items()
            if any(len(row.annotations) > 1 for row in own)
        },
        changes=contents.changes,
        citation=citation(settings, manifest.version),
    )
    write_text(folder / "README.md", re.sub(r"\n{3,}", "\n\n", card))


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
    }
