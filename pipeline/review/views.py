"""What the annotation page is sent: an item, and a worker's list."""

from typing import Any

from chiaroscuro.pipeline.records import ADJUDICATOR, Answer
from chiaroscuro.pipeline.review.blind import BlindItem
from chiaroscuro.pipeline.review.crowd import Study
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.validators.mentions import locate
from chiaroscuro.validators.rules import Rules


def item_view(shown: BlindItem, person: str, latest: dict[str, Answer], rules: Rules) -> dict[str, Any]:
    """Return an item as the page draws it. Only the adjudicator gets other people's answers."""
    given = {name: answer.model_dump(include={"person", "labels", "note"}) for name, answer in sorted(latest.items())}
    view = shown.model_dump()
    view["revision"] = revision_mark(shown)
    view["parts"] = _sentence_parts(shown, rules)
    view["answer"] = given.pop(person, None)
    if person == ADJUDICATOR:
        view["answers"] = list(given.values())
    return view


def revision_mark(shown: BlindItem) -> str:
    """Return a hash of all that an annotator sees. The revision's number would tell the older check items apart."""
    return digest(shown.model_dump())


def newcomers_view(study: Study, external_id: str) -> dict[str, Any]:
    """Return the page of someone who has yet to agree."""
    study.require_room(external_id)
    worker = {"consent": study.consent, "code": None}
    return {"name": external_id, "worker": worker, "instructions": study.instructions, "items": []}


def workers_view(study: Study, name: str) -> dict[str, Any]:
    """Return a worker's items, and at the end the completion code."""
    worker = study.arrive(name)
    has_code = study.finish_if_done(worker)
    entries = study.queue(worker)
    return {
        "name": worker.external_id,
        "worker": {
            "consent": None,
            "code": study.settings.completion_code if has_code else None,
            "completion_link": study.settings.completion_link if has_code else None,
            "withdrew": bool(worker.withdrew),
            "items_lost": max(worker.first_batch - len(entries), 0),
        },
        "instructions": study.instructions,
        "items": [] if has_code or worker.withdrew else [entry._asdict() for entry in entries],
    }


def _sentence_parts(shown: BlindItem, rules: Rules) -> list[dict[str, Any]]:
    """Cut a sentence into parts, so that the page can mark where each person is mentioned."""
    mentions = []
    for index, person in enumerate(shown.people):
        if span := locate(person.role, shown.sentence, rules):
            mentions.append((*span, index))
    parts: list[dict[str, Any]] = []
    position = 0
    for start, end, index in sorted(mentions):
        if start >= position:
            parts.append({"text": shown.sentence[position:start]})
            parts.append({"text": shown.sentence[start:end], "person": index})
            position = end
    parts.append({"text": shown.sentence[position:]})
    return parts
