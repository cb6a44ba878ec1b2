from pathlib import Path
from typing import Annotated

from typer import Argument

from chiaroscuro.cli.options import By, Html, Json, MaybeFolder, check_outputs, reads_files
from chiaroscuro.cli.output import emit, listing, print_section, say
from chiaroscuro.pipeline.support.console import plural


@reads_files
def audit(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Flat rows or a release. Without it, the project.")
    ] = None,
    folder: MaybeFolder = None,
    by: By = None,
    html: Html = None,
    json: Json = False,
) -> None:
    """Check a whole set for imbalance, confounds, shortcuts and repetition."""
    from chiaroscuro.evaluation.audit import view
    from chiaroscuro.evaluation.audit.audit import audit, audit_by
    from chiaroscuro.evaluation.report.sections import p_value
    from chiaroscuro.evaluation.rows import rows_and_project
    from chiaroscuro.pipeline.operations.status import status

    check_outputs([file], html)
    rows, project = rows_and_project(file, folder)
    state, kept = None if file else status(project), list(rows) if by else []
    result = audit(kept or rows, project, state.work if state else None, state.spares if state else 0)
    groups = audit_by(kept, project, by) if by else {}
    split = [view.groups_section(groups, by)] if by else []
    if html:
        from chiaroscuro.evaluation.report.page import write_page

        name = (file or project.folder).resolve().name
        write_page(html, f"Audit of {name}", result.verdict, [*split, *view.sections(result, project.taxonomy)])
    if json:
        return emit(dict(result) | {"groups": groups})
    if result.spares:
        say(f"These counts include {plural(result.spares, 'spare scene')}, which `status` leaves out.")
    for name in ("emotions", "scenario_types", "modes"):
        if any(result.balance[name].values()):
            say(f"{name.replace('_', ' ').capitalize()}: {listing(result.balance[name])}.")
    if (work := result.work) and work.attempts:
        say(
            f"All builds so far: {plural(work.accepted, 'scene')} from {plural(work.attempts, 'attempt')}. Violations: "
            f"{listing(work.violations, 4)}."
        )
    for section in (view.baselines_section(result, project.taxonomy), *split):
        print_section(section)
    say()
    for finding in result.findings:
        say(f"{finding.code}: {finding.message}" + (f" ({p_value(finding.p)})" if finding.p is not None else ""))
        say(f"  {finding.remedy}", "dim")
    say(result.verdict, "bold")
    if html:
        say(f"The full report is in {html}.")
