"""An item as annotators may see it. Every way of annotating starts from this, so nothing else can reach them."""

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.taxonomy.records import VALENCES, Labels, Record, Row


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
    today = todays_options(project, row)
    fixed = review.options_of(project.store, version_id) or _by_valence(project, row)
    people = []
    for agent, offered, in_taxonomy in zip(row.version.agents, fixed, today, strict=True):
        options = [emotion for emotion in in_taxonomy if emotion in offered]
        people.append(BlindPerson(role=agent.role or "", options=options or in_taxonomy))
    return BlindItem(id=id, sentence=row.version.sentence, people=people)


def todays_options(project: Project, row: Row) -> list[list[str]]:
    """Return the emotions that the taxonomy now offers for person A and for person B."""
    any_contrast = project.taxonomy.with_contrasts()
    labels = row.version.asked or row.version.gold
    if project.taxonomy.is_mixed or any_contrast.contrast(labels) in ("same", "unaffected"):
        return [list(any_contrast.emotions) for _ in row.version.agents]
    return _by_valence(project, row)


def _by_valence(project: Project, row: Row) -> list[list[str]]:
    taxonomy = project.taxonomy
    a_is_positive = scenes.standing_of(project.store, row.scene_id).a_is_positive
    stored_valences = VALENCES if a_is_positive else VALENCES[::-1]
    options = []
    for agent, stored_valence in zip(row.version.agents, stored_valences, strict=True):
        # An emotion that the taxonomy no longer has leaves the valence that its scene was stored with.
        options.append(taxonomy.names(taxonomy.valence(agent.emotion or agent.gold) or stored_valence))
    return options


def fix_options(project: Project, version_id: str) -> None:
    """Have a version's item offer today's emotions, until it is labelled afresh."""
    row = scenes.row_by_id(project.store, version_id)
    review.set_options(project.store, version_id, todays_options(project, row))


def unanswered(project: Project, person: str) -> list[BlindItem]:
    store = project.store
    items = (review.item(store, id) for id, done in review.queue(store, person) if not done)
    return [blind(project, item.id, item.version_id) for item in items if item]
