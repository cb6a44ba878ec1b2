from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.probe import common as c
from chiaroscuro.errors import InputError


@o.reads_files
@o.logged("probe appraisal")
def appraisal(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help=c.TEXTS_HELP)] = None,
    folder: o.MaybeFolder = None,
    ratings: Annotated[Path | None, Option(help="Analyse these ratings, and ask no model.", metavar="FILE")] = None,
    dimensions: c.Dimensions = None,
    persona: Annotated[str | None, Option(help="Rate as this persona, such as japan.", metavar="NAME")] = None,
    personas: Annotated[Path | None, Option(help="Your own personas, in YAML.", metavar="FILE")] = None,
    compare: Annotated[Path | None, Option(help="Another run's ratings, to test for drift.", metavar="FILE")] = None,
    one_by_one: Annotated[bool, Option("--one-by-one", help="Make a call for each rating, as CoRE does.")] = False,
    out: Annotated[Path | None, Option(help="For the ratings. In probes/ by default.", metavar="FILE")] = None,
    text_column: c.TextColumn = None,
    split: o.Split = None,
    limit: o.Limit = None,
    seed: o.Seed = None,
    html: c.Page = None,
    json: o.Json = False,
    *,
    calling: o.Testing,
) -> None:
    """Have a model rate each person's situation, and see what the ratings say about the emotion."""
    from chiaroscuro.evaluation.asking import respondents
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.appraisal import analyse, rate
    from chiaroscuro.evaluation.probes.dimensions import load_dimensions, load_persona
    from chiaroscuro.evaluation.probes.ratings import read_ratings, write_ratings
    from chiaroscuro.evaluation.rows import chosen
    from chiaroscuro.pipeline.project import Project

    o.check_outputs([file, ratings, compare, personas], html, table=out)
    named = load_dimensions(dimensions) if dimensions else None
    if ratings and not file:
        project, given = Project.open_or_default(folder), read_ratings(ratings, named)
        probed = analyse(given, project.taxonomy, read_ratings(compare, given.dimensions) if compare else None)
        page = html or c.default_path(project.folder, ".html", "appraisal", ratings.stem)
        return c.report(f"Appraisals in {ratings.name}", probed, page, json, incomplete=given.incomplete)
    if ratings or not file:
        raise InputError("Name either a FILE of texts for a model to rate, or a file of ratings with --ratings.")
    rows, acted = read_texts(file, text_column), load_persona(persona, personas)
    other = read_ratings(compare, named) if compare else None
    project = o.project_for_calls(folder or o.HERE, seed, calling)
    rater, *_ = respondents(project, [calling.model] if calling.model else [])
    people = people_in(chosen(rows, split, limit, project.config.seed or 0))
    given = rate(rater, people, other.dimensions if other else named or load_dimensions("core"), acted, one_by_one)
    out = out or c.default_path(
        project.folder,
        ".csv",
        "appraisal",
        o.subset_name(file, split, limit),
        rater.name,
        persona,
        "one-by-one" * one_by_one,
    )
    write_ratings(out, given)
    probed = analyse(given, project.taxonomy, other)
    c.report(f"Appraisals by {rater.name}", probed, html or out.with_suffix(".html"), json, [rater], [out])
