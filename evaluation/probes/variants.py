"""How a model's answers change with the telling and the form of the question (after ToMStories)."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import RootModel

from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.benchmark.questions import Question, Response, answer_all, open_ended, questions
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.probes.retelling import MIRRORED
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.evaluation.significance import Effect, effect, tested
from chiaroscuro.pipeline.calls.request import object_schema
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.prompts.loader import user
from chiaroscuro.taxonomy.records import Record, Row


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
    """`asked` holds the originals. Without `embed`, no open-ended question is asked."""
    project, by_id = respondent.project, {row.id: row for row in variants}
    retold = [(one, by_id[id]) for one in asked if (id := f"{one.row.id}-explicit") in by_id]
    # An explicit variant keeps its original's letters, so that only the telling differs.
    explicit = questions(
        [row.model_copy(update={"options": one.options}) for one, row in retold],
        project,
        emotions,
    )
    # What is said has the other valence, so here every emotion is on offer.
    conflicted = questions(
        [row for row in variants if row.variant in ("conflicted", MIRRORED)], project, emotions, all_emotions=True
    )
    answered = {answer.row.id: answer for answer in answer_all(respondent, [*asked, *explicit, *conflicted])}
    both = [(answered[one.row.id], answered[row.id]) for one, row in retold if {one.row.id, row.id} <= answered.keys()]
    told = _gap(("implicit", "explicit"), both)
    parts = {
        "explicit": _gap_part("Implicit against explicit", told),
        "conflicted": speech_or_behaviour(answered),
    }
    if embed:
        opened = _open_answers(respondent, [one for one in asked if one.row.id in answered], emotions, embed)
        gap = _gap(("multiple choice", "open-ended"), [(answered[one.row.id], one) for one in opened])
        note = (
            f" An open answer counts as the nearest of all {len(emotions)} emotions, and gets no hint of the valence."
        )
        parts["open_ended"] = _gap_part("Multiple choice against open-ended", gap, note)
    if told is None:
        return Probed("No explicit variant passed the checks and was answered, so there is no gap to report.", parts)
    implicit, stated = told.accuracy.values()
    return Probed(
        f"{respondent.name} is right on {implicit:.0f}% of implicit and {stated:.0f}% of explicit tellings "
        f"of {plural(told.gap.scenes, 'scene')} ({tested(told.gap)}).",
        parts,
    )


def _open_answers(
    respondent: Respondent, asked: Sequence[Question], emotions: Sequence[str], embed: Embed
) -> list[Response]:
    async def one(question: Question) -> list[str]:
        keys = ["agent_a", "agent_b"][: len(question.options)]
        schema = object_schema("feelings", **{key: {"type": "string"} for key in keys})
        reply = await respondent.record(
            RootModel[dict[str, str]], schema, [user(question.text)], question.row.id, "open"
        )
        return [reply.root.get(key, "") for key in keys]

    replies = respondent.each("Asking openly", open_ended(asked, respondent.project), one)
    texts = {text for reply in replies for text in reply or ()}
    texts |= set(emotions)
    vectors = dict(zip(sorted(texts), embed(sorted(texts)), strict=True))

    def nearest(text: str) -> str | None:
        return max(emotions, key=lambda name: float(vectors[name] @ vectors[text])) if text.strip() else None

    return [Response(one.row, [*map(nearest, reply)]) for one, reply in zip(asked, replies, strict=True) if reply]


def _gap(names: tuple[str, str], pairs: Sequence[tuple[Response, Response]]) -> Gap | None:
    if not pairs:
        return None
    accuracy = np.mean([(first.accuracy, second.accuracy) for first, second in pairs], axis=0).tolist()
    gap = effect((first.row.scene_id, second.accuracy - first.accuracy) for first, second in pairs)
    return Gap(rows=len(pairs), accuracy=dict(zip(names, accuracy, strict=True)), gap=gap)


def _gap_part(title: str, found: Gap | None, note: str = "") -> Part:
    if found is None:
        return too_few(title, "a variant that passed the checks")
    accuracy = found.accuracy
    return Part(
        found,
        Section(
            title=title,
            text=(
                f"On the same {plural(found.rows, 'row')}, the gap is {found.gap.mean:+.1f} points "
                f"({tested(found.gap)}).{note}"
            ),
            table=Table(header=["", "Accuracy"], rows=list(accuracy.items())),
            plot=Bars(labels=list(accuracy), series={"accuracy": list(accuracy.values())}, axis="accuracy"),
        ),
    )


def speech_or_behaviour(answered: Mapping[str, Response]) -> Part:
    """Only rows with both tellings count: a model that reads just the event then follows each side once."""
    title, mirrors = "Speech against behaviour", {id: f"{id.removesuffix('conflicted')}{MIRRORED}" for id in answered}
    followed = [
        (one.row.scene_id, "behaviour" if choice == label else "speech" if choice == spoken else "neither")
        for id, mirror in mirrors.items()
        if mirror in answered
        for one in (answered[id], answered[mirror])
        for label, spoken, choice in zip(labels_of(one.row), one.row.spoken, one.choices, strict=False)
        if spoken
    ]
    if not followed:
        return too_few(title, "a row whose conflicted and mirrored variants both passed the checks")
    counts = {"behaviour": 0, "speech": 0, "neither": 0} | Counter(what for _, what in followed)
    lean = effect((scene, (what == "behaviour") - (what == "speech")) for scene, what in followed)
    leaning = f"leans to {'behaviour' if (lean.mean or 0) > 0 else 'speech'}" if lean.found else "shows no clear lean"
    leaning = "cannot be placed" if lean.too_few else leaning
    return Part(
        {"followed": counts, "lean": lean},
        Section(
            title=title,
            text=(
                f"Where a person's words and acts disagree, the model {leaning} ({tested(lean)}). Each row is "
                "told twice, so that the event backs the acts once and the words once."
            ),
            table=Table(header=["Followed", "People"], rows=list(counts.items())),
            plot=Bars(labels=list(counts), series={"people": list(counts.values())}, axis="people"),
        ),
    )
