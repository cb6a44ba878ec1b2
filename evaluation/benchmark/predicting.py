"""Run language models and classifiers over a benchmark, and write a file of predictions for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.benchmark.questions import Question, Response, answer_all
from chiaroscuro.evaluation.people import people_in
from chiaroscuro.pipeline.files.writing import FORMATS, file_name, write_table
from chiaroscuro.taxonomy.emotions import Taxonomy

COLUMNS = ("id", "emotion_a", "emotion_b", "model", "options", "reply", "error")


def predict(
    asked: Sequence[Question],
    models: Sequence[Respondent],
    classifiers: Sequence[str],
    taxonomy: Taxonomy,
    all_emotions: bool,
    out: Path,
) -> list[Path]:
    """Write each model's predictions, and return the files. `out` is a folder, or a file if there is one model."""
    names = [_classifier_name(name) for name in classifiers] + [model.name for model in models]
    files = [_file_for(name, all_emotions, out) for name in names]
    if len(set(files)) < len(files):
        raise InputError(f"{out}: two models would share a file. Give --out a folder, and name each model once.")

    def answers() -> Iterator[list[Response]]:
        # Classifiers go first: they cost nothing, and a wrong name then stops the run before any call.
        for classifier in classifiers:
            yield _classify(classifier, asked, taxonomy)
        for model in models:
            yield answer_all(model, asked, with_unanswered=True)

    for name, file, responses in zip(names, files, answers(), strict=True):
        write_table(file, COLUMNS, (_record(response, name, all_emotions) for response in responses))
    return files


def _file_for(name: str, all_emotions: bool, out: Path) -> Path:
    if out.suffix.lower() in FORMATS:
        return out
    suffix = "-all" if all_emotions else ""
    return out / f"{file_name(name)}{suffix}.jsonl"


def _record(response: Response, model: str, all_emotions: bool) -> dict[str, str | None]:
    emotion_a, emotion_b = response.choices
    return {
        "id": response.row.id,
        "emotion_a": emotion_a,
        "emotion_b": emotion_b,
        "model": model,
        "options": "all" if all_emotions else "valence",
        "reply": response.reply,
        "error": response.error,
    }


def _classifier_name(name: str) -> str:
    """Name a checkpoint by the last two parts of its path, and a model from the Hub as it was given."""
    if Path(name).is_dir():
        return "/".join(Path(name).resolve().parts[-2:])
    return name


def _classify(name: str, asked: Sequence[Question], taxonomy: Taxonomy) -> list[Response]:
    """Answer each question with the offered emotions that a classifier scores highest."""
    from chiaroscuro.evaluation.training.encoder import Encoder

    encoder = Encoder.trained(name, list(taxonomy.emotions))
    # These lists have an entry for each person, and so two for each question.
    offered = [list(options.values()) for question in asked for options in question.options]
    scored = encoder.scores(people_in(question.row for question in asked))
    best = [max(emotions, key=scores.__getitem__) for emotions, scores in zip(offered, scored, strict=True)]
    return [Response(question.row, best[2 * index : 2 * index + 2]) for index, question in enumerate(asked)]
