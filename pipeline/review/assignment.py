"""Choose what goes to review, and who gets it."""

from collections import Counter
from collections.abc import Hashable

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.console import notify
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.seeds import digest, rng
from chiaroscuro.pipeline.store import review
from chiaroscuro.pipeline.store.review import IN_REVIEW, Item
from chiaroscuro.taxonomy.records import MODES

_SCENE = "s.id, s.positive, s.negative, s.a_is_positive, s.positive_first, s.scenario_type"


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
    item = Item(id=id, version_id=version_id, scene_id=scene_id, needed=needed, state="waiting")
    review.add_item(project.store, item)
    return item


def _new_versions(project: Project) -> list[tuple[str, str]]:
    """One version of each scene that is new to review, with the modes even within every emotion, slot and order."""
    store = project.store
    new = store.execute(
        f"SELECT {_SCENE} FROM scenes s WHERE state = 'accepted' AND gold_positive ISNULL "
        "AND id NOT IN (SELECT scene_id FROM items) ORDER BY number"
    ).fetchall()
    chosen = []
    if new:
        old = store.execute(
            f"SELECT {_SCENE}, v.mode FROM items JOIN versions v ON v.id = version_id "
            "JOIN scenes s ON s.id = v.scene_id"
        ).fetchall()
        random, even = rng(project.seed, "review", len(old)), dict.fromkeys(map(str, MODES), 1)
        modes = deal(
            next_values(Counter(row["mode"] for row in old), even, len(new), random),
            even,
            Counter((group, row["mode"]) for row in old for group in _groups(tuple(row)[:-1])),
            [_groups(tuple(row)) for row in new],
            random,
        )
        query = "SELECT id FROM versions WHERE scene_id = ? ORDER BY mode IS NOT ?, number"
        chosen = [(row["id"], store.value(query, row["id"], mode)) for row, mode in zip(new, modes, strict=True)]
    if project.config.review.both_versions:
        others = store.execute(
            "SELECT scene_id, v.id FROM versions v JOIN scenes s ON s.id = scene_id WHERE state = 'accepted' "
            "AND gold_a ISNULL AND v.id NOT IN (SELECT version_id FROM items) ORDER BY v.number"
        )
        chosen = list(dict.fromkeys([*chosen, *map(tuple, others)]))
    return chosen


def _groups(scene: tuple[Hashable, ...]) -> list[Hashable]:
    _, positive, negative, a_is_positive, positive_first, scenario_type = scene
    return [positive, negative, ("a", a_is_positive), ("a", a_is_positive), ("first", positive_first), scenario_type]


def _hand_out(project: Project, names: list[str]) -> None:
    store = project.store
    # What someone who has left the team did not answer goes to the others.
    store.execute(
        f"DELETE FROM assignments WHERE annotator NOT IN ({', '.join('?' * len(names))}) "
        "AND NOT EXISTS (SELECT 1 FROM answers WHERE answers.item_id = assignments.item_id AND person = annotator)",
        names,
    )
    load = Counter(store.counts("SELECT annotator, count(*) FROM assignments GROUP BY annotator"))
    understaffed = "needed > (SELECT count(*) FROM assignments WHERE item_id = items.id)"
    new: list[tuple[str, str]] = []
    for item in review.items(store, f"state = 'waiting' AND {understaffed} AND {IN_REVIEW}"):
        has = {*store.column("SELECT annotator FROM assignments WHERE item_id = ?", item.id)}
        has |= review.latest(store, item.id).keys()
        free = sorted(set(names) - has, key=lambda name: (load[name], digest(project.seed, item.id, name)))
        for name in free[: max(item.needed - len(has), 0)]:
            load[name] += 1
            new.append((item.id, name))
    seed = project.seed
    store.executemany(
        "INSERT INTO assignments VALUES (?, ?)", sorted(new, key=lambda pair: digest(seed, "order", *pair))
    )
