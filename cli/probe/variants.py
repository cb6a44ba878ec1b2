from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.probe import common
from chiaroscuro.errors import missing_extra


@options.reads_files
@options.logged("probe variants")
def variants(
    file: common.Texts,
    folder: options.Folder = options.HERE,
    writer: Annotated[str | None, Option(help="Writes the variants. --model by default.", metavar="M")] = None,
    out: Annotated[Path | None, Option(help="For the variants. In probes/ by default.", metavar="FILE")] = None,
    encoder: common.Encoder = common.MINILM,
    text_column: common.TextColumn = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = None,
    html: common.Page = None,
    json: options.Json = False,
    *,
    calling: options.Testing,
) -> None:
    """Write explicit and conflicted variants, and see how a model's answers change."""
    from chiaroscuro.evaluation.benchmark.questions import emotions_of, questions
    from chiaroscuro.evaluation.people import read_texts
    from chiaroscuro.evaluation.probes import embedding
    from chiaroscuro.evaluation.probes.retelling import retell, write_variants
    from chiaroscuro.evaluation.probes.variants import probe
    from chiaroscuro.evaluation.rows import chosen, subset_name
    from chiaroscuro.pipeline.support.console import notify

    options.check_outputs([file], html, table=out)
    everything = read_texts(file, text_column)
    name = subset_name(file, split, limit)
    project = options.project_for_calls(folder, seed, calling)
    rows = chosen(everything, split, limit, project.config.seed or 0)
    reader = common.respondent_for(project, calling.model)
    author = reader.beside(writer) if writer else reader
    feature = "Comparing open-ended answers"
    embed = embedding.load_encoder(encoder, feature) if embedding.is_available() else None
    if not embed:
        notify(f"Left out: {missing_extra('probe', feature)}")
    emotions = emotions_of(everything, project.taxonomy)
    retold = retell(author, rows, emotions)
    out = out or common.default_path(folder, ".jsonl", "variants", name)
    write_variants(out, retold.variants)
    probed = probe(reader, questions(rows, project, emotions), retold.variants, emotions, embed)
    page = html or common.default_path(folder, ".html", "variants", name, reader.name)
    common.report(
        f"Variants, read by {reader.name}", probed, page, json, [*{reader, author}], [out], **retold.discarded
    )
