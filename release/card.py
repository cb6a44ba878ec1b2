"""The dataset card, filled in from the project's own records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined

from chiaroscuro.evaluation.agreement import agreement
from chiaroscuro.evaluation.audit import view
from chiaroscuro.evaluation.audit.audit import audit
from chiaroscuro.evaluation.report.plots import as_svg
from chiaroscuro.evaluation.report.sections import Table, plain_markdown
from chiaroscuro.pipeline.config import Release
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.generation.guided_style import GUIDED_RELATION
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes, standing
from chiaroscuro.release.choosing import Choice
from chiaroscuro.release.data_files import Layout
from chiaroscuro.release.history import Changes
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.taxonomy.records import Row

_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 10**9: "100K<n<1M"}


def citation(settings: Release, version: str) -> str:
    author = f"  author = {{{' and '.join(settings.authors)}}},\n" if settings.authors else ""
    return f"@misc{{{settings.name},\n  title = {{{settings.name}}},\n{author}  note = {{Version {version}}}\n}}"


def write_card(
    folder: Path,
    project: Project,
    choice: Choice,
    manifest: Manifest,
    configs: Mapping[str, Sequence[Row]],
    layout: Layout,
    changes: Changes,
) -> None:
    rows, settings, taxonomy = choice.rows, project.config.release, project.taxonomy
    report = audit(rows, project)
    if plot := view.count_bars(report.balance["emotions"]):
        write_text(folder / "balance.svg", as_svg(plot))
    header = {
        "pretty_name": settings.name,
        "license": settings.license,
        "language": ["en"],
        "task_categories": ["text-classification"],
        "tags": ["emotion", "synthetic"],
        "annotations_creators": ["other" if settings.labels == "gold" else "machine-generated"],
        "size_categories": [next(name for limit, name in _SIZES.items() if len(rows) < limit)],
        "configs": [
            {"config_name": config, "data_files": [{"split": split, "path": path} for split, path in files.items()]}
            for config, files in layout.items()
        ],
    }
    imported = scenes.imported_ids(project.store) & {row.scene_id for row in rows}
    generators = Counter((row.provenance.generator or "not recorded", row.provenance.prompt_hash) for row in rows)
    models = {one.name: f"{one.name} ({project.config.resolved(one).public_name})" for one in project.config.generators}
    findings, baselines = view.findings_table(report), view.baselines_section(report, taxonomy)
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["plain"] = plain_markdown
    card = environment.from_string(Path(__file__).with_name("card.md.j2").read_text(encoding="utf-8")).render(
        header=yaml.safe_dump(header, sort_keys=False, allow_unicode=True),
        settings=settings,
        manifest=manifest,
        configs=configs,
        example=rows[0].version,
        taxonomy=taxonomy,
        report=report,
        findings=findings and findings.as_markdown(),
        baselines=baselines,
        generators=Table(
            header=["Generator", "Prompt hash", "Scenes"],
            rows=[[models.get(name, name), hash, n] for (name, hash), n in generators.most_common()],
        ).as_markdown(),
        guided=sum(row.version.cause_effect_relation == GUIDED_RELATION for row in rows),
        imported=len(imported),
        from_chiaro=sum(id.startswith("chiaro_") for id in imported),
        from_samples=not project.store.get(standing.OWN_SOURCES),
        judged=Counter(row.judge for row in rows),
        work=status(project).work,
        agreement=agreement(rows, taxonomy) if any(len(row.annotations) > 1 for row in rows) else None,
        left_out=choice.left_out,
        changes=changes,
        citation=citation(settings, manifest.version),
    )
    write_text(folder / "README.md", card)
