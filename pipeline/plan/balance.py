"""Where a project stands against its quotas, and the slots that will close the gap."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from chiaroscuro.pipeline.plan.names import name_pairs
from chiaroscuro.pipeline.plan.planner import generator_weights, make_slots
from chiaroscuro.pipeline.plan.relabelling import extra_pairs
from chiaroscuro.pipeline.plan.set_quotas import SetQuotas
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Factors, SceneState, Slot
from chiaroscuro.pipeline.store import attempts, posts, remembered, scenes, tallies
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.remembered import TriedSlot
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.records import Pair


def quotas_of(project: Project) -> SetQuotas:
    return SetQuotas.of(project.taxonomy, project.config.weights)


def counted(project: Project, factors: Sequence[Factors], target: int) -> list[Factors]:
    """Those of the scenes or slots that count toward a balanced set of `target`, oldest first. The rest are spares."""
    return _oldest(factors, quotas_of(project).largest_balanced(_pair_counts(factors), target))


def under_quotas(project: Project, samples: bool = True) -> list[Factors]:
    """The accepted scenes that the quotas are about. With `release.keep_imported`, imported ones stand outside."""
    accepted = tallies.factors(project.store, project.taxonomy, samples)
    if project.config.release.keep_imported:
        return [scene for scene in accepted if not scene.imported]
    return accepted


def outside_quotas(project: Project) -> set[str]:
    """The ids of the accepted scenes that `release.keep_imported` keeps whole."""
    if not project.config.release.keep_imported:
        return set()
    return scenes.imported_ids(project.store) & set(scenes.ids(project.store, SceneState.ACCEPTED))


def to_build_on(project: Project, factors: Sequence[Factors], target: int) -> list[Factors]:
    """The scenes and slots that a plan for `target` starts from. New slots make up the rest.

    Of a set that came with its own splits, only an exactly even part is taken. New scenes would otherwise make up for
    its lean, and their splits would lean the other way.
    """
    kept = counted(project, factors, target)
    designed = [scene for scene in factors if scene.came_with_a_split]
    if len(kept) == target or not designed:
        return kept
    even_part = _exactly_even_part(project, designed, target)
    others = [scene for scene in factors if not scene.came_with_a_split]
    return even_part + counted(project, others, target - len(even_part))


def _exactly_even_part(project: Project, factors: Sequence[Factors], most: int) -> list[Factors]:
    step = quotas_of(project).even_round
    size = min(len(factors), most) // step * step
    # Whatever does not fit a balanced set of some size does not fit a smaller one, so this closes in from above.
    while len(part := counted(project, factors, size)) < size:
        size = len(part) // step * step
    return part


def lacking(project: Project, target: int, samples: bool = True) -> int:
    """How many new scenes a balanced set of `target` takes."""
    return target - len(to_build_on(project, under_quotas(project, samples), target))


def new_name_pairs(project: Project) -> Iterator[Pair]:
    """The names of the next slots, in an order that only this project knows."""
    names_used = remembered.NAME_PAIRS_USED.get(project.store)
    return name_pairs(project.rules, order_seed(project), names_used, swaps_valence=not project.taxonomy.is_mixed)


def _pair_counts(factors: Iterable[Factors]) -> Counter[Pair]:
    return Counter(scene.pair for scene in factors)


def _oldest(factors: Sequence[Factors], room: Counter[Pair]) -> list[Factors]:
    """The first so many of each pair as there is room for."""
    kept = []
    for scene in factors:
        if room[scene.pair] > 0:
            room[scene.pair] -= 1
            kept.append(scene)
    return kept


def first_seed(project: Project) -> int:
    """The seed of the project's first plan. The order of pairs keeps it, or a set could not grow and stay even."""
    seed = remembered.FIRST_SEED.get(project.store)
    return project.seed if seed is None else seed


def order_seed(project: Project) -> int:
    """What fixes the order of pairs and of names. Whoever knew it could work out which pairs a release hides."""
    return project.with_secret(first_seed(project))


def plan(project: Project, target: int) -> int:
    """Bring the open slots in line with the target, and return how many there are."""
    store = project.store
    accepted = under_quotas(project)
    with store.transaction():
        waiting = _keep_useful_slots(project, accepted, target)
        remembered.FIRST_SEED.set(store, first_seed(project))
        remembered.SEED.set(store, project.seed)
        remembered.TARGET.set(store, target)
        remembered.TARGET_IN_FILE.set(store, project.file_config.scenes or 0)

        kept = to_build_on(project, accepted + waiting, target)
        # A set that came with its splits takes up places, and has no say in which pairs are asked for.
        own_places = target - sum(1 for scene in kept if scene.came_with_a_split)
        kept = [scene for scene in kept if not scene.came_with_a_split]
        have = _pair_counts(kept)
        quotas = quotas_of(project)
        pairs, spares = quotas.to_ask_for(have, own_places, order_seed(project))
        pairs = that_can_be_written(project, pairs)
        if spares:
            notify(
                f"So that no emotion tells the other, this asks for {spares.total():,} more scenes than the set lacks, "
                "and as many of those that are there become spares."
            )
        if pairs:
            pairs += extra_pairs(pairs, tallies.asked_and_gold(store), project.config.max_extra_share, quotas.pairs)
            _add_slots(project, pairs, _oldest(kept, have - spares))
    return len(waiting) + len(pairs)


