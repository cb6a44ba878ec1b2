"""Run language models, classifiers and functions over a benchmark, and write a file of predictions for each."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.benchmark.predictions import text_hash
from chiaroscuro.evaluation.benchmark.questions import Question, Response, answer_all
from chiaroscuro.evaluation.people import first_of, people_in
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.writing import FORMATS, file_name, write_table
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.replies import read_choices
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy

COLUMNS = (
    "id", "emotion_a", "emotion_b", "model", "options", "reply", "error", "release_version", "text_hash", "prompt_hash",
    "settings",
)  # fmt: skip
# From the question's text to a reply, or to person A's and person B's emotion.
AnswerFunction = Callable[[str], str | Sequence[str]]


class System(NamedTuple):
    """Anything that answers the questions."""

    name: str
    answer: Callable[[Sequence[Question]], list[Response]]
    # What else its answers depend on. A classifier has neither.
    prompt_hash: str | None = None
    settings: str | None = None


class Predicted(NamedTuple):
    files: list[Path]
    # Why each system that has no file failed.
    failed: dict[str, str]


def language_model(respondent: Respondent, prompt_hash: str) -> System:
    settings = {"temperature": 0, "max_tokens": respondent.model.token_limit, **respondent.model.extra_body}
    return System(
        respondent.name, partial(answer_all, respondent, with_unanswered=True), prompt_hash, json.dumps(settings)
    )


def classifier(name: str, taxonomy: Taxonomy) -> System:
    """A checkpoint goes by the last two parts of its path, and a model from the Hub as it was given."""
    shown = "/".join(Path(name).resolve().parts[-2:]) if Path(name).is_dir() else name
    return System(shown, partial(_classify, name, taxonomy))


def function(answer: AnswerFunction, prompt_hash: str) -> System:
    def respond(question: Question) -> Response:
        reply = answer(question.text)
        if not isinstance(reply, str):
            reply = "\n".join(f"AGENT {side}: {choice}" for side, choice in zip("AB", reply, strict=False))
        return Response(question.row, read_choices(reply, question.options), reply)

    name = getattr(answer, "__name__", "function").strip("<>")
    return System(name, lambda asked: list(map(respond, asked)), prompt_hash)


def predict(
    asked: Sequence[Question], systems: Sequence[System], all_emotions: bool, release_version: str | None, out: Path
) -> Predicted:
    """Write each system's predictions. `out` is a folder, or a file for one. One that fails does not stop the rest."""
    files = [_file_for(system, all_emotions, out) for system in systems]
    if len(set(files)) < len(files):
        raise InputError(f"{out}: two models would share a file. Give --out a folder, and name each model once.")
    predicted = Predicted([], {})
    for system, file in zip(systems, files, strict=True):
        try:
            responses = system.answer(asked)
        except (InputError, Stopped) as error:
            if len(systems) == 1:
                raise
            predicted.failed[system.name] = str(error)
            notify(f"{system.name} gets no score. {error}")
            continue
        origin = {
            "model": system.name,
            "options": "all" if all_emotions else "valence",
            "release_version": release_version,
            "prompt_hash": system.prompt_hash,
            "settings": system.settings,
        }
        write_table(file, COLUMNS, (_record(response) | origin for response in responses))
        predicted.files.append(file)
    return predicted


def _file_for(system: System, all_emotions: bool, out: Path) -> Path:
    """Predictions from another prompt or other settings are kept, and these go beside them."""
    if out.suffix.lower() in FORMATS:
        return out
    stem = file_name(system.name) + ("-all" if all_emotions else "")
    origin = (system.prompt_hash, system.settings)
    if _origin_of(out / f"{stem}.jsonl") not in (origin, (None, None)):
        stem += f"-{digest(*origin, length=6)}"
    return out / f"{stem}.jsonl"


def _origin_of(file: Path) -> tuple[str | None, str | None]:
    with suppress(InputError):
        for entry in reading.read_whole(file, COLUMNS):
            return first_of(entry, ["prompt_hash"]), first_of(entry, ["settings"])
    return None, None


def _record(response: Response) -> dict[str, str | None]:
    emotion_a, emotion_b = response.choices
    return {
        "id": response.row.id,
        "emotion_a": emotion_a,
        "emotion_b": emotion_b,
        "reply": response.reply,
        "error": response.error,
        "text_hash": text_hash(response.row),
    }


def _classify(name: str, taxonomy: Taxonomy, asked: Sequence[Question]) -> list[Response]:
    """Answer each question with the offered emotions that a classifier scores highest."""
    from chiaroscuro.evaluation.training.encoder import Encoder

    encoder = Encoder.trained(name, list(taxonomy.emotions))
    # These lists have an entry for each person, and so two for each question.
    offered = [list(options.values()) for question in asked for options in question.options]
    scored = encoder.scores(people_in(question.row for question in asked))
    best = [max(emotions, key=scores.__getitem__) for emotions, scores in zip(offered, scored, strict=True)]
    return [Response(question.row, best[2 * index : 2 * index + 2]) for index, question in enumerate(asked)]
