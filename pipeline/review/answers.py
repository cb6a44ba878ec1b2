"""Store an answer, and work out what follows from it."""

import json

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review.blind import blind
from chiaroscuro.pipeline.store import review
from chiaroscuro.pipeline.store.review import ADJUDICATOR, Answer, Item
from chiaroscuro.taxonomy.records import Pair


def fits(project: Project, item: Item, labels: Pair) -> bool:
    return all(label in person.options for label, person in zip(labels, blind(project, item).people, strict=True))


def record(project: Project, item: Item, answer: Answer) -> str:
    """Returns new, changed or unchanged."""
    store = project.store
    with store.transaction():
        own = [earlier for earlier in review.history(store, item.id) if earlier.person == answer.person]
        # A file that was imported before must not undo what was answered after it.
        repeated = answer.source != "page" and answer in own
        if repeated:
            return "unchanged"
        review.add_answer(store, item.id, answer)
        if own and (own[-1].labels, own[-1].note) == (answer.labels, answer.note):
            return "unchanged"
        settle(project, item)
    return "changed" if own else "new"


def settle(project: Project, item: Item) -> None:
    """Derive the item's state and gold from its answers, and the scene's from its items."""
    store = project.store
    answers = review.latest(store, item.id)
    ruling = answers.pop(ADJUDICATOR, None)
    given = {answer.labels for answer in answers.values()}
    gold: Pair | None = None
    if ruling:
        state, gold = "ruled" if ruling.labels else "dropped", ruling.labels
    elif None in given and project.config.review.skips == "leave_out":
        state = "skipped"
    elif len(answers) < item.needed:
        state = "waiting"
    elif len(given) == 1 and None not in given:
        state, gold = "agreed", given.pop()
    else:
        state = "disputed"
    labels = {review.number_of(store, name): answer.labels for name, answer in answers.items() if answer.labels}
    store.execute("UPDATE items SET state = ? WHERE id = ?", (state, item.id))
    store.execute(
        "UPDATE versions SET gold_a = ?, gold_b = ?, annotations = ? WHERE id = ?",
        (*(gold or (None, None)), json.dumps(labels), item.version_id),
    )
    _settle_scene(project, item.scene_id, ruling.note if ruling else None)


def _settle_scene(project: Project, scene_id: str, note: str | None) -> None:
    store = project.store
    states = {item.state for item in review.items(store, "scene_id = ?", scene_id)}
    gold = store.execute(
        f"SELECT gold_a, gold_b FROM versions WHERE id = ({review.GOLD_VERSION})", (scene_id,)
    ).fetchone()
    pair = project.taxonomy.pair(gold and (gold[0], gold[1])) or (None, None)
    store.execute("UPDATE scenes SET gold_positive = ?, gold_negative = ? WHERE id = ?", (*pair, scene_id))
    state = "rejected" if "dropped" in states else "skipped" if states == {"skipped"} and not gold else "accepted"
    store.execute(
        "UPDATE scenes SET state = :state, reason = :note "
        "WHERE id = :id AND state IN ('accepted', 'skipped', 'rejected') AND state != :state",
        {"state": state, "note": note if state == "rejected" else None, "id": scene_id},
    )
