from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.probe import common
from chiaroscuro.errors import InputError

if TYPE_CHECKING:
    from chiaroscuro.evaluation.probes.ratings import Ratings
    from chiaroscuro.taxonomy.records import Row


@options.reads_files
@options.logged("probe reasoning")
def reasoning(
    file: common.Texts,
    folder: options.Folder = options.HERE,
    dimensions: common.Dimensions = None,
    ratings: Annotated[Path | None, Option(help="Ratings by those who lived the events.", metavar="FILE")] = None,
    observers: Annotated[Path | None, Option(help="Ratings by several readers of each text.", metavar="FILE")] = None,
    samples: Annotated[int, Option(min=2, help="Answers to draw for each observed text.", metavar="N")] = 5,
    text_column: common.TextColumn = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = None,
    html: common.Page = None,
    json: options.Json = False,
    *,
    calling: options.Testing,
) -> None:
    """Follow a model from reasoning to ratings to emotion, and swap one step to see what moves."""
    from chiaroscuro.evaluation.benchmark.questions import emotions_of
    from chiaroscuro.evaluation.people import people_in, read_texts
    from chiaroscuro.evaluation.probes.chains import VIEWS, Chains, write_chains
    from chiaroscuro.evaluation.probes.dimensions import load_dimensions
    from chiaroscuro.evaluation.probes.ratings import read_ratings
    from chiaroscuro.evaluation.probes.reasoning import analyse
    from chiaroscuro.evaluation.rows import chosen, subset_name

    options.check_outputs([file, ratings, observers], html)
    everything = read_texts(file, text_column)
    rows = everything
    dimension_set = load_dimensions(dimensions) if dimensions else None
    human_ratings = {}
    for view, path in zip(VIEWS, (ratings, observers), strict=True):
        if not path:
            continue
        human_ratings[view] = read_ratings(path, dimension_set)
        dimension_set = human_ratings[view].dimensions
        rows = _rated_rows(rows, human_ratings[view])
        if not rows:
            raise InputError(f"{path}: none of its ids is in {file}. Use the text's id, or ID/a and ID/b for a scene.")
    project = options.project_for_calls(folder, seed, calling)
    respondent = common.respondent_for(project, calling.model)
    dimension_set = dimension_set or load_dimensions("carebench")
    seed = project.config.seed or 0
    people = people_in(chosen(rows, split, limit, seed))

    label_sets = _label_sets(human_ratings.values())
    human_emotions = sorted(set[str]().union(*label_sets))
    emotions = list(dict.fromkeys([*emotions_of(everything, project.taxonomy), *human_emotions]))
    asker = Chains(respondent, dimension_set, emotions, several=any(len(labels) > 1 for labels in label_sets))
    chains = asker.run(people)
    sampled = asker.sample(people, samples) if observers else {}
    swaps = asker.swap(chains, seed)
    probed = analyse(chains, swaps, dimension_set, human_ratings, sampled, project.taxonomy)

    out = common.default_path(folder, ".jsonl", "reasoning", subset_name(file, split, limit), respondent.name)
    write_chains(out, chains, dimension_set)
    page = html or out.with_suffix(".html")
    left_out = {"texts that people did not rate": len(everything) - len(rows)}
    common.report(f"Reasoning by {respondent.name}", probed, page, json, [respondent], [out], **left_out)


def _rated_rows(rows: Sequence["Row"], ratings: "Ratings") -> list["Row"]:
    """Return the rows in which at least one person has a rating."""
    from chiaroscuro.evaluation.people import people_in

    rated_ids = {rating.id for rating in ratings.rows}
    rated_rows = []
    for row in rows:
        if any(person.id in rated_ids for person in people_in([row])):
            rated_rows.append(row)
    return rated_rows


def _label_sets(files: Iterable["Ratings"]) -> list[tuple[str, ...]]:
    """Return, for each rating in the files, the emotions that its rater named."""
    label_sets: list[tuple[str, ...]] = []
    for ratings in files:
        label_sets.extend(rating.labels for rating in ratings.rows)
    return label_sets
