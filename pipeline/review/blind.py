"""An item as annotators may see it. Every way of annotating starts from this, so nothing else can reach them."""

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.taxonomy.records import VALENCES, Labels, Record


class BlindPerson(Record):
    role: str
    # Always in the taxonomy's order, whichever emotion was asked for.
    options: list[str]


class BlindItem(Record):
    id: str
    sentence: str
    people: list[BlindPerson]

    def offers(self, labels: Labels) -> bool:
        return all(label in person.options for label, person in zip(labels, self.people, strict=True))


def blind(project: Project, id: str, version_id: str) -> BlindItem:
    row = scenes.row_by_id(project.store, version_id)
    taxonomy = project.taxonomy
    a_is_positive = scenes.standing_of(project.store, row.scene_id).a_is_positive
    stored_valences = VALENCES if a_is_positive else VALENCES[::-1]
    people = []
    for agent, stored_valence in zip(row.version.agents, stored_valences, strict=True):
        # An emotion that the taxonomy no longer has leaves the valence that its scene was stored with.
        valence = taxonomy.valence(agent.emotion or agent.gold) or stored_valence
        people.append(BlindPerson(role=agent.role or "", options=taxonomy.names(valence)))
    return BlindItem(id=id, sentence=row.version.sentence, people=people)


def unanswered(project: Project, person: str) -> list[BlindItem]:
    store = project.store
    items = (review.item(store, id) for id, done in review.queue(store, person) if not done)
    return [blind(project, item.id, item.version_id) for item in items if item]
