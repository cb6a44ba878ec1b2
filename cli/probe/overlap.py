from typing import Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.probe import common


@options.reads_files
@options.logged("probe overlap")
def overlap(
    file: common.Texts,
    folder: options.Folder = options.HERE,
    generator: Annotated[
        str | None, Option(help="The model that wrote the set. The project's by default.", metavar="M")
    ] = None,
    samples: Annotated[int, Option(min=1, help="Lists to draw for each emotion.", metavar="N")] = 10,
    sizes: Annotated[
        list[str] | None, Option("--size", help="A model's billions of parameters. May be repeated.", metavar="M=N")
    ] = None,
    encoder: common.Encoder = common.MINILM,
    text_column: common.TextColumn = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = None,
    html: common.Page = None,
    json: options.Json = False,
    *,
    calling: options.Comparing,
) -> None:
    """Set each model's likeness to the generator beside its accuracy, to warn of a set that favours its own kind."""
    from chiaroscuro.evaluation.benchmark.questions import emotions_of, questions
    from chiaroscuro.evaluation.people import read_texts
    from chiaroscuro.evaluation.probes.embedding import load_encoder
    from chiaroscuro.evaluation.probes.overlap import accuracies, analyse, indicators, sizes_of
    from chiaroscuro.evaluation.rows import chosen
    from chiaroscuro.pipeline.support.console import notify

    options.check_outputs([file], html)
    everything = read_texts(file, text_column)
    embed = load_encoder(encoder, "`probe overlap`")
    project = options.project_for_calls(folder, seed, calling)
    rows = chosen(everything, split, limit, project.config.seed or 0)
    emotions = emotions_of(everything, project.taxonomy)
    author = common.respondent_for(project, generator)
    rivals = [author.beside(model) for model in calling.models or ()]
    tested = {respondent.name: respondent for respondent in (author, *rivals)}
    recorded = {row.provenance.generator for row in rows} - {None}
    if recorded and recorded != {author.name}:
        notify(f"The rows name {', '.join(sorted(map(str, recorded)))} as generator, but {author.name} stands in.")
    asked = questions(rows, project, emotions)
    known_sizes = sizes_of(list(tested), sizes or ())
    lists = {name: indicators(respondent, emotions, samples) for name, respondent in tested.items()}
    probed = analyse(author.name, lists, accuracies(tested, asked), embed, known_sizes)
    page = html or common.default_path(folder, ".html", "overlap")
    common.report("Overlap with the generator", probed, page, json, list(tested.values()))
