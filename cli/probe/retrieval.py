from chiaroscuro.cli import options as o
from chiaroscuro.cli.probe import common as c


@o.reads_files
def retrieval(
    file: c.Texts,
    folder: o.MaybeFolder = None,
    encoder: c.Encoder = c.MINILM,
    text_column: c.TextColumn = None,
    seed: o.Seed = None,
    html: c.Page = None,
    json: o.Json = False,
) -> None:
    """Train a linear probe on a frozen encoder, and see how well it finds each emotion's events."""
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.embedding import load_encoder
    from chiaroscuro.evaluation.probes.retrieval import probe
    from chiaroscuro.pipeline.project import Project

    o.check_outputs([file], html)
    project, people = Project.open_or_default(folder, seed=seed), people_in(read_texts(file, text_column))
    probed = probe(people, load_encoder(encoder, "`probe retrieval`"), project.rules, abs(project.config.seed or 0))
    c.report(f"Retrieval with {encoder}", probed, html or c.default_path(project.folder, ".html", "retrieval"), json)
