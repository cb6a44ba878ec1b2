from pathlib import Path
from typing import TYPE_CHECKING

from chiaroscuro.cli.log import print_run
from chiaroscuro.cli.options import HERE, By, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.evaluation.report.sections import Cell
from chiaroscuro.pipeline.records import ItemState, RunState
from chiaroscuro.pipeline.support.console import dollars, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.status import Group, Status
    from chiaroscuro.pipeline.store.database import Store


def status(folder: Folder = HERE, by: By = None, json: Json = False) -> None:
    """Show the balance, the yield and what has been spent."""
    from chiaroscuro.pipeline.operations.status import overview
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.identity import same_person_warnings

    project = Project.open(folder)
    state = overview(project, by)
    if json:
        emit(state)
        return
    _print_progress(state)
    for warning in same_person_warnings(project.store):
        say(warning, "yellow")
    if state.usage:
        _print_usage(state)
    if by:
        _print_groups(by, state.groups)
    if state.work.accepted:
        say(
            f"Per accepted scene: {state.calls_per_scene:.1f} calls, {state.tokens_per_scene:,.0f} tokens, "
            f"cost {dollars(state.cost_per_scene)}."
        )
    if state.releases:
        names = [f"{version} (retracted)" if version in state.retracted else version for version in state.releases]
        say(f"Releases: {', '.join(names)}.")
    if state.last_run:
        print_run(state.last_run, "Last run")
    if state.last_run is None or state.last_run.state != RunState.RUNNING:
        _print_next_step(project.store, state, folder, has_release=bool(state.releases))


def _print_progress(state: "Status") -> None:
    work = state.work
    if state.target:
        print_balance(state)
    else:
        imported = f" of your own, beside {state.outside_quotas:,} imported" if state.outside_quotas else ""
        say(f"No scenes yet{imported}.", "bold")
    say(f"Posts: {listing(work.posts)}.")
    if work.attempts:
        say(f"Attempts: {work.attempts:,}, of which {work.accepted:,} accepted. Discarded: {listing(work.discarded)}.")
        say(f"Valid at the first pass: {work.valid_at_first_pass:,} of {plural(work.versions, 'version')}.")
    if state.review:
        say(f"Review items: {listing(state.review)}.")


def _print_usage(state: "Status") -> None:
    rows: list[list[Cell]] = []
    for usage in state.usage:
        tokens = [usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens]
        rows.append([usage.stage, usage.model, usage.calls, *tokens, dollars(usage.cost)])
    say()
    table(["Stage", "Model", "Calls", "Tokens in", "Cached", "Tokens out", "Cost"], rows)
    say()


def _print_groups(by: str, groups: dict[str, "Group"]) -> None:
    header = [by.title(), "Scenes", "With gold", "Gold as asked", "Attempts", "Discarded", "First pass", "Repairs"]
    table(header, [[name, *dict(group).values()] for name, group in groups.items()])
    say()


def _print_next_step(store: "Store", state: "Status", folder: Path, has_release: bool) -> None:
    from chiaroscuro.pipeline.store import remembered, tallies

    if remembered.OPEN_BATCHES.get(store):
        say("A submitted batch is not collected yet. `build --abandon-batch` would give it up.", "yellow")
        next_command(f"build --scenes {state.target} --batch", folder)
    elif state.scenes < state.target or not state.target:
        next_command(f"build --scenes {state.target or 5}", folder)
    elif state.review.get(ItemState.DISPUTED):
        next_command("review export --adjudication", folder)
    elif state.with_gold < state.scenes + state.spares:
        next_command("review status" if state.review.get(ItemState.WAITING) else "review export", folder)
    else:
        if flagged := tallies.flagged(store):
            failing = plural(flagged, "scene fails", "scenes fail")
            say(f"{failing} a validator, and would be released all the same. `validate` lists the faults.", "yellow")
        next_command("release --dry-run" if has_release else "release", folder)


def print_balance(state: "Status") -> None:
    spares = f", and {state.spares:,} spare" if state.spares else ""
    say(f"{state.scenes:,} of {plural(state.target, 'scene')}{spares}; {state.with_gold:,} with gold labels.", "bold")
    if state.outside_quotas:
        say(f"Kept whole, outside these counts: {plural(state.outside_quotas, 'imported scene')}.")
    say(f"Emotions: {listing(state.emotions)}.")
    is_mixed = list(state.contrasts) != ["opposite"]
    if is_mixed:
        say(f"Contrasts: {listing(state.contrasts)}.")
    say(f"Types: {listing(state.scenario_types)}.")
    if state.type_shortfall:
        say(f"Types short of their quota, by: {listing(state.type_shortfall)}.", "yellow")
    least = min(state.pairs.values())
    most = max(state.pairs.values())
    per_pair = plural(most, "scene")
    if least < most:
        per_pair = f"{least} to {per_pair}"
    if most:
        say(
            f"Each pair has {per_pair}. "
            f"{'In opposite scenes, the' if is_mixed else 'The'} positive person is A in {state.a_is_positive:,}, and "
            f"comes first in {state.positive_first:,}."
        )
    if len(state.generators) > 1:
        say(f"Generators: {listing(state.generators)}.")
    if state.set_aside:
        say(f"Not counted: {listing(state.set_aside)}.")
    if state.work.violations:
        say(f"Commonest violations: {listing(state.work.violations, 4)}.")
