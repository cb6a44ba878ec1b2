"""How a model's answers change with the telling and the form of the question (after ToMStories)."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

import numpy as np
from pydantic import RootModel

from chiaroscuro.evaluation.asking import Respondent, Subject
from chiaroscuro.evaluation.benchmark.questions import Question, Response, answer_all, open_ended, questions
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.probes.retelling import CONFLICTED, EXPLICIT, MIRRORED, variant_id
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.evaluation.significance import Effect, effect, tested
from chiaroscuro.pipeline.calls.request import object_schema
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.prompts.loader import user
from chiaroscuro.taxonomy.records import Record, Row


class Followed(StrEnum):
    """What an answer went by, where a person's words and acts disagree."""

    BEHAVIOUR = "behaviour"
    SPEECH = "speech"
    NEITHER = "neither"


_LEAN = {Followed.BEHAVIOUR: 1, Followed.SPEECH: -1, Followed.NEITHER: 0}


class Gap(Record):
    rows: int
    accuracy: dict[str, float]
    # The second's accuracy less the first's.
    gap: Effect


def probe(
    respondent: Respondent,
    asked: Sequence[Question],
    variants: Sequence[Row],
    emotions: Sequence[str],
    embed: Embed | None,
) -> Probed:
    """Ask a model about the originals, which `asked` holds, and about their variants.

    Without `embed`, no open-ended question is asked.
    """
    project = respondent.project
    explicit = _explicit_by_original(asked, variants)
    conflicted = [row for row in variants if row.variant in (CONFLICTED, MIRRORED)]
    all_questions = [
        *asked,
        *questions(list(explicit.values()), project, emotions),
        # What is said has the other valence, so here every emotion is on offer.
        *questions(conflicted, project, emotions, all_emotions=True),
    ]
    answered = {answer.row.id: answer for answer in answer_all(respondent, all_questions)}

    both_tellings = [
        (answered[original_id], answered[variant.id])
        for original_id, variant in explicit.items()
        if original_id in answered and variant.id in answered
    ]
    telling_gap = _gap(("implicit", "explicit"), both_tellings)
    parts = {
        "explicit": _gap_part("Implicit against explicit", telling_gap),
        "conflicted": speech_or_behaviour(answered),
    }
    if embed:
        parts["open_ended"] = _open_ended_part(respondent, asked, answered, emotions, embed)
    if telling_gap is None:
        return Probed("No explicit variant passed the checks and was answered, so there is no gap to report.", parts)
    on_implicit, on_explicit = telling_gap.accuracy.values()
    return Probed(
        f"{respondent.name} is right on {on_implicit:.0f}% of implicit and {on_explicit:.0f}% of explicit tellings "
        f"of {plural(telling_gap.gap.scenes, 'scene')} ({tested(telling_gap.gap)}).",
        parts,
    )


def _explicit_by_original(asked: Sequence[Question], variants: Sequence[Row]) -> dict[str, Row]:
    """Return the explicit variants by their originals' ids.

    Each takes its original's letters, so that only the telling differs.
    """
    by_id = {row.id: row for row in variants}
    explicit = {}
    for question in asked:
        if variant := by_id.get(variant_id(question.row.id, EXPLICIT)):
            explicit[question.row.id] = variant.model_copy(update={"options": question.options})
    return explicit


def _open_ended_part(
    respondent: Respondent,
    asked: Sequence[Question],
    answered: Mapping[str, Response],
    emotions: Sequence[str],
    embed: Embed,
) -> Part:
    asked_again = [question for question in asked if question.row.id in answered]
    open_answers = _open_answers(respondent, asked_again, emotions, embed)
    gap = _gap(("multiple choice", "open-ended"), [(answered[answer.row.id], answer) for answer in open_answers])
    note = f" An open answer counts as the nearest of all {len(emotions)} emotions, and gets no hint of the valence."
    return _gap_part("Multiple choice against open-ended", gap, note)


