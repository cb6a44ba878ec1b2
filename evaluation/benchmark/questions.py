"""The joint multiple-choice question: one prompt for both people of a row."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from chiaroscuro.evaluation.asking import Respondent, Subject, failure_of
from chiaroscuro.evaluation.letters import Options, has_own_options, lettered
from chiaroscuro.evaluation.people import roles_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.pipeline.support.replies import read_choices
from chiaroscuro.prompts.loader import Prompt, quoted, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row

_ANSWER_TOKENS = 200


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
    """Return the taxonomy's emotions, or the rows' labels if any of them is not in the taxonomy."""
    labels = {label for row in rows for label in labels_of(row)}
    return list(taxonomy.emotions) if labels <= taxonomy.emotions.keys() else sorted(labels)


def questions(
    rows: Sequence[Row], project: Project, emotions: Sequence[str], all_emotions: bool = False
) -> list[Question]:
    """Word a question for each row.

    A row's own options are kept, whatever the taxonomy has become, unless all emotions are to be offered.
    """
    # Labels that the taxonomy lacks have no known valence, so all of them are offered.
    by_valence = not all_emotions and list(emotions) == list(project.taxonomy.emotions)
    choices = project.taxonomy.options if by_valence else lambda _: list(emotions)
    prompt = prompt_of(project)
    asked = []
    for row, options in zip(rows, lettered(rows, choices, project.config.seed or 0), strict=True):
        if has_own_options(row) and (not all_emotions or _offered(row.options) == _offered(options)):
            options = row.options
        asked.append(Question(row, options, _render(prompt, "choice", row, options)))
    return asked


def _offered(options: Sequence[Options]) -> list[list[str]]:
    """Return the emotions that each person is offered, whatever their letters."""
    return [sorted(by_letter.values()) for by_letter in options]


def open_ended(asked: Sequence[Question], project: Project) -> list[Question]:
    """Return the same questions with the options left unsaid."""
    prompt = prompt_of(project)
    return [question._replace(text=_render(prompt, "open", question.row, question.options)) for question in asked]


def answer_all(respondent: Respondent, asked: Sequence[Question], with_unanswered: bool = False) -> list[Response]:
    """Put the questions to a model. Those on which the endpoint failed are left out, unless `with_unanswered`."""

    async def answer(question: Question) -> Response:
        reply = await respondent.reply(
            [user(question.text)], Subject.of(question.row), "eval", local_tokens=_ANSWER_TOKENS
        )
        choices = read_choices("" if reply.finish == "refused" else reply.text, question.options)
        if failure := failure_of(reply):
            respondent.unusable["unanswered"] += 1
            return Response(question.row, [None] * len(choices), error=failure)
        return Response(question.row, choices, reply.text)

    responses = [response for response in respondent.each("Answering", asked, answer) if response]
    errors = Counter(response.error for response in responses if response.error)
    if errors:
        commonest, _ = errors.most_common(1)[0]
        notify(f"{respondent.name} never answered {plural(errors.total(), 'row')}, most often with: {commonest}")
    if with_unanswered:
        return responses
    return [response for response in responses if not response.error]


def prompt_of(project: Project) -> Prompt:
    folder = project.path(project.config.files.prompts)
    return Prompt("question", folder, choice=variables("sentence people"), open=variables("sentence people"))


def _render(prompt: Prompt, part: str, row: Row, options: Sequence[Options]) -> str:
    people = [
        {"side": side, "role": " ".join(role.split()), "options": by_letter}
        for side, role, by_letter in zip("AB", roles_of(row), options, strict=False)
    ]
    return prompt.render(part, sentence=quoted(row.version.sentence), people=people)
