from typing import Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, next_command, say
from chiaroscuro.pipeline.support.console import plural


@options.reads_files
@options.logged("preview")
def preview(
    folder: options.Folder = options.HERE,
    scenes: Annotated[int, Option(min=1, max=100, help="How many to write.", metavar="N")] = 3,
    sources: options.Sources = None,
    topics: options.Topics = None,
    seed: options.Seed = None,
    json: options.Json = False,
    *,
    calling: options.Writing,
) -> None:
    """Write a few scenes to look at before spending. They use up no post and count toward no quota."""
    from chiaroscuro.cli.scene_view import print_version
    from chiaroscuro.pipeline.files.flat import flatten
    from chiaroscuro.pipeline.generation.coordinator import rows_of
    from chiaroscuro.pipeline.operations.preview import preview
    from chiaroscuro.pipeline.project import Project

    project = Project.open(folder, create=True, seed=seed, **options.source_flags(sources, topics), **calling.flags)
    results = preview(project, scenes)
    if json:
        rows: list[object] = []
        for attempt, outcome in results:
            rows.extend(flatten(row) for row in rows_of(attempt, outcome))
        emit({"rows": rows, "discarded": [outcome.reason for _, outcome in results if outcome.reason]})
        return
    for attempt, outcome in results:
        slot = attempt.slot
        say(f"{slot.positive} and {slot.negative}, {slot.scenario_type}, {plural(outcome.repairs, 'repair')}", "bold")
        for step in outcome.final_steps():
            if step.version:
                print_version(step.version, project.taxonomy, step.mode)
        if outcome.reason:
            say(f"  This one would be discarded ({outcome.reason}): {outcome.detail}", "red")
        say()
    next_command("build --scenes N", folder)
