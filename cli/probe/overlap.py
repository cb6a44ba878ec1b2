from typing import Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.probe import common as c


@o.reads_files
@o.logged("probe overlap")
def overlap(
    file: c.Texts,
    folder: o.Folder = o.HERE,
    generator: Annotated[
        str | None, Option(help="The model that wrote the set. The project's by default.", metavar="M")
    ] = None,
    samples: Annotated[int, Option(min=1, help="Lists to draw for each emotion.", metavar="N")] = 10,
    sizes: Annotated[
        list[str] | None, Option("--size", help="A model's billions of parameters. May be repeated.", metavar="M=N")
    ] = None,
    encoder: c.Encoder = c.MINILM,
    text_column: c.TextColumn = None,
    split: o.Split = None,
    limit: o.Limit = None,
    seed: o.Seed = None,
    html: c.Page = None,
    json: o.Json = False,
    *,
    calling: o.Comparing,
) -> None:
    """Set each model's likeness to the generator beside its accuracy, to warn of a set that favours its own kind."""
    from chiaroscuro.evaluation.asking import respondents
    from chiaroscuro.evaluation.benchmark.questions import emotions_of, questions
    from chiaroscuro.evaluation.people import read_texts
    from chiaroscuro.evaluation.probes.embedding import load_encoder
    from chiaroscuro.evaluation.probes.overlap import accuracies, analyse, indicators, sizes_of
    from chiaroscuro.evaluation.rows import chosen
    from chiaroscuro.pipeline.support.console import notify

    o.check_outputs([file], html)
    everything, embed = read_texts(file, text_column), load_encoder(encoder, "`probe overlap`")
    project = o.project_for_calls(folder, seed, calling)
    rows = chosen(everything, split, limit, project.config.seed or 0)
    emotions = emotions_of(everything, project.taxonomy)
    author, *_ = respondents(project, [generator] if generator else [])
    tested = {one.name: one for one in (author, *map(author.beside, calling.models or ()))}
    recorded = {row.provenance.generator for row in rows} - {None}
    if recorded and recorded != {author.name}:
        notify(f"The rows name {', '.join(sorted(map(str, recorded)))} as generator, but {author.name} stands in.")
    asked, known = questions(rows, project, emotions), sizes_of(list(tested), sizes or ())
    listed = {name: indicators(one, emotions, samples) for name, one in tested.items()}
    probed = analyse(author.name, listed, accuracies(tested, asked), embed, known)
    c.report(
        "Overlap with the generator",
        probed,
        html or c.default_path(folder, ".html", "overlap"),
        json,
        [*tested.values()],
    )
