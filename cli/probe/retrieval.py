from chiaroscuro.cli import options
from chiaroscuro.cli.probe import common


@options.reads_files
def retrieval(
    file: common.Texts,
    folder: options.MaybeFolder = None,
    encoder: common.Encoder = common.MINILM,
    text_column: common.TextColumn = None,
    seed: options.Seed = None,
    html: common.Page = None,
    json: options.Json = False,
) -> None:
    """Train a linear probe on a frozen encoder, and see how well it finds each emotion's events."""
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.embedding import load_encoder
    from chiaroscuro.evaluation.probes.retrieval import probe
    from chiaroscuro.pipeline.project import Project

    options.check_outputs([file], html)
    project = Project.open_or_default(folder, seed=seed)
    people = people_in(read_texts(file, text_column))
    embed = load_encoder(encoder, "`probe retrieval`")
    probed = probe(people, embed, project.rules, abs(project.config.seed or 0))
    page = html or common.default_path(project.folder, ".html", "retrieval")
    common.report(f"Retrieval with {encoder}", probed, page, json)
