from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.probe import common as c
from chiaroscuro.errors import InputError


@o.reads_files
@o.logged("probe reasoning")
def reasoning(
    file: c.Texts,
    folder: o.Folder = o.HERE,
    dimensions: c.Dimensions = None,
    ratings: Annotated[Path | None, Option(help="Ratings by those who lived the events.", metavar="FILE")] = None,
    observers: Annotated[Path | None, Option(help="Ratings by several readers of each text.", metavar="FILE")] = None,
    samples: Annotated[int, Option(min=2, help="Answers to draw for each observed text.", metavar="N")] = 5,
    text_column: c.TextColumn = None,
    split: o.Split = None,
    limit: o.Limit = None,
    seed: o.Seed = None,
    html: c.Page = None,
    json: o.Json = False,
    *,
    calling: o.Testing,
) -> None:
    """Follow a model from reasoning to ratings to emotion, and swap one step to see what moves."""
    from chiaroscuro.evaluation.asking import respondents
    from chiaroscuro.evaluation.benchmark.questions import emotions_of
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.chains import VIEWS, Chains, write_chains
    from chiaroscuro.evaluation.probes.dimensions import load_dimensions
    from chiaroscuro.evaluation.probes.ratings import read_ratings
    from chiaroscuro.evaluation.probes.reasoning import analyse
    from chiaroscuro.evaluation.rows import chosen

    o.check_outputs([file, ratings, observers], html)
    rows = everything = read_texts(file, text_column)
    named, peoples = load_dimensions(dimensions) if dimensions else None, {}
    for view, path in zip(VIEWS, (ratings, observers), strict=True):
        if path:
            peoples[view] = read_ratings(path, named)
            named, rated = peoples[view].dimensions, {row.id for row in peoples[view].rows}
            if not (rows := [row for row in rows if any(person.id in rated for person in people_in([row]))]):
                raise InputError(
                    f"{path}: none of its ids is in {file}. Use the text's id, or ID/a and ID/b for a scene."
                )
    project = o.project_for_calls(folder, seed, calling)
    respondent, *_ = respondents(project, [calling.model] if calling.model else [])
    named, seed = named or load_dimensions("carebench"), project.config.seed or 0
    people = people_in(chosen(rows, split, limit, seed))
    given = [row.labels for own in peoples.values() for row in own.rows]
    emotions = list(
        dict.fromkeys([*emotions_of(everything, project.taxonomy), *sorted({x for own in given for x in own})])
    )
    asker = Chains(respondent, named, emotions, several=any(len(own) > 1 for own in given))
    chains, sampled = asker.run(people), asker.sample(people, samples) if observers else {}
    probed = analyse(chains, asker.swap(chains, seed), named, peoples, sampled, project.taxonomy)
    out = c.default_path(folder, ".jsonl", "reasoning", o.subset_name(file, split, limit), respondent.name)
    write_chains(out, chains, named)
    page, left_out = html or out.with_suffix(".html"), {"texts that people did not rate": len(everything) - len(rows)}
    c.report(f"Reasoning by {respondent.name}", probed, page, json, [respondent], [out], **left_out)
