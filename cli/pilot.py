from typing import Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, print_section, say, spent
from chiaroscuro.errors import Stopped


@options.reads_files
@options.logged("pilot")
def pilot(
    folder: options.Folder = options.HERE,
    scenes: Annotated[int, Option(min=1, max=1000, help="How many each generator writes.", metavar="N")] = 20,
    sources: options.Sources = None,
    topics: options.Topics = None,
    seed: options.Seed = None,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeUrl = None,
    html: options.Html = None,
    json: options.Json = False,
    *,
    calling: options.Writing,
) -> None:
    """Compare the project's generators on the same slots and posts. A later build reuses the replies."""
    from chiaroscuro.evaluation import pilot as view
    from chiaroscuro.pipeline.operations.pilot import pilot
    from chiaroscuro.pipeline.project import Project

    options.check_outputs([], html)
    flags = {
        **options.source_flags(sources, topics),
        "seed": seed,
        "judge": {"model": judge, "base_url": judge_base_url},
    }
    project = Project.open(folder, create=True, **flags, **calling.flags)
    piloted = pilot(project, scenes)
    generators = view.compare(project, piloted)
    budget = piloted.client.budget
    if html and generators:
        from chiaroscuro.evaluation.report.page import write_page

        title = "Pilot, incomplete" if piloted.stopped else "Pilot"
        sections = [view.summary(generators), *view.side_by_side(piloted)]
        write_page(html, title, view.verdict(generators, piloted.stopped), sections)
    if json:
        emit({"generators": generators, "calls": budget.calls, "cost": budget.cost, "stopped": piloted.stopped})
    elif generators:
        print_section(view.summary(generators))
        say(f"\n{view.verdict(generators, piloted.stopped)}", "bold")
        if len(piloted.attempts) < scenes and not piloted.stopped:
            say(f"The unused posts were enough for only {len(piloted.attempts):,}.", "yellow")
        sentences = f"The sentences are in {html}." if html else "--html FILE shows the sentences."
        say(f"{spent(budget)} {sentences}")
    if piloted.stopped:
        raise Stopped(piloted.stopped)
