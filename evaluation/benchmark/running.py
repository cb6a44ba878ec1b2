"""`eval` and `score` from end to end, for the commands and for Python alike."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.evaluation.asking import respondents
from chiaroscuro.evaluation.benchmark import predicting, view
from chiaroscuro.evaluation.benchmark.predicting import AnswerFunction
from chiaroscuro.evaluation.benchmark.predictions import Predictions, read_predictions
from chiaroscuro.evaluation.benchmark.questions import prompt_of, questions
from chiaroscuro.evaluation.benchmark.scoring import Leaderboard, Score, leaderboard
from chiaroscuro.evaluation.report.page import as_fragment
from chiaroscuro.evaluation.rows import chosen, label_names, labelled_scenes, labels_of, release_version, subset_name
from chiaroscuro.pipeline.files.reading import read_text
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.project import Project
from chiaroscuro.taxonomy.records import Row

NEVER_PUBLIC = "never-public"
_ERROR_COLUMNS = ("system", "id", "sentence", "person", "role", "gold", "predicted")


class Scores(Score, Leaderboard):
    """A leaderboard. The best system's figures also stand at the top, where a script with one looks for them."""

    def _repr_html_(self) -> str:
        return as_fragment([view.verdict(self), *view.cautions(self)], view.ranking(self))


class Evaluation(Scores):
    files: list[Path]
    calls: int
    tokens: int
    cost: float
    unpriced_calls: int
    # Why each model that has no score failed.
    failed: dict[str, str]


class Part(NamedTuple):
    """Which rows of a release or a file are scored."""

    gold: Path
    split: str | None = None
    key: Path | None = None
    # never-public, or a file with an id on each line.
    only: str | None = None
    limit: int | None = None

    @property
    def name(self) -> str:
        return subset_name(self.gold, self.split, self.limit, self.only and Path(self.only).stem)


def score(
    project: Project,
    part: Part,
    files: Mapping[str, Path] | Sequence[Path],
    skip_unparsed: bool = False,
    errors: Path | None = None,
) -> Scores:
    """Score files of predictions, which may come with names. `errors` is a file for each wrong answer."""
    everything, project = labelled_scenes(part.gold, project, part.key, part.split)
    return _score(project, part, _rows_of(project, part, everything), everything, files, skip_unparsed, errors)


def evaluate(
    project: Project,
    part: Part,
    models: Sequence[str | AnswerFunction],
    classifiers: Sequence[str],
    out: Path,
    all_emotions: bool = False,
    skip_unparsed: bool = False,
) -> Evaluation:
    """Ask, write the predictions to `out`, and score them. With no model of any kind, the project's are asked."""
    everything, project = labelled_scenes(part.gold, project, part.key, part.split)
    rows = _rows_of(project, part, everything)
    # Lettered over the whole file, so that a wider run replays the calls of a narrower one.
    lettered = questions(everything, project, list(project.taxonomy.emotions), all_emotions)
    wanted = {row.id for row in rows}
    asked = [question for question in lettered if question.row.id in wanted]

    names = [model for model in models if isinstance(model, str)]
    tested = respondents(project, names) if names or not (models or classifiers) else []
    prompt_hash = prompt_of(project).hash
    systems = [predicting.classifier(name, project.taxonomy) for name in classifiers]
    systems += [predicting.function(model, prompt_hash) for model in models if not isinstance(model, str)]
    systems += [predicting.language_model(respondent, prompt_hash) for respondent in tested]
    files, failed = predicting.predict(asked, systems, all_emotions, release_version(part.gold), out)
    if not files:
        raise Stopped(next(iter(failed.values())))

    # All the models share one budget.
    budget = tested[0].budget if tested else None
    return Evaluation(
        **dict(_score(project, part, rows, everything, files, skip_unparsed, None)),
        files=files,
        calls=budget.calls if budget else 0,
        tokens=budget.tokens if budget else 0,
        cost=budget.cost if budget else 0.0,
        unpriced_calls=budget.unpriced if budget else 0,
        failed=failed,
    )


def _rows_of(project: Project, part: Part, everything: list[Row]) -> list[Row]:
    rows = everything
    if part.only == NEVER_PUBLIC:
        rows = _never_public(part, everything)
    elif part.only:
        ids = set(read_text(Path(part.only)).split())
        rows = [row for row in everything if row.id in ids or row.scene_id in ids]
    if not rows:
        raise InputError(f"--only {part.only} leaves no row of {part.gold} to score. Name another part.")
    return chosen(rows, part.split, part.limit, project.config.seed or 0)


def _never_public(part: Part, rows: Sequence[Row]) -> list[Row]:
    changes = part.gold / "changes.json"
    if not part.key or not changes.is_file():
        raise InputError(f"--only {NEVER_PUBLIC} takes a release with hidden test labels, and its --key.")
    public_before = set(json.loads(changes.read_bytes())["public_before"])
    return [row for row in rows if row.split == "test" and row.scene_id not in public_before]


def _score(
    project: Project,
    part: Part,
    rows: Sequence[Row],
    everything: Sequence[Row],
    files: Mapping[str, Path] | Sequence[Path],
    skip_unparsed: bool,
    errors: Path | None,
) -> Scores:
    paths = list(files.values() if isinstance(files, Mapping) else files)
    names_of_labels = label_names(part.gold)
    systems = [read_predictions(path, rows, project.taxonomy, everything, names_of_labels) for path in paths]
    names = list(files) if isinstance(files, Mapping) else _distinct_names(systems, paths)
    systems = [system._replace(name=name) for system, name in zip(systems, names, strict=True)]
    if errors:
        write_table(errors, _ERROR_COLUMNS, _errors(rows, systems))
    board = leaderboard(rows, everything, systems, project.rules, skip_unparsed, release_version(part.gold))
    return Scores(**dict(board.scores[0]), **dict(board))


def _distinct_names(systems: Sequence[Predictions], paths: Sequence[Path]) -> list[str]:
    """Systems that would share a name go by their paths."""
    uses = Counter(system.name for system in systems)
    return [str(path) if uses[system.name] > 1 else system.name for system, path in zip(systems, paths, strict=True)]


def _errors(rows: Sequence[Row], systems: Sequence[Predictions]) -> Iterator[dict[str, str | None]]:
    for system in systems:
        for row in rows:
            predicted = system.labels.get(row.id, (None, None))
            for side, agent, gold, label in zip("AB", row.version.agents, labels_of(row), predicted, strict=False):
                if label != gold:
                    cells = (system.name, row.id, row.version.sentence, side, agent.role, gold, label)
                    yield dict(zip(_ERROR_COLUMNS, cells, strict=True))
