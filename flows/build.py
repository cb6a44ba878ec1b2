"""The recipe of a build."""

from chiaroscuro.errors import Stopped
from chiaroscuro.evaluation.report.sections import Section, Table
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.operations.building import Run, generate, plan_build
from chiaroscuro.pipeline.operations.export import DEFAULT_EXPORT, export
from chiaroscuro.pipeline.operations.status import Status, status
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import dollars, plural


class Summary(Run, Status):
    """What a build did, and where the project stands after it."""


class BuildStopped(Stopped):
    def __init__(self, summary: Summary) -> None:
        super().__init__(summary.stopped)
        self.summary = summary


def build(runner: Runner, project: Project) -> Summary:
    with project.writing():
        writer = Writer(project)
        runner.run(plan_build, project)
        with runner.cluster(project.config.dask.scheduler) as cluster:
            # On a cluster the shards are the tasks. A task around them would have to be sent along with each.
            run = generate(project, writer, cluster) if cluster else runner.run(generate, project, writer)
        try:
            runner.run(export, project, project.folder / DEFAULT_EXPORT)
        except OSError as error:
            problem = f"Could not write {DEFAULT_EXPORT} ({error.strerror}). Free some space and run the same command."
            run = run.model_copy(update={"stopped": run.stopped or problem})
    summary = Summary(**dict(run), **dict(status(project)))
    cost = dollars(None if summary.unpriced_calls else summary.cost)
    runner.say(
        f"{summary.scenes:,} of {plural(summary.target, 'scene')}, {summary.new_scenes:,} of them new, in "
        f"{plural(summary.calls, 'call')} at a cost of {cost}."
    )
    runner.report("chiaroscuro-summary", lambda: as_markdown(summary))
    if summary.stopped:
        raise BuildStopped(summary)
    return summary


def as_markdown(summary: Summary) -> str:
    work = summary.work
    tables = {
        "Balance": summary.emotions | summary.scenario_types,
        "Yield": {"attempts": work.attempts, "accepted": work.accepted, "repairs": work.repairs} | work.discarded,
        "Violations": work.violations,
    }
    sections = [
        Section(
            title=f"{summary.scenes} of {plural(summary.target, 'scene')}",
            text=f"{summary.new_scenes} new, in {plural(summary.calls, 'call')}.",
        )
    ]
    for title, counts in tables.items():
        table = Table(header=[title, "Count"], rows=list(counts.items()))
        sections.append(Section(title="", table=table))
    return "\n\n".join(section.as_markdown() for section in sections)
