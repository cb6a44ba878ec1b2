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
    """`out` is a folder, or a file if there is one model."""
    names = [*(_classifier_name(name) for name in classifiers), *(model.name for model in models)]
    files = [out / f"{file_name(name)}{'-all' * all_emotions}.jsonl" for name in names]
    if out.suffix.lower() in FORMATS:
        files = [out] * len(names)
    if len(set(files)) < len(files):
        raise InputError(f"{out}: two models would share a file. Give --out a folder, and name each model once.")

    def answers() -> Iterator[list[Response]]:
        # Classifiers go first: they cost nothing, and a wrong name then stops the run before any call.
        yield from (_classify(name, asked, taxonomy) for name in classifiers)
        yield from (answer_all(model, asked, with_unanswered=True) for model in models)

    for name, file, found in zip(names, files, answers(), strict=True):
        records = (
            dict(
                zip(COLUMNS, (row.id, *choices, name, "all" if all_emotions else "valence", reply, error), strict=True)
            )
            for row, choices, reply, error in found
        )
        write_table(file, COLUMNS, records)
    return files


def _classifier_name(name: str) -> str:
    return "/".join(Path(name).resolve().parts[-2:]) if Path(name).is_dir() else name


def _classify(name: str, asked: Sequence[Question], taxonomy: Taxonomy) -> list[Response]:
    from chiaroscuro.evaluation.training.encoder import Encoder

    offered = [list(options.values()) for question in asked for options in question.options]
    scores = Encoder.trained(name, list(taxonomy.emotions)).scores(people_in(question.row for question in asked))
    best: list[str | None] = [max(own, key=found.__getitem__) for own, found in zip(offered, scores, strict=True)]
    return [Response(question.row, best[2 * index : 2 * index + 2]) for index, question in enumerate(asked)]
