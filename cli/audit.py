import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import By, Html, Json, Key, MaybeFolder, check_outputs, reads_files
from chiaroscuro.cli.output import emit, listing, print_section, say
from chiaroscuro.errors import InputError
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
    html: Html = None,
    json: Json = False,
) -> None:
    """Check a whole set for imbalance, confounds, shortcuts and repetition."""
    from chiaroscuro.evaluation.audit import view
    from chiaroscuro.evaluation.audit.audit import audit, audit_by
    from chiaroscuro.evaluation.rows import rows_and_project
    from chiaroscuro.pipeline.operations.status import status

    check_outputs([file, key], html)
    if key and not file:
        raise InputError("--key goes with a release. A project's own audit covers every scene.")
    stream, project = rows_and_project(file, folder, key)
    # A set may be large, so its rows are kept only if they must be gone through twice.
    rows = list(stream) if by or key else stream
    if file:
        result = audit(rows, project, None, 0)
    else:
        state = status(project)
        result = audit(rows, project, state.work, state.spares)
    groups = audit_by(list(rows), project, by) if by else {}
    by_group = [view.groups_section(groups, by)] if by else []
    test_rows = [row for row in rows if row.split == "test"] if key else []
    of_test = audit(test_rows, project) if test_rows else None
    if of_test:
        by_group.append(view.test_split_section(of_test))
    if html:
        from chiaroscuro.evaluation.report.page import write_page

        name = (file or project.folder).resolve().name
        write_page(html, f"Audit of {name}", result.verdict, [*by_group, *view.sections(result, project.taxonomy)])
    if json:
        emit(dict(result) | {"groups": groups, "test_split": of_test})
        return
    _print_counts(result)
    for section in (view.baselines_section(result, project.taxonomy), *by_group):
        print_section(section)
    if result.given_away:
        print_section(view.given_away_section(result))
    say()
    _print_findings(result)
    if not file:
        _print_commands(result, project.folder)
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


def _print_commands(result: "Audit", folder: Path) -> None:
    """Print the commands that replace the scenes behind a finding on words or ways."""
    searches = []
    if result.given_away:
        # Replacing the easiest third was enough to bring a set down to the level of people's own accounts.
        searches.append(f"--given-away {result.scenes // 3}")
    searches += [f"--state accepted --way {shlex.quote(stock.way)}" for stock in result.stock_ways]
    if not searches:
        return
    project = "" if folder.resolve() == Path.cwd() else f" -p {shlex.quote(str(folder))}"
    say("To replace those scenes, look at them with `find`, then drop them and build again:")
    for search in searches:
        print(printable(f"  chiaroscuro drop $(chiaroscuro find {search} --ids{project}) --reason 'too easy'{project}"))
    print(printable(f"  chiaroscuro build{project}"))
