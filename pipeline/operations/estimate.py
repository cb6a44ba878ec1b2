"""Forecast a build's calls, tokens and cost without calling anything."""

from collections import defaultdict
from statistics import fmean, mean
from typing import NamedTuple

from chiaroscuro.pipeline.calls.prices import BATCH_DISCOUNT, cost_of
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.config.models import Generator, Judge, Model
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.building import target_of
from chiaroscuro.pipeline.operations.preview import trial_attempts
from chiaroscuro.pipeline.operations.status import BUILD_STAGES, status
from chiaroscuro.pipeline.plan import balance
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Draft, PostState
from chiaroscuro.pipeline.store import ledger, posts
from chiaroscuro.taxonomy.records import Record

ENOUGH_HISTORY = 10
BYTES_A_TOKEN = 4.2


class _Assumption(NamedTuple):
    calls_per_scene: float
    # For each call: tokens on top of the prompt that was measured, and tokens in the reply.
    extra_prompt_tokens: int
    reply_tokens: int


# These stand in until a project has a history.
_ASSUMED = {
    "draft": _Assumption(1.05, 0, 130),
    "render": _Assumption(2.1, 80, 190),
    "repair": _Assumption(0.6, 350, 190),
    "judge": _Assumption(2.1, 350, 40),
}


class _UsagePerScene(NamedTuple):
    stage: str
    model: str
    calls: float
    prompt_tokens: float
    cached_tokens: float
    completion_tokens: float


class Forecast(Record):
    stage: str
    model: str
    calls: float
    prompt_tokens: float
    completion_tokens: float
    cost: float | None


class Estimate(Record):
    scenes: int
    calls: int
    tokens: int
    cost: float | None
    # history or prompts
    basis: str
    posts_left: int
    topics: int
    stages: list[Forecast]


def estimate(project: Project) -> Estimate:
    """Forecast from what the project's scenes have cost so far or, if that says too little, from its prompts."""
    store = project.store
    writer = Writer(project)
    target = target_of(project)
    trials = trial_attempts(project, 30)
    lacking = balance.lacking(project, target, posts.uses_samples(store))
    models: dict[str, list[Model]] = defaultdict(list)
    for model in writer.models:
        models[model.public_name].append(model)

    so_far = status(project)
    history = [line for line in so_far.usage if line.stage in BUILD_STAGES]
    has_same_models = {line.model for line in history} == models.keys()
    if so_far.work.accepted >= ENOUGH_HISTORY and has_same_models:
        basis = "history"
        per_scene = _from_history(history, so_far.work.accepted)
    else:
        basis = "prompts"
        per_scene = _from_prompts(writer, trials, project.config.judge)

    stages = [_forecast(usage, lacking, models[usage.model], project.config.batch.is_on) for usage in per_scene]
    return Estimate(
        scenes=lacking,
        calls=round(sum(stage.calls for stage in stages)),
        tokens=round(sum(stage.prompt_tokens + stage.completion_tokens for stage in stages)),
        cost=_total_cost(stages),
        basis=basis,
        posts_left=posts.counts(store).get(PostState.FRESH, 0),
        topics=len(posts.topics(store)),
        stages=stages,
    )


def _from_history(history: list[ledger.Usage], scenes_made: int) -> list[_UsagePerScene]:
    return [
        _UsagePerScene(
            stage=line.stage,
            model=line.model,
            calls=line.calls / scenes_made,
            prompt_tokens=line.prompt_tokens / scenes_made,
            cached_tokens=line.cached_tokens / scenes_made,
            completion_tokens=line.completion_tokens / scenes_made,
        )
        for line in history
    ]


def _from_prompts(writer: Writer, trials: list[Attempt], judge: Model | None) -> list[_UsagePerScene]:
    requests_by_stage_and_model: dict[tuple[str, str], list[Request]] = defaultdict(list)
    for attempt in trials:
        render = writer.render_request(attempt, Draft(setting="", roles=("a", "b")), "physical", [])
        draft = writer.draft_request(attempt)
        for stage, request in (("draft", draft), ("render", render), ("repair", render)):
            requests_by_stage_and_model[stage, request.model.public_name].append(request)

    per_scene = []
    for (stage, model), requests in requests_by_stage_and_model.items():
        measured_tokens = mean(request.prompt_bytes for request in requests) / BYTES_A_TOKEN
        per_scene.append(_assumed_usage(stage, model, len(requests) / len(trials), measured_tokens))
    if judge:
        per_scene.append(_assumed_usage("judge", judge.public_name, share_of_scenes=1, measured_tokens=0))
    return per_scene


def _assumed_usage(stage: str, model: str, share_of_scenes: float, measured_tokens: float) -> _UsagePerScene:
    assumed = _ASSUMED[stage]
    calls = assumed.calls_per_scene * share_of_scenes
    return _UsagePerScene(
        stage=stage,
        model=model,
        calls=calls,
        prompt_tokens=calls * (measured_tokens + assumed.extra_prompt_tokens),
        cached_tokens=0,
        completion_tokens=calls * assumed.reply_tokens,
    )


def _forecast(usage: _UsagePerScene, scene_count: int, models: list[Model], in_batches: bool) -> Forecast:
    """Forecast one stage. `models` have one name, and may differ in price."""
    prompt_tokens = usage.prompt_tokens * scene_count
    completion_tokens = usage.completion_tokens * scene_count
    in_this_stage = [model for model in models if isinstance(model, Judge) == (usage.stage == "judge")] or models
    weights = [model.weight if isinstance(model, Generator) else 1 for model in in_this_stage]
    costs = [
        cost_of(model, prompt_tokens, usage.cached_tokens * scene_count, completion_tokens) for model in in_this_stage
    ]
    cost = None if None in costs else fmean([cost or 0 for cost in costs], weights)
    if cost and in_batches:
        cost *= BATCH_DISCOUNT
    return Forecast(
        stage=usage.stage,
        model=usage.model,
        calls=usage.calls * scene_count,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        cost=cost,
    )


def _total_cost(stages: list[Forecast]) -> float | None:
    """Add up the stages' costs. The total is unknown if any of them is."""
    costs = [stage.cost for stage in stages if stage.cost is not None]
    if not stages or len(costs) < len(stages):
        return None
    return sum(costs)
