import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import By, Html, Json, Key, Latex, MaybeFolder, Plots, check_outputs, reads_files
from chiaroscuro.cli.output import emit, listing, print_section, say, write_for_a_paper
from chiaroscuro.pipeline.support.console import plural, printable

if TYPE_CHECKING:
    from chiaroscuro.evaluation.audit.audit import Audit


@reads_files
def audit(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Flat rows or a release. Without it, the project.")
    ] = None,
    folder: MaybeFolder = None,
    by: By = None,
    key: Key = None,
    latex: Latex = None,
    plots: Plots = None,
    html: Html = None,
    json: Json = False,
) -> None:
    """Check a whole set for imbalance, confounds, shortcuts and repetition."""
    from chiaroscuro.evaluation.audit import view
    from chiaroscuro.evaluation.audit.auditing import run_audit
    from chiaroscuro.evaluation.report.page import write_page
    from chiaroscuro.pipeline.operations.status import status

    check_outputs([file, key], html, latex)
    result, project = run_audit(file, folder, key, by)
    by_group = [view.groups_section(result.groups, by)] if by else []
    if result.test_split:
        by_group.append(view.part_section("The test split by itself", result.test_split))
    if result.imported:
        by_group.append(view.part_section("The imported scenes, which the rest leaves out", result.imported))
    sections = [*by_group, *view.sections(result, project.taxonomy)]
    if html:
        write_page(html, f"Audit of {(file or project.folder).resolve().name}", result.verdict, sections)
    baselines = view.baselines_section(result, project.taxonomy)
    write_for_a_paper(latex, [*view.statistics(result), baselines], plots, sections)
    if json:
        emit(result)
        return
    _print_counts(result)
    for section in (baselines, *by_group):
        print_section(section)
    if result.given_away:
        print_section(view.given_away_section(result))
    say()
    _print_findings(result)
    if result.findings and file:
        say("To replace scenes, `import` this set into a project, and audit that.")
    elif result.findings and (target := status(project).target):
        _print_commands(result, project.folder, target)
    if html:
        say(f"The full report is in {html}.")


def _print_counts(result: "Audit") -> None:
    if result.spares:
        say(f"These counts include {plural(result.spares, 'spare scene')}, which `status` leaves out.")
    for name in ("emotions", "scenario_types", "modes"):
        if any(result.balance[name].values()):
            say(f"{name.replace('_', ' ').capitalize()}: {listing(result.balance[name])}.")
    work = result.work
    if work and work.attempts:
        say(
            f"All builds so far: {plural(work.accepted, 'scene')} from {plural(work.attempts, 'attempt')}. Violations: "
            f"{listing(work.violations, 4)}."
        )


def _print_findings(result: "Audit") -> None:
    from chiaroscuro.evaluation.report.sections import p_value

    for finding in result.findings:
        significance = "" if finding.p is None else f" ({p_value(finding.p)})"
        say(f"{finding.code}: {finding.message}{significance}")
        say(f"  {finding.remedy}", "dim")
    say(result.verdict, "bold")


def _print_commands(result: "Audit", folder: Path, target: int) -> None:
    """Print the commands that replace the scenes behind the findings."""
    project = "" if folder.resolve() == Path.cwd() else f" -p {shlex.quote(str(folder))}"
    searches = " ".join(f"--finding {code}" for code in dict.fromkeys(finding.code for finding in result.findings))
    say("To replace those scenes, look at them with `find`, then drop them and build again:")
    print(printable(f"  chiaroscuro drop $(chiaroscuro find {searches} --ids{project}) --reason 'the audit'{project}"))
    print(printable(f"  chiaroscuro build --scenes {target}{project}"))
