"""Choose what goes to review, and who gets it."""

from collections import Counter
from collections.abc import Hashable

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Item
from chiaroscuro.pipeline.store import assignments, review
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.taxonomy.records import MODES


def team(project: Project) -> tuple[list[str], int]:
    """The annotators, and how many of them see each item. Both are remembered from the last time."""
    settings, store = project.config.review, project.store
    names = list(settings.annotators) or store.get("annotators")
    names = names or [f"annotator_{number + 1}" for number in range(settings.per_item or 2)]
    if settings.per_item and settings.per_item > len(names):
        raise InputError(
            f"Each item is to go to {settings.per_item} annotators, but {len(names)} are named. Name more."
        )
    remembered = store.get("per_item") if names == store.get("annotators") else 2
    return names, settings.per_item or min(remembered, len(names))


def assign(project: Project) -> None:
    """Bring new scenes into review. Items that are there keep their people and their order."""
    store = project.store
    names, per_item = team(project)
    if gone := [name for name in store.get("annotators", ()) if name not in names]:
        notify(f"The annotators are now {', '.join(names)}. What {', '.join(gone)} left unanswered goes to them.")
    with store.transaction():
        store.set("annotators", names)
        store.set("per_item", per_item)
        for scene_id, version_id in _new_versions(project):
            add_item(project, scene_id, version_id, per_item)
        _hand_out(project, names)


def add_item(project: Project, scene_id: str, version_id: str, needed: int) -> Item:
    id = f"i{digest('item', project.store.get('first_seed', 0), version_id, length=11)}"
    item = Item(id=id, version_id=version_id, scene_id=scene_id, needed=needed)
    review.add_item(project.store, item)
    return item


def _new_versions(project: Project) -> list[tuple[str, str]]:
    """One version of each scene that is new to review, with the modes even within every emotion, slot and order."""
    store = project.store
    chosen = []
    if new := assignments.scenes_not_in_review(store):
        old = assignments.modes_in_review(store)
        random, even = rng(project.seed, "review", len(old)), dict.fromkeys(map(str, MODES), 1)
        modes = deal(
            next_values(Counter(mode for _, mode in old), even, len(new), random),
            even,
            Counter((group, mode) for scene, mode in old for group in _groups(scene)),
            [*map(_groups, new)],
            random,
        )
        chosen = [(id, assignments.version_in_mode(store, id, mode)) for (id, *_), mode in zip(new, modes, strict=True)]
    if project.config.review.both_versions:
        chosen = list(dict.fromkeys([*chosen, *assignments.versions_not_in_review(store)]))
    return chosen


def _groups(scene: assignments.Traits) -> list[Hashable]:
    _, positive, negative, a_is_positive, positive_first, scenario_type = scene
    return [positive, negative, ("a", a_is_positive), ("a", a_is_positive), ("first", positive_first), scenario_type]


def _hand_out(project: Project, names: list[str]) -> None:
    store = project.store
    # What someone who has left the team did not answer goes to the others.
    assignments.take_back(store, names)
    load, new = Counter(assignments.loads(store)), list[tuple[str, str]]()
    for item in assignments.understaffed(store):
        has = {*assignments.holders(store, item.id), *review.latest(store, item.id)}
        free = sorted(set(names) - has, key=lambda name: (load[name], digest(project.seed, item.id, name)))
        for name in free[: max(item.needed - len(has), 0)]:
            load[name] += 1
            new.append((item.id, name))
    seed = project.seed
    assignments.add(store, sorted(new, key=lambda pair: digest(seed, "order", *pair)))
