from typing import TYPE_CHECKING

from chiaroscuro.cli.options import HERE, By, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.pipeline.support.console import dollars

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.status import Status


def status(folder: Folder = HERE, by: By = None, json: Json = False) -> None:
    """Show the balance, the yield and what has been spent."""
    from chiaroscuro.pipeline.operations.status import groups, status
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.identity import twins

    project = Project.open(folder)
    state, split = status(project), groups(project, by) if by else {}
    if json:
        return emit(state.model_dump() | {"calls": sum(line.calls for line in state.usage), "groups": split})
    work = state.work
    if state.target:
        print_balance(state)
    else:
        say("No scenes yet.", "bold")
    say(f"Posts: {listing(work.posts)}.")
    if work.attempts:
        say(f"Attempts: {work.attempts:,}, of which {work.accepted:,} accepted. Discarded: {listing(work.discarded)}.")
        say(f"Valid at the first pass: {work.valid_at_first_pass:,} of {work.versions:,} versions.")
    if state.review:
        say(f"Review items: {listing(state.review)}.")
    for warning in twins(project.store):
        say(warning, "yellow")
    if state.usage:
        say()
        table(
            ["Stage", "Model", "Calls", "Tokens in", "Cached", "Tokens out", "Cost"],
            (
                [u.stage, u.model, u.calls, u.prompt_tokens, u.cached_tokens, u.completion_tokens, dollars(u.cost)]
                for u in state.usage
            ),
        )
        say()
    if by:
        header = ["Scenes", "With gold", "Gold as asked", "Attempts", "Discarded", "First pass", "Repairs"]
        table([by.title(), *header], ([name, *dict(own).values()] for name, own in split.items()))
        say()
    if work.accepted:
        calls, tokens = state.calls_per_scene, state.tokens_per_scene
        say(f"Per accepted scene: {calls:.1f} calls, {tokens:,.0f} tokens, cost {dollars(state.cost_per_scene)}.")
    if state.scenes < state.target or not state.target:
        next_command(f"build --scenes {state.target or 5}", folder)
    elif state.review.get("disputed"):
        next_command("review export --adjudication", folder)
    else:
        next_command("review export" if state.with_gold < state.scenes else "release --out DIR", folder)


def print_balance(state: "Status") -> None:
    spares = f", and {state.spares:,} spare" if state.spares else ""
    say(f"{state.scenes:,} of {state.target:,} scenes{spares}; {state.with_gold:,} with gold labels.", "bold")
    say(f"Emotions: {listing(state.emotions)}.")
    say(f"Types: {listing(state.scenario_types)}.")
    if state.type_shortfall:
        say(f"Types short of their quota, by: {listing(state.type_shortfall)}.", "yellow")
    say(
        f"Each pair has {min(state.pairs.values())} to {max(state.pairs.values())} scenes. "
        f"The positive person is A in {state.a_is_positive:,}, and comes first in {state.positive_first:,}."
    )
    if len(state.generators) > 1:
        say(f"Generators: {listing(state.generators)}.")
    if state.set_aside:
        say(f"Not counted: {listing(state.set_aside)}.")
    if state.work.violations:
        say(f"Commonest violations: {listing(state.work.violations, 4)}.")