def that_can_be_written(project: Project, pairs: list[Pair]) -> list[Pair]:
    if not all(generator.is_guided for generator in project.config.all_generators()):
        return pairs
    opposite = [pair for pair in pairs if project.taxonomy.contrast(pair) == "opposite"]
    if left_out := len(pairs) - len(opposite):
        notify(f"The guided style writes only opposite scenes. The set lacks {left_out:,} others: use a larger model.")
    return opposite


def _keep_useful_slots(project: Project, accepted: Sequence[Factors], target: int) -> list[Factors]:
    """Retire the open slots that no longer suit the target or the settings, and return the others."""
    store = project.store
    # Slots made for a larger set are not balanced for this one.
    target_was_lowered = target < remembered.TARGET.get(store)
    none_is_needed = target_was_lowered or len(counted(project, accepted, target)) == target
    generators = generator_weights(project.config)
    waiting = []
    for slot in attempts.open_slots(store):
        if none_is_needed or slot.generator not in generators or not _fits_taxonomy(slot, project):
            attempts.retire(store, slot)
        else:
            waiting.append(slot.factors())
    return waiting


def _add_slots(project: Project, pairs: Sequence[Pair], kept: list[Factors]) -> None:
    """Store a slot for each pair. Those that a pilot or a preview tried come first, so that its replies are used."""
    store = project.store
    tried = remembered.TRIED_SLOTS.get(store)
    names_used = remembered.NAME_PAIRS_USED.get(store)
    names = new_name_pairs(project)
    first_id = attempts.next_id(store)
    tried_ids = list(takewhile(lambda slot_id: slot_id in tried, range(first_id, first_id + len(pairs))))
    pairs = _with_these_first(pairs, [tried[slot_id].pair for slot_id in tried_ids])

    for slot in slots_for(project, pairs, kept, names, first_id, singly=len(tried_ids)):
        attempts.save_slot(store, slot)
        if slot.names:
            names_used += 1
        if slot.id in tried:
            _take_over(store, slot, tried[slot.id])
    remembered.NAME_PAIRS_USED.set(store, names_used)


def _with_these_first(pairs: Sequence[Pair], wanted_first: Sequence[Pair]) -> list[Pair]:
    first = []
    rest = list(pairs)
    for pair in wanted_first:
        if pair in rest:
            rest.remove(pair)
            first.append(pair)
    return first + rest


def _take_over(store: Store, slot: Slot, tried: TriedSlot) -> None:
    """Begin the attempt that was tried, if it still has the same slot and its post is free."""
    if tried.slot == _shape(slot) and posts.is_free(store, tried.post) and not attempts.exists(store, tried.id):
        post = posts.by_id(store, tried.post)
        attempts.begin(store, Attempt(id=tried.id, slot=slot, post=post, avoid=tried.avoid, ways=tried.ways))


def slots_for(
    project: Project, pairs: Sequence[Pair], kept: list[Factors], names: Iterator[Pair], first_id: int, singly: int
) -> list[Slot]:
    """A slot for each pair. The first `singly` are planned one at a time, so they are the same however many follow."""
    steps: list[Sequence[Pair]] = [[pair] for pair in pairs[:singly]]
    steps.append(pairs[singly:])
    # Our own scenes are even among themselves. They do not make up for an imported set's habits.
    built_here = [scene for scene in kept if not scene.imported]
    slots: list[Slot] = []
    for step in steps:
        existing = built_here + [slot.factors() for slot in slots]
        next_id = first_id + len(slots)
        slots += make_slots(step, existing, project.taxonomy, project.config, project.secret_seed, names, next_id)
    return slots


def remember_tried(store: Store, tried: Iterable[Attempt]) -> None:
    """Note the attempts that a pilot or a preview paid for, so that the next build can take them over."""
    by_slot = remembered.TRIED_SLOTS.get(store)
    for attempt in tried:
        attempts.note_trial(store, attempt)
        by_slot[attempt.slot.id] = TriedSlot(
            id=attempt.id, post=attempt.post.id, slot=_shape(attempt.slot), avoid=attempt.avoid, ways=attempt.ways
        )
    remembered.TRIED_SLOTS.set(store, by_slot)


def _shape(slot: Slot) -> str:
    return slot.model_dump_json(exclude={"generator"})


def _fits_taxonomy(slot: Slot, project: Project) -> bool:
    taxonomy = project.taxonomy
    if taxonomy.pair(slot.pair) != slot.pair or taxonomy.contrast(slot.pair) not in taxonomy.contrasts:
        return False
    if attempts.unfinished(project.store, slot):
        # An exclusion that came later does not cost an attempt that has begun.
        return slot.scenario_type in taxonomy.scenario_types
    return slot.scenario_type in taxonomy.types_for(slot.pair)
