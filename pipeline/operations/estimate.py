"""Forecast a build's calls, tokens and cost without calling anything."""

from collections import defaultdict
from statistics import mean

from chiaroscuro.pipeline.calls.prices import BATCH_DISCOUNT, cost_of
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.building import target_of
from chiaroscuro.pipeline.operations.preview import trial_attempts
from chiaroscuro.pipeline.operations.status import BUILD_STAGES, status
from chiaroscuro.pipeline.plan.balance import counted
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Draft
from chiaroscuro.pipeline.store import posts, scenes
from chiaroscuro.taxonomy.records import Record

ENOUGH_HISTORY = 10
BYTES_A_TOKEN = 4.2
# Until a project has a history: calls a scene, tokens added to the measured prompt, and tokens in the reply.
_ASSUMED = {"draft": (1.05, 0, 110), "render": (2.1, 80, 190), "repair": (0.6, 350, 190), "judge": (2.1, 350, 40)}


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
    stages: list[Forecast]


def estimate(project: Project) -> Estimate:
    writer, target, config = Writer(project), target_of(project), project.config
    trials = trial_attempts(project, 30)
    samples = posts.uses_samples(project.store)
    lacking = target - len(counted(project, scenes.factors(project.store, project.taxonomy, samples), target))
    models = {model.public_name: model for model in writer.models}
    state = status(project)
    history = [line for line in state.usage if line.stage in BUILD_STAGES]
    from_history = state.work.accepted >= ENOUGH_HISTORY and {line.model for line in history} == models.keys()
    # For one scene: calls, and tokens in, cached and out.
    each: dict[tuple[str, str], list[float]] = {}
    if from_history:
        for line in history:
            totals = (line.calls, line.prompt_tokens, line.cached_tokens, line.completion_tokens)
            each[line.stage, line.model] = [total / state.work.accepted for total in totals]
    else:
        requests: dict[tuple[str, str], list[Request]] = defaultdict(list)
        for attempt in trials:
            render = writer.render_request(attempt, Draft(setting="", roles=("a", "b")), "physical", [])
            for stage, request in (("draft", writer.draft_request(attempt)), ("render", render), ("repair", render)):
                requests[stage, request.model.public_name].append(request)
        for (stage, name), own in requests.items():
            calls, extra, reply = _ASSUMED[stage]
            calls *= len(own) / len(trials)
            each[stage, name] = [
                calls,
                calls * (mean(r.prompt_bytes for r in own) / BYTES_A_TOKEN + extra),
                0,
                calls * reply,
            ]
        if config.judge:
            calls, prompt, reply = _ASSUMED["judge"]
            each["judge", config.judge.public_name] = [calls, calls * prompt, 0, calls * reply]
    stages = []
    for (stage, name), amounts in each.items():
        calls, tokens_in, cached, tokens_out = (amount * lacking for amount in amounts)
        cost = cost_of(models[name], tokens_in, cached, tokens_out)
        cost = cost and cost * (BATCH_DISCOUNT if config.batch.is_on else 1)
        stages.append(
            Forecast(
                stage=stage, model=name, calls=calls, prompt_tokens=tokens_in, completion_tokens=tokens_out, cost=cost
            )
        )
    return Estimate(
        scenes=lacking,
        calls=round(sum(stage.calls for stage in stages)),
        tokens=round(sum(stage.prompt_tokens + stage.completion_tokens for stage in stages)),
        cost=sum(s.cost or 0 for s in stages) if stages and all(s.cost is not None for s in stages) else None,
        basis="history" if from_history else "prompts",
        posts_left=posts.counts(project.store).get("fresh", 0),
        stages=stages,
    )
