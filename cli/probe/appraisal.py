from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.probe import common
from chiaroscuro.errors import InputError


@options.reads_files
@options.logged("probe appraisal")
def appraisal(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help=common.TEXTS_HELP)] = None,
    folder: options.MaybeFolder = None,
    ratings: Annotated[Path | None, Option(help="Analyse these ratings, and ask no model.", metavar="FILE")] = None,
    dimensions: common.Dimensions = None,
    persona: Annotated[str | None, Option(help="Rate as this persona, such as japan.", metavar="NAME")] = None,
    personas: Annotated[Path | None, Option(help="Your own personas, in YAML.", metavar="FILE")] = None,
    compare: Annotated[Path | None, Option(help="Another run's ratings, to test for drift.", metavar="FILE")] = None,
    one_by_one: Annotated[bool, Option("--one-by-one", help="Make a call for each rating, as CoRE does.")] = False,
    out: Annotated[Path | None, Option(help="For the ratings. In probes/ by default.", metavar="FILE")] = None,
    text_column: common.TextColumn = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = None,
    html: common.Page = None,
    json: options.Json = False,
    *,
    calling: options.Testing,
) -> None:
    """Have a model rate each person's situation, and see what the ratings say about the emotion."""
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.appraisal import analyse, rate
    from chiaroscuro.evaluation.probes.dimensions import load_dimensions, load_persona
    from chiaroscuro.evaluation.probes.ratings import read_ratings, write_ratings
    from chiaroscuro.evaluation.rows import chosen, subset_name
    from chiaroscuro.pipeline.project import Project

    options.check_outputs([file, ratings, compare, personas], html, table=out)
    dimension_set = load_dimensions(dimensions) if dimensions else None
    if ratings and not file:
        project = Project.open_or_default(folder)
        rated = read_ratings(ratings, dimension_set)
        baseline = read_ratings(compare, rated.dimensions) if compare else None
        probed = analyse(rated, project.taxonomy, baseline)
        page = html or common.default_path(project.folder, ".html", "appraisal", ratings.stem)
        common.report(f"Appraisals in {ratings.name}", probed, page, json, incomplete=rated.incomplete)
        return
    if ratings or not file:
        raise InputError("Name either a FILE of texts for a model to rate, or a file of ratings with --ratings.")
    rows = read_texts(file, text_column)
    persona_text = load_persona(persona, personas)
    baseline = read_ratings(compare, dimension_set) if compare else None
    project = options.project_for_calls(folder or options.HERE, seed, calling)
    rater = common.respondent_for(project, calling.model)
    people = people_in(chosen(rows, split, limit, project.config.seed or 0))
    if baseline:
        dimension_set = baseline.dimensions
    rated = rate(rater, people, dimension_set or load_dimensions("core"), persona_text, one_by_one)
    if not out:
        subset = subset_name(file, split, limit)
        manner = "one-by-one" if one_by_one else None
        out = common.default_path(project.folder, ".csv", "appraisal", subset, rater.name, persona, manner)
    write_ratings(out, rated)
    probed = analyse(rated, project.taxonomy, baseline)
    common.report(f"Appraisals by {rater.name}", probed, html or out.with_suffix(".html"), json, [rater], [out])
