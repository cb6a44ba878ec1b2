"""Where a project stands."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from chiaroscuro.pipeline.plan.balance import counted, outside_quotas, under_quotas
from chiaroscuro.pipeline.plan.planner import type_shares
from chiaroscuro.pipeline.plan.quotas import Quota
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import attempts, ledger, posts, releases, remembered, review, runs, scenes, tallies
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
    # With `release.keep_imported`, the imported scenes. No other count here includes them.
    outside_quotas: int
    with_gold: int
    set_aside: dict[str, int]
    emotions: dict[str, int]
    pairs: dict[str, int]
    contrasts: dict[str, int]
    scenario_types: dict[str, int]
    type_shortfall: dict[str, int]
    generators: dict[str, int]
    # Among the opposite scenes.
    a_is_positive: int
    positive_first: int
    review: dict[str, int]
    work: Yield
    usage: tuple[ledger.Usage, ...]
    calls_per_scene: float | None
    tokens_per_scene: float | None
    cost_per_scene: float | None


def status(project: Project) -> Status:
    store = project.store
    taxonomy = project.taxonomy
    accepted = under_quotas(project)
    kept_whole = outside_quotas(project)
    target = _target(project) or len(accepted)
    kept = counted(project, accepted, target)
    emotions = Counter(chain.from_iterable(scene.pair for scene in kept))
    pairs = Counter(scene.pair for scene in kept)
    types = Counter(scene.scenario_type for scene in kept if scene.scenario_type in taxonomy.scenario_types)
    built_types = Counter(scene.scenario_type for scene in kept if scene.scenario_type in types and not scene.imported)
    layouts = [scene.layout for scene in kept if scene.layout and taxonomy.contrast(scene.pair) == "opposite"]
    contrasts = Counter(taxonomy.contrast(scene.pair) for scene in kept)
    # A shortfall in a type means something only once the set is complete.
    least = Quota(type_shares(taxonomy, project.config), built_types.total()).least if len(kept) == target else {}
    work = _yield(project)
    usage = ledger.usage(store)
    making = [line for line in usage if line.stage in BUILD_STAGES]

    def per_scene(amounts: Sequence[float | None]) -> float | None:
        if not work.accepted or None in amounts:
            return None
        return sum(amount for amount in amounts if amount) / work.accepted

    return Status(
        target=target,
        scenes=len(kept),
        spares=len(accepted) - len(kept),
        outside_quotas=len(kept_whole),
        with_gold=len(scenes.gold_versions(store).keys() - kept_whole),
        set_aside=tallies.set_aside(store),
        emotions={name: emotions[name] for name in taxonomy.emotions},
        pairs={"/".join(pair): pairs[pair] for pair in taxonomy.pairs()},
        contrasts={contrast: contrasts[contrast] for contrast in taxonomy.contrasts},
        scenario_types={name: types[name] for name in taxonomy.scenario_types},
        type_shortfall={
            name: wanted - built_types[name] for name, wanted in least.items() if built_types[name] < wanted
        },
        generators=Counter(scene.generator or "unknown" for scene in kept),
        a_is_positive=sum(1 for a_is_positive, _ in layouts if a_is_positive),
        positive_first=sum(1 for _, positive_first in layouts if positive_first),
        review=review.counts(store),
        work=work,
        usage=tuple(usage),
        calls_per_scene=per_scene([line.calls for line in making]),
        tokens_per_scene=per_scene([line.prompt_tokens + line.completion_tokens for line in making]),
        cost_per_scene=per_scene([line.cost for line in making]),
    )


def _target(project: Project) -> int | None:
    """Return the size that the last build aimed for, unless the settings have been given another since."""
    in_file = project.file_config.scenes
    if in_file and remembered.TARGET_IN_FILE.get(project.store) not in (None, in_file):
        return in_file
    return remembered.TARGET.get(project.store) or project.config.scenes


def _yield(project: Project) -> Yield:
    store = project.store
    ended = attempts.totals(store)
    return Yield(
        posts=posts.counts(store),
        attempts=sum(totals.attempts for totals in ended),
        accepted=sum(totals.attempts for totals in ended if not totals.reason),
        discarded={totals.reason: totals.attempts for totals in ended if totals.reason},
        versions=sum(totals.versions for totals in ended),
        valid_at_first_pass=sum(totals.first_pass for totals in ended),
        repairs=sum(totals.repairs for totals in ended),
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
    """Sum up the work of each generator or of each prompt. `by` is "generator" or "prompt"."""
    scene_counts = tallies.counts_by(project.store, by)
    all_totals = attempts.totals(project.store, by)
    names = dict.fromkeys([*scene_counts, *(totals.group for totals in all_totals)])
    by_name = {}
    for name in names:
        accepted, with_gold, gold_as_asked = scene_counts.get(name, (0, 0, 0))
        ended = [totals for totals in all_totals if totals.group == name]
        versions = sum(totals.versions for totals in ended)
        valid_at_first_pass = sum(totals.first_pass for totals in ended)
        by_name[name or "not recorded"] = Group(
            scenes=accepted,
            with_gold=with_gold,
            gold_as_asked=gold_as_asked,
            attempts=sum(totals.attempts for totals in ended),
            discarded=sum(totals.attempts for totals in ended if totals.reason),
            first_pass=valid_at_first_pass / versions if versions else None,
            repairs=sum(totals.repairs for totals in ended),
        )
    return by_name


class Overview(Status):
    """All that `status` shows."""

    calls: int
    groups: dict[str, Group]
    last_run: runs.LoggedRun | None
    releases: list[str]
    retracted: list[str]


def overview(project: Project, by: str | None = None) -> Overview:
    state = status(project)
    return Overview(
        **dict(state),
        calls=sum(usage.calls for usage in state.usage),
        groups=groups(project, by) if by else {},
        last_run=next(iter(runs.latest(project.store, project.folder, 1)), None),
        releases=releases.versions(project.store),
        retracted=list(releases.retracted(project.store)),
    )
