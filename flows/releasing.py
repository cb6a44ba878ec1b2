"""The recipes of a release and of publishing it."""

from chiaroscuro.evaluation.report.sections import Table
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.project import Project
from chiaroscuro.release import publishing
from chiaroscuro.release.result import Order, Published, Publishing, Released


def make(project: Project, order: Order) -> Released:
    # Imported here, so that a build or a publish does not wait for `datasets` and scikit-learn.
    from chiaroscuro.release.making import make_release

    return make_release(project, order)


def release(runner: Runner, project: Project, order: Order) -> Released:
    result = runner.run(make, project, order)
    left_out = {f"left out: {reason}": count for reason, count in result.left_out.items()}
    counts = result.emotions | result.splits | left_out
    table = Table(header=[f"Release {result.version}", "Scenes"], rows=list(counts.items()))
    runner.report("chiaroscuro-release", table.as_markdown)
    return result


def publish(runner: Runner, order: Publishing) -> Published:
    result = runner.run(publishing.publish, order)
    runner.report("chiaroscuro-publish", lambda: f"Version {result.tag} at {result.url}: {result.outcome}.")
    return result
