"""Choose what goes to review, and who gets it."""

from collections import Counter
from collections.abc import Hashable, Sequence

from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import WORKER, Item
from chiaroscuro.pipeline.review.team import adopt
from chiaroscuro.pipeline.store import assignments, decisions, review
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.taxonomy.records import MODES


def assign(project: Project) -> None:
    """Bring new scenes into review, and share out what is open. What a person keeps stays in its order."""
    store = project.store
    with store.transaction():
        before = store.get("annotators", [])
        names, per_item = adopt(project)
        for scene_id, version_id in _new_versions(project):
            add_item(project, scene_id, version_id, per_item)
        hand_out(project, newcomers=[name for name in names if name not in before])


def item_id(project: Project, version_id: str) -> str:
    return f"i{digest('item', project.store.get('first_seed', 0), version_id, length=11)}"


def add_item(project: Project, scene_id: str, version_id: str, needed: int) -> Item:
    item = Item(id=item_id(project, version_id), version_id=version_id, scene_id=scene_id, needed=needed)
    review.add_item(project.store, item)
    return item


def shortage(project: Project) -> str | None:
    """What to say if some open items cannot get their answers from the people there are."""
    store = project.store
    active = set(store.get("annotators", ())) - decisions.voided(store).keys()
    short = sum(one.lacking > len(active - one.answered - {*one.holding}) for one in assignments.open_items(store))
    if not short:
        return None
    remedy = "They wait for the crowd." if project.config.review.crowd else "Name one more in --annotators."
    return f"{plural(short, 'item lacks', 'items lack')} another annotator, and cannot get gold without one. {remedy}"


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


def hand_out(project: Project, newcomers: Sequence[str] = ()) -> None:
    store, seed, voided = project.store, project.seed, decisions.voided(project.store)
    names = [name for name in store.get("annotators", ()) if name not in voided]
    # A worker keeps a batch whatever happens to it. Nobody learns of another's skip, so such an item stays too.
    assignments.remove(
        store,
        [
            (id, name)
            for id, name, state in assignments.unanswered(store)
            if not name.startswith(WORKER) and (name not in names or state not in ("waiting", "tiebreak", "skipped"))
        ],
    )
    items, load = assignments.open_items(store), Counter(assignments.loads(store))
    held = {(item.item_id, name) for item in items for name in item.holding}
    left = Counter(name for _, name in held)
    for item in items:
        ours = sorted((name for name in item.holding if name in names), key=lambda name: -left[name])
        for name in ours[: max(-item.lacking, 0)]:
            item.holding.remove(name)
        free = [name for name in names if name not in item.answered and name not in item.holding]
        for name in sorted(free, key=lambda name: (load[name], digest(seed, item.item_id, name)))[
            : max(item.lacking, 0)
        ]:
            item.holding.append(name)
            load[name] += 1
    _share_with([name for name in newcomers if name in names], items, names)
    now = {(item.item_id, name) for item in items for name in item.holding}
    assignments.remove(store, held - now)
    assignments.add(store, sorted(now - held, key=lambda pair: digest(seed, "order", *pair)))


def _share_with(newcomers: Sequence[str], items: Sequence[assignments.Staffing], names: Sequence[str]) -> None:
    """Each takes unanswered items from whoever has the most left, until they have about as many."""
    left = Counter(name for item in items for name in item.holding)
    for item in reversed(items if newcomers else ()):
        for newcomer in sorted(set(newcomers) - item.answered - {*item.holding}, key=lambda name: (left[name], name)):
            busiest = max((name for name in item.holding if name in names), key=left.__getitem__, default=newcomer)
            if left[busiest] > left[newcomer] + 1:
                item.holding[item.holding.index(busiest)] = newcomer
                left.update({busiest: -1, newcomer: 1})
