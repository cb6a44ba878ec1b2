from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.probe import common as c
from chiaroscuro.errors import missing_extra


@o.reads_files
@o.logged("probe variants")
def variants(
    file: c.Texts,
    folder: o.Folder = o.HERE,
    writer: Annotated[str | None, Option(help="Writes the variants. --model by default.", metavar="M")] = None,
    out: Annotated[Path | None, Option(help="For the variants. In probes/ by default.", metavar="FILE")] = None,
    encoder: c.Encoder = c.MINILM,
    text_column: c.TextColumn = None,
    split: o.Split = None,
    limit: o.Limit = None,
    seed: o.Seed = None,
    html: c.Page = None,
    json: o.Json = False,
    *,
    calling: o.Testing,
) -> None:
    """Write explicit and conflicted variants, and see how a model's answers change."""
    from chiaroscuro.evaluation.asking import respondents
    from chiaroscuro.evaluation.benchmark.questions import emotions_of, questions
    from chiaroscuro.evaluation.people import read_texts
    from chiaroscuro.evaluation.probes import embedding
    from chiaroscuro.evaluation.probes.retelling import retell, write_variants
    from chiaroscuro.evaluation.probes.variants import probe
    from chiaroscuro.evaluation.rows import chosen
    from chiaroscuro.pipeline.support.console import notify

    o.check_outputs([file], html, table=out)
    everything, name = read_texts(file, text_column), o.subset_name(file, split, limit)
    project = o.project_for_calls(folder, seed, calling)
    rows = chosen(everything, split, limit, project.config.seed or 0)
    reader, *_ = respondents(project, [calling.model] if calling.model else [])
    author = reader.beside(writer) if writer else reader
    feature = "Comparing open-ended answers"
    embed = embedding.load_encoder(encoder, feature) if embedding.is_available() else None
    if not embed:
        notify(f"Left out: {missing_extra('probe', feature)}")
    emotions = emotions_of(everything, project.taxonomy)
    retold, out = retell(author, rows, emotions), out or c.default_path(folder, ".jsonl", "variants", name)
    write_variants(out, retold.variants)
    probed = probe(reader, questions(rows, project, emotions), retold.variants, emotions, embed)
    page = html or c.default_path(folder, ".html", "variants", name, reader.name)
    c.report(f"Variants, read by {reader.name}", probed, page, json, [*{reader, author}], [out], **retold.discarded)
