"""Where a project stands against its quotas, and the slots that will close the gap."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from chiaroscuro.pipeline.plan.mixing import mixed
from chiaroscuro.pipeline.plan.names import name_pairs
from chiaroscuro.pipeline.plan.planner import generator_weights, make_slots
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs, largest_balanced
from chiaroscuro.pipeline.plan.relabelling import extra_pairs
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Factors, Slot
from chiaroscuro.pipeline.store import attempts, posts, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.records import Pair

TRIED = "tried_slots"


def counted(project: Project, factors: Sequence[Factors], target: int) -> list[Factors]:
    """Those that count toward a balanced set of `target`, oldest first. The others are spares."""
    by_valence = emotion_shares(project.taxonomy, project.config.weights)
    return _oldest(factors, largest_balanced(Counter(one.pair for one in factors), by_valence, target))


def _oldest(factors: Sequence[Factors], room: Counter[Pair]) -> list[Factors]:
    kept = []
    for one in factors:
        if room[one.pair] > 0:
            room[one.pair] -= 1
            kept.append(one)
    return kept


def plan(project: Project, target: int) -> int:
    """Bring the open slots in line with the target, and return how many there are."""
    store, config = project.store, project.config
    accepted = scenes.factors(store, project.taxonomy)
    with store.transaction():
        # Slots made for a larger set are not balanced for this one.
        start_over = target < store.get("target", 0) or len(counted(project, accepted, target)) == target
        generators, waiting = generator_weights(config), []
        for slot in attempts.open_slots(store):
            if start_over or slot.generator not in generators or not _fits_taxonomy(slot, project):
                attempts.retire(store, slot)
            else:
                waiting.append(slot.factors())
        # The order of pairs keeps the first seed, or a set could not grow and stay within one.
        store.set("first_seed", store.get("first_seed", project.seed))
        store.set("seed", project.seed)
        store.set("target", target)
        kept = counted(project, accepted + waiting, target)
        by_valence, have = emotion_shares(project.taxonomy, config.weights), Counter(one.pair for one in kept)
        pairs, spares = mixed(lacking_pairs(have, by_valence, target, store.get("first_seed")), have, by_valence)
        if spares:
            notify(
                f"So that no emotion tells the other, this asks for {spares.total():,} more scenes than the set lacks, "
                "and as many of those that are there become spares."
            )
        if pairs:
            pairs += extra_pairs(pairs, scenes.asked_and_gold(store), config.max_extra_share)
            _add_slots(project, pairs, _oldest(kept, have - spares))
    return len(waiting) + len(pairs)


def _add_slots(project: Project, pairs: Sequence[Pair], kept: list[Factors]) -> None:
    """Slots that a pilot or a preview has tried come first and keep their posts, so that its replies are used."""
    store, used, tried = project.store, project.store.get("name_pairs_used", 0), project.store.get(TRIED, {})
    names, first_id = name_pairs(project.rules, store.get("first_seed"), used), attempts.next_id(store)
    singly = len([*takewhile(lambda id: str(id) in tried, range(first_id, first_id + len(pairs)))])
    for slot in slots_for(project, pairs, kept, names, first_id, singly):
        attempts.save_slot(store, slot)
        used += slot.names is not None
        if (own := tried.get(str(slot.id))) and posts.is_fresh(store, own["post"]) and own["slot"] == _shape(slot):
            post = posts.by_id(store, own["post"])
            if not attempts.exists(store, own["id"]):
                attempts.begin(store, Attempt(id=own["id"], slot=slot, post=post, avoid=own["avoid"]))
    store.set("name_pairs_used", used)


def slots_for(
    project: Project, pairs: Sequence[Pair], kept: list[Factors], names: Iterator[Pair], first_id: int, singly: int
) -> list[Slot]:
    """The first slots are planned one at a time, which makes them the same however many follow."""
    slots: list[Slot] = []
    for step in (*([pair] for pair in pairs[:singly]), pairs[singly:]):
        existing = kept + [slot.factors() for slot in slots]
        slots += make_slots(
            step, existing, project.taxonomy, project.config, project.seed, names, first_id + len(slots)
        )
    return slots


def remember_tried(store: Store, tried: Iterable[Attempt]) -> None:
    own = {a.slot.id: {"id": a.id, "post": a.post.id, "slot": _shape(a.slot), "avoid": a.avoid} for a in tried}
    store.set(TRIED, store.get(TRIED, {}) | {str(id): entry for id, entry in own.items()})


def _shape(slot: Slot) -> str:
    return slot.model_dump_json(exclude={"generator"})


def _fits_taxonomy(slot: Slot, project: Project) -> bool:
    """An exclusion that came later does not cost an attempt that has begun."""
    taxonomy = project.taxonomy
    types = taxonomy.scenario_types if attempts.unfinished(project.store, slot) else taxonomy.types_for(slot.pair)
    return taxonomy.pair(slot.pair) == slot.pair and slot.scenario_type in types
