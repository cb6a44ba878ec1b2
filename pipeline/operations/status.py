"""Where a project stands."""

from collections import Counter
from collections.abc import Sequence

from chiaroscuro.pipeline.plan.balance import counted
from chiaroscuro.pipeline.plan.quotas import Quota, shares
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import attempts, ledger, posts, review, scenes
from chiaroscuro.taxonomy.records import Record

BUILD_STAGES = ("draft", "render", "repair", "judge")


class Yield(Record):
    """From post to scene, over the project's whole life."""

    posts: dict[str, int]
    attempts: int
    accepted: int
    discarded: dict[str, int]
    versions: int
    valid_at_first_pass: int
    repairs: int
    violations: dict[str, int]


class Status(Record):
    target: int
    # Scenes in the balanced set, and those over a quota.
    scenes: int
    spares: int
    with_gold: int
    set_aside: dict[str, int]
    emotions: dict[str, int]
    pairs: dict[str, int]
    scenario_types: dict[str, int]
    type_shortfall: dict[str, int]
    generators: dict[str, int]
    a_is_positive: int
    positive_first: int
    review: dict[str, int]
    work: Yield
    usage: tuple[ledger.Usage, ...]
    calls_per_scene: float | None
    tokens_per_scene: float | None
    cost_per_scene: float | None


def status(project: Project) -> Status:
    store, taxonomy = project.store, project.taxonomy
    accepted = scenes.factors(store, taxonomy)
    target = store.get("target") or project.config.scenes or len(accepted)
    kept = counted(project, accepted, target)
    emotions = Counter(emotion for one in kept for emotion in one.pair)
    pairs = Counter(one.pair for one in kept)
    types = Counter(one.scenario_type for one in kept if one.scenario_type in taxonomy.scenario_types)
    weighted = shares(list(taxonomy.scenario_types), project.config.weights.scenario_types)
    least = Quota(weighted, types.total()).least if len(kept) == target else {}
    work, usage = _yield(project), ledger.usage(store)
    making = [line for line in usage if line.stage in BUILD_STAGES]

    def per_scene(amounts: Sequence[float | None]) -> float | None:
        return sum(filter(None, amounts)) / work.accepted if work.accepted and None not in amounts else None

    return Status(
        target=target,
        scenes=len(kept),
        spares=len(accepted) - len(kept),
        with_gold=len(scenes.gold_versions(store)),
        set_aside=scenes.set_aside(store),
        emotions={name: emotions[name] for name in taxonomy.emotions},
        pairs={"/".join(pair): pairs[pair] for pair in taxonomy.pairs()},
        scenario_types={name: types[name] for name in taxonomy.scenario_types},
        type_shortfall={name: wanted - types[name] for name, wanted in least.items() if types[name] < wanted},
        generators=Counter(one.generator or "unknown" for one in kept),
        a_is_positive=sum(one.layout[0] for one in kept if one.layout),
        positive_first=sum(one.layout[1] for one in kept if one.layout),
        review=review.counts(store),
        work=work,
        usage=tuple(usage),
        calls_per_scene=per_scene([line.calls for line in making]),
        tokens_per_scene=per_scene([line.prompt_tokens + line.completion_tokens for line in making]),
        cost_per_scene=per_scene([line.cost for line in making]),
    )


def _yield(project: Project) -> Yield:
    store = project.store
    ended = attempts.totals(store)
    return Yield(
        posts=posts.counts(store),
        attempts=sum(own.attempts for own in ended),
        accepted=sum(own.attempts for own in ended if not own.reason),
        discarded={own.reason: own.attempts for own in ended if own.reason},
        versions=sum(own.versions for own in ended),
        valid_at_first_pass=sum(own.first_pass for own in ended),
        repairs=sum(own.repairs for own in ended),
        violations=attempts.violation_counts(store),
    )


class Group(Record):
    """One generator's work, or one prompt's."""

    scenes: int
    with_gold: int
    gold_as_asked: int
    attempts: int
    discarded: int
    first_pass: float | None
    repairs: int


def groups(project: Project, by: str) -> dict[str, Group]:
    counts, ended, found = scenes.counts_by(project.store, by), attempts.totals(project.store, by), {}
    for name in dict.fromkeys([*counts, *(own.group for own in ended)]):
        own, (count, gold, as_asked) = [one for one in ended if one.group == name], counts.get(name, (0, 0, 0))
        versions = sum(one.versions for one in own)
        found[name or "not recorded"] = Group(
            scenes=count,
            with_gold=gold,
            gold_as_asked=as_asked,
            attempts=sum(one.attempts for one in own),
            discarded=sum(one.attempts for one in own if one.reason),
            first_pass=sum(one.first_pass for one in own) / versions if versions else None,
            repairs=sum(one.repairs for one in own),
        )
    return found