def _open_answers(
    respondent: Respondent, asked: Sequence[Question], emotions: Sequence[str], embed: Embed
) -> list[Response]:
    """Ask each question without its options, and take each answer for the emotion whose name is nearest to it."""

    async def ask_openly(question: Question) -> list[str]:
        keys = ["agent_a", "agent_b"][: len(question.options)]
        schema = object_schema("feelings", **{key: {"type": "string"} for key in keys})
        reply = await respondent.record(
            RootModel[dict[str, str]], schema, [user(question.text)], Subject.of(question.row), "open"
        )
        return [reply.root.get(key, "") for key in keys]

    replies = respondent.each("Asking openly", open_ended(asked, respondent.project), ask_openly)
    texts = {text for reply in replies for text in reply or ()}
    texts |= set(emotions)
    vectors = dict(zip(sorted(texts), embed(sorted(texts)), strict=True))

    def nearest(text: str) -> str | None:
        if not text.strip():
            return None
        return max(emotions, key=lambda name: float(vectors[name] @ vectors[text]))

    return [
        Response(question.row, list(map(nearest, reply)))
        for question, reply in zip(asked, replies, strict=True)
        if reply
    ]


def _gap(names: tuple[str, str], pairs: Sequence[tuple[Response, Response]]) -> Gap | None:
    if not pairs:
        return None
    accuracy = np.mean([(first.accuracy, second.accuracy) for first, second in pairs], axis=0).tolist()
    gap = effect((first.row.scene_id, second.accuracy - first.accuracy) for first, second in pairs)
    return Gap(rows=len(pairs), accuracy=dict(zip(names, accuracy, strict=True)), gap=gap)


def _gap_part(title: str, compared: Gap | None, note: str = "") -> Part:
    if compared is None:
        return too_few(title, "a variant that passed the checks")
    accuracy = compared.accuracy
    return Part(
        compared,
        Section(
            title=title,
            text=(
                f"On the same {plural(compared.rows, 'row')}, the gap is {compared.gap.mean:+.1f} points "
                f"({tested(compared.gap)}).{note}"
            ),
            table=Table(header=["", "Accuracy"], rows=list(accuracy.items())),
            plot=Bars(labels=list(accuracy), series={"accuracy": list(accuracy.values())}, axis="accuracy"),
        ),
    )


def speech_or_behaviour(answered: Mapping[str, Response]) -> Part:
    """Test whether a model goes by what people do or by what they say.

    Only rows with both tellings count: a model that reads just the event then follows each side once.
    """
    title = "Speech against behaviour"
    followed = []
    for response in _told_both_ways(answered):
        followed += [(response.row.scene_id, side) for side in _sides_followed(response)]
    if not followed:
        return too_few(title, "a row whose conflicted and mirrored variants both passed the checks")
    times = Counter(side for _, side in followed)
    counts = {side.value: times[side] for side in Followed}
    lean = effect((scene, _LEAN[side]) for scene, side in followed)
    return Part(
        {"followed": counts, "lean": lean},
        Section(
            title=title,
            text=(
                f"Where a person's words and acts disagree, the model {_leaning(lean)} ({tested(lean)}). Each row is "
                "told twice, so that the event backs the acts once and the words once."
            ),
            table=Table(header=["Followed", "People"], rows=list(counts.items())),
            plot=Bars(labels=list(counts), series={"people": list(counts.values())}, axis="people"),
        ),
    )


def _told_both_ways(answered: Mapping[str, Response]) -> Iterator[Response]:
    """Yield the answers to a row's conflicted and mirrored variants, wherever there are both."""
    for id, response in answered.items():
        mirrored_id = id.removesuffix(CONFLICTED) + MIRRORED
        if mirrored_id in answered:
            yield response
            yield answered[mirrored_id]


def _sides_followed(response: Response) -> Iterator[Followed]:
    """Yield what the answer went by, for each person who speaks."""
    for shown, spoken, choice in zip(labels_of(response.row), response.row.spoken, response.choices, strict=False):
        if not spoken:
            continue
        if choice == shown:
            yield Followed.BEHAVIOUR
        elif choice == spoken:
            yield Followed.SPEECH
        else:
            yield Followed.NEITHER


def _leaning(lean: Effect) -> str:
    if lean.too_few:
        return "cannot be placed"
    if not lean.found:
        return "shows no clear lean"
    if (lean.mean or 0) > 0:
        return "leans to behaviour"
    return "leans to speech"
