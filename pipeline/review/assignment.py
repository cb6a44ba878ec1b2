"""Choose what goes to review, and who gets it."""

from collections import Counter
from collections.abc import Hashable, Sequence

from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import WORKER, Item, ItemState
from chiaroscuro.pipeline.review.blind import fix_options
from chiaroscuro.pipeline.review.seats import free_seats
from chiaroscuro.pipeline.review.team import active_annotators, adopt
from chiaroscuro.pipeline.store import assignments, remembered, review
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.taxonomy.records import MODES, NEUTRAL

# An unanswered item in another state is taken back. A skipped one stays, so that nobody learns of another's skip.
_STAYS_ASSIGNED = (ItemState.WAITING, ItemState.TIEBREAK, ItemState.SKIPPED)


def assign(project: Project) -> None:
    """Bring new scenes into review, and share out what is open. What a person keeps stays in its order."""
    store = project.store
    with store.transaction():
        before = remembered.ANNOTATORS.get(store)
        names, per_item = adopt(project)
        for scene_id, version_id in _new_versions(project):
            add_item(project, scene_id, version_id, per_item)
        if project.taxonomy.is_mixed:
            # An item from before the set was mixed would stand out by its few options. Nobody has used those yet.
            for version_id in review.unanswered_without(store, NEUTRAL):
                fix_options(project, version_id)
        hand_out(project, newcomers=[name for name in names if name not in before])


def item_id(project: Project, version_id: str) -> str:
    first_seed = remembered.FIRST_SEED.get(project.store) or 0
    return f"i{digest('item', first_seed, version_id, length=11)}"


def add_item(project: Project, scene_id: str, version_id: str, needed: int) -> Item:
    item = Item(id=item_id(project, version_id), version_id=version_id, scene_id=scene_id, needed=needed)
    review.add_item(project.store, item)
    fix_options(project, version_id)
    return item


def shortage(project: Project) -> str | None:
    """Return a warning if some open items cannot get their answers from the people there are."""
    active = set(active_annotators(project.store))
    short = 0
    for item in assignments.open_items(project.store):
        available = active - item.answered - set(item.holding)
        if item.lacking > len(available):
            short += 1
    if not short:
        return None
    crowd = project.config.review.crowd
    if not crowd:
        remedy = "Name one more with --add."
    elif free_seats(project.store, crowd):
        remedy = "They wait for the crowd."
    else:
        remedy = "The study is full: raise review.crowd.workers, or name an annotator with --add."
    return f"{plural(short, 'item lacks', 'items lack')} another annotator, and cannot get gold without one. {remedy}"


def _new_versions(project: Project) -> list[tuple[str, str]]:
    """Return the scene id and the version id of each version that is to enter review."""
    chosen = _one_version_of_each_new_scene(project)
    if project.config.review.both_versions:
        return list(dict.fromkeys([*chosen, *assignments.versions_not_in_review(project.store)]))
    return chosen


def _one_version_of_each_new_scene(project: Project) -> list[tuple[str, str]]:
    """Choose the versions so that the modes are even within every emotion, side, order and scenario type."""
    store = project.store
    new_scenes = assignments.scenes_not_in_review(store)
    if not new_scenes:
        return []
    in_review = assignments.modes_in_review(store)
    mode_counts = Counter[str]()
    counts_by_group = Counter[tuple[Hashable, str]]()
    for scene, mode in in_review:
        mode_counts[mode] += 1
        counts_by_group.update((group, mode) for group in _groups(scene))

    random = rng(project.secret_seed, "review", len(in_review))
    even_weights = dict.fromkeys(map(str, MODES), 1)
    to_deal = next_values(mode_counts, even_weights, len(new_scenes), random)
    modes = deal(to_deal, even_weights, counts_by_group, [_groups(scene) for scene in new_scenes], random)
    return [
        (scene.scene_id, assignments.version_in_mode(store, scene.scene_id, mode))
        for scene, mode in zip(new_scenes, modes, strict=True)
    ]


def _groups(scene: assignments.Traits) -> list[Hashable]:
    """Return the groups of scenes that this one is in. Those that matter most are listed twice."""
    side = ("a", scene.a_is_positive)
    order = ("first", scene.positive_first)
    return [scene.positive, scene.negative, scene.positive, scene.negative, side, side, order, scene.scenario_type]


def hand_out(project: Project, newcomers: Sequence[str] = ()) -> None:
    """Give each open item as many annotators as it lacks, the least loaded first, and give newcomers their share."""
    store = project.store
    seed = project.seed
    names = active_annotators(store)
    _take_back_unneeded(store, names)

    items = assignments.open_items(store)
    held_before = _held(items)
    load = Counter(assignments.loads(store))
    left = Counter(name for _, name in held_before)
    for item in items:
        if item.lacking < 0:
            holders = [name for name in item.holding if name in names]
            holders.sort(key=lambda name: (name in item.looking, -left[name]))
            surplus = -item.lacking
            for name in holders[:surplus]:
                item.holding.remove(name)
        if item.lacking > 0:
            free = [name for name in names if name not in item.answered and name not in item.holding]
            free.sort(key=lambda name: (load[name], digest(seed, item.item_id, name)))
            for name in free[: item.lacking]:
                item.holding.append(name)
                load[name] += 1
    _share_with([name for name in newcomers if name in names], items, names)

    held_now = _held(items)
    assignments.remove(store, held_before - held_now)
    assignments.add(store, sorted(held_now - held_before, key=lambda pair: digest(seed, "order", *pair)))


def _take_back_unneeded(store: Store, names: Sequence[str]) -> None:
    """Take back the unanswered items of those who are not among `names`, and the items that need no more answers."""
    taken_back = []
    for id, name, state in assignments.unanswered(store):
        if name.startswith(WORKER):
            continue  # A worker keeps a batch whatever happens to it.
        if name not in names or state not in _STAYS_ASSIGNED:
            taken_back.append((id, name))
    assignments.remove(store, taken_back)


def _held(items: Sequence[assignments.Staffing]) -> set[tuple[str, str]]:
    """Return a pair of an item's id and a name for each answer that someone has yet to give."""
    held: set[tuple[str, str]] = set()
    for item in items:
        held.update((item.item_id, name) for name in item.holding)
    return held


def _share_with(newcomers: Sequence[str], items: Sequence[assignments.Staffing], names: Sequence[str]) -> None:
    """Move unanswered items to each newcomer from whoever has the most left, until they have about as many."""
    if not newcomers:
        return
    left = Counter(name for _, name in _held(items))
    for item in reversed(items):
        eligible = set(newcomers) - item.answered - set(item.holding)
        for newcomer in sorted(eligible, key=lambda name: (left[name], name)):
            holders = [name for name in item.holding if name in names and name not in item.looking]
            if not holders:
                continue
            busiest = max(holders, key=lambda name: left[name])
            if left[busiest] > left[newcomer] + 1:
                item.holding[item.holding.index(busiest)] = newcomer
                left[busiest] -= 1
                left[newcomer] += 1
