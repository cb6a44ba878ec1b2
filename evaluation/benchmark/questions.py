"""The joint multiple-choice question: one prompt for both people of a row."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from chiaroscuro.evaluation.asking import Respondent, failure_of
from chiaroscuro.evaluation.benchmark.answers import read_choices
from chiaroscuro.evaluation.letters import Options, lettered
from chiaroscuro.evaluation.people import roles_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.prompts.loader import Prompt, quoted, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row

_ANSWER_TOKENS = 40


class Question(NamedTuple):
    row: Row
    options: tuple[Options, ...]
    text: str


class Response(NamedTuple):
    row: Row
    choices: Sequence[str | None]
    reply: str = ""
    # Why the endpoint gave no answer, if it did not.
    error: str | None = None

    @property
    def accuracy(self) -> float:
        return 100 * fmean(label == choice for label, choice in zip(labels_of(self.row), self.choices, strict=True))


def emotions_of(rows: Sequence[Row], taxonomy: Taxonomy) -> list[str]:
    """The taxonomy's emotions, unless the rows have labels of their own."""
    labels = {label for row in rows for label in labels_of(row)}
    return list(taxonomy.emotions) if labels <= taxonomy.emotions.keys() else sorted(labels)


def questions(
    rows: Sequence[Row], project: Project, emotions: Sequence[str], all_emotions: bool = False
) -> list[Question]:
    """A release's own lettering is kept wherever it offers the same emotions, so that results compare."""
    # Labels that the taxonomy lacks have no known valence, so all of them are offered.
    by_valence = not all_emotions and list(emotions) == list(project.taxonomy.emotions)
    choices = project.taxonomy.options if by_valence else lambda _: list(emotions)
    prompt, found = _prompt(project.path(project.config.files.prompts)), []
    for row, options in zip(rows, lettered(rows, choices, project.config.seed or 0), strict=True):
        if [sorted(own.values()) for own in row.options] == [sorted(own.values()) for own in options]:
            options = row.options
        found.append(Question(row, options, _render(prompt, "choice", row, options)))
    return found


def open_ended(asked: Sequence[Question], project: Project) -> list[Question]:
    """The same questions with the options left unsaid."""
    prompt = _prompt(project.path(project.config.files.prompts))
    return [one._replace(text=_render(prompt, "open", one.row, one.options)) for one in asked]


def answer_all(respondent: Respondent, asked: Sequence[Question], with_unanswered: bool = False) -> list[Response]:
    async def answer(question: Question) -> Response:
        reply = await respondent.reply([user(question.text)], question.row.id, "eval", local_tokens=_ANSWER_TOKENS)
        choices = read_choices("" if reply.finish == "refused" else reply.text, question.options)
        if failure := failure_of(reply):
            respondent.unusable["unanswered"] += 1
            return Response(question.row, [None] * len(choices), error=failure)
        return Response(question.row, choices, reply.text)

    found = [one for one in respondent.each("Answering", asked, answer) if one]
    if errors := Counter(one.error for one in found if one.error):
        notify(
            f"{respondent.name} never answered {plural(errors.total(), 'row')}, most often with: "
            f"{errors.most_common(1)[0][0]}"
        )
    return [one for one in found if with_unanswered or not one.error]


def _prompt(folder: Path | None) -> Prompt:
    return Prompt("question", folder, choice=variables("sentence people"), open=variables("sentence people"))


def _render(prompt: Prompt, part: str, row: Row, options: Sequence[Options]) -> str:
    people = [
        {"side": side, "role": " ".join(role.split()), "options": own}
        for side, role, own in zip("AB", roles_of(row), options, strict=False)
    ]
    return prompt.render(part, sentence=quoted(row.version.sentence), people=people)
