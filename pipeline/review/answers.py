"""Check an answer, and store it."""

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Answer, Item
from chiaroscuro.pipeline.review.blind import blind
from chiaroscuro.pipeline.store import review
from chiaroscuro.taxonomy.records import Labels


def fits(project: Project, item: Item, labels: Labels) -> bool:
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
        review.add_answer(store, item, answer, project.config.review.skips == "leave_out")
    if own and (own[-1].labels, own[-1].note) == (answer.labels, answer.note):
        return "unchanged"
    return "changed" if own else "new"
