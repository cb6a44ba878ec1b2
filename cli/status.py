from typing import TYPE_CHECKING

from chiaroscuro.cli.log import print_run
from chiaroscuro.cli.options import HERE, By, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.pipeline.support.console import dollars, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.status import Status


def status(folder: Folder = HERE, by: By = None, json: Json = False) -> None:
    """Show the balance, the yield and what has been spent."""
    from chiaroscuro.pipeline.operations.status import groups, status
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.identity import twins
    from chiaroscuro.pipeline.store import releases, runs, scenes
    from chiaroscuro.pipeline.store.ledger import OPEN_BATCHES

    project = Project.open(folder)
    state, split = status(project), groups(project, by) if by else {}
    last = next(iter(runs.latest(project.store, folder, 1)), None)
    versions, retracted = releases.versions(project.store), releases.retracted(project.store)
    if json:
        history = {"last_run": last, "releases": versions, "retracted": list(retracted)}
        return emit(state.model_dump() | {"calls": sum(line.calls for line in state.usage), "groups": split} | history)
    work = state.work
    if state.target:
        print_balance(state)
    else:
        say("No scenes yet.", "bold")
    say(f"Posts: {listing(work.posts)}.")
    if work.attempts:
        say(f"Attempts: {work.attempts:,}, of which {work.accepted:,} accepted. Discarded: {listing(work.discarded)}.")
        say(f"Valid at the first pass: {work.valid_at_first_pass:,} of {plural(work.versions, 'version')}.")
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
    if versions:
        say(f"Releases: {', '.join(version + ' (retracted)' * (version in retracted) for version in versions)}.")
    if last:
        print_run(last, "Last run")
    if last and last.state == "running":
        return
    if project.store.get(OPEN_BATCHES):
        say("A submitted batch is not collected yet. `build --abandon-batch` would give it up.", "yellow")
        next_command(f"build --scenes {state.target} --batch", folder)
    elif state.scenes < state.target or not state.target:
        next_command(f"build --scenes {state.target or 5}", folder)
    elif state.review.get("disputed"):
        next_command("review export --adjudication", folder)
    elif state.with_gold < state.scenes:
        next_command("review status" if state.review.get("waiting") else "review export", folder)
    elif flagged := scenes.flagged(project.store):
        say(
            f"{plural(flagged, 'scene fails', 'scenes fail')} a validator, and would be released all the same.",
            "yellow",
        )
        next_command("validate", folder)
    else:
        next_command("release --dry-run" if versions else "release", folder)


def print_balance(state: "Status") -> None:
    spares = f", and {state.spares:,} spare" if state.spares else ""
    say(f"{state.scenes:,} of {plural(state.target, 'scene')}{spares}; {state.with_gold:,} with gold labels.", "bold")
    say(f"Emotions: {listing(state.emotions)}.")
    say(f"Types: {listing(state.scenario_types)}.")
    if state.type_shortfall:
        say(f"Types short of their quota, by: {listing(state.type_shortfall)}.", "yellow")
    least, most = min(state.pairs.values()), max(state.pairs.values())
    say(
        f"Each pair has {f'{least} to ' * (least < most)}{plural(most, 'scene')}. "
        f"The positive person is A in {state.a_is_positive:,}, and comes first in {state.positive_first:,}."
    )
    if len(state.generators) > 1:
        say(f"Generators: {listing(state.generators)}.")
    if state.set_aside:
        say(f"Not counted: {listing(state.set_aside)}.")
    if state.work.violations:
        say(f"Commonest violations: {listing(state.work.violations, 4)}.")
