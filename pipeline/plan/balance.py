"""Where a project stands against its quotas, and the slots that will close the gap."""

from collections import Counter
from collections.abc import Sequence

from chiaroscuro.pipeline.plan.names import name_pairs
from chiaroscuro.pipeline.plan.planner import generator_weights, make_slots
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs, largest_balanced
from chiaroscuro.pipeline.plan.relabelling import extra_pairs
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Factors, Slot
from chiaroscuro.pipeline.store import attempts, scenes


def counted(project: Project, factors: Sequence[Factors], target: int) -> list[Factors]:
    """Those that count toward a balanced set of `target`, oldest first. The others are spares."""
    by_valence = emotion_shares(project.taxonomy, project.config.weights)
    room = largest_balanced(Counter(one.pair for one in factors), by_valence, target)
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
        by_valence = emotion_shares(project.taxonomy, config.weights)
        pairs = lacking_pairs(Counter(one.pair for one in kept), by_valence, target, store.get("first_seed"))
        if pairs:
            pairs += extra_pairs(pairs, scenes.asked_and_gold(store), config.max_extra_share)
            used = store.get("name_pairs_used", 0)
            names = name_pairs(project.rules, store.get("first_seed"), used)
            for slot in make_slots(pairs, kept, project.taxonomy, config, project.seed, names, attempts.next_id(store)):
                attempts.save_slot(store, slot)
                used += slot.names is not None
            store.set("name_pairs_used", used)
    return len(waiting) + len(pairs)


def _fits_taxonomy(slot: Slot, project: Project) -> bool:
    taxonomy = project.taxonomy
    return taxonomy.pair(slot.pair) == slot.pair and slot.scenario_type in taxonomy.types_for(slot.pair)
