"""An item as annotators may see it. Every way of annotating starts from this, so nothing else can reach them."""

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.pipeline.store.review import Item
from chiaroscuro.taxonomy.records import Record


class Person(Record):
    role: str
    # Always in the taxonomy's order, whichever emotion was asked for.
    options: list[str]


class BlindItem(Record):
    id: str
    sentence: str
    people: list[Person]


def blind(project: Project, item: Item) -> BlindItem:
    version = scenes.row_by_id(project.store, item.version_id).version
    people = [
        Person(role=agent.role or "", options=project.taxonomy.options(agent.emotion or agent.gold))
        for agent in version.agents
    ]
    return BlindItem(id=item.id, sentence=version.sentence, people=people)


def unanswered(project: Project, person: str) -> list[BlindItem]:
    store = project.store
    items = (review.item(store, id) for id, done in review.queue(store, person) if not done)
    return [blind(project, item) for item in items if item]
