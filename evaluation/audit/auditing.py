"""`audit` from end to end, for the command and for Python alike."""

from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit import view
from chiaroscuro.evaluation.audit.audit import Audit, audit, audit_by
from chiaroscuro.evaluation.report.page import as_fragment
from chiaroscuro.evaluation.report.sections import Section
from chiaroscuro.evaluation.rows import rows_and_project
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.plan.balance import outside_quotas, under_quotas
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes


class Audited(Audit):
    # Each generator's or prompt's scenes apart, if that was asked for.
    groups: dict[str, Audit]
    # The test split by itself, if its key was given.
    test_split: Audit | None
    # With `release.keep_imported`, the imported scenes. The rest of the audit leaves them out.
    imported: Audit | None

    def _repr_html_(self) -> str:
        findings = Section(title="Findings", table=view.findings_table(self))
        return as_fragment([self.verdict], [findings, *view.statistics(self)])


def run_audit(file: Path | None, folder: Path | None, key: Path | None, by: str | None) -> tuple[Audited, Project]:
    """Audit a file or a release, or else the project."""
    if key and not file:
        raise InputError("--key goes with a release. A project's own audit covers every scene.")
    stream, project = rows_and_project(file, folder, key)
    imported = []
    if not file and (kept_whole := outside_quotas(project)) and under_quotas(project):
        imported = [row for row in scenes.rows(project.store) if row.scene_id in kept_whole]
        stream = (row for row in stream if row.scene_id not in kept_whole)
    # A set may be large, so its rows are kept only if they must be gone through twice.
    rows = list(stream) if by or key else stream
    if file:
        whole = audit(rows, project)
    else:
        state = status(project)
        whole = audit(rows, project, state.work, state.spares)
    test_rows = [row for row in rows if row.split == "test"] if key else []
    audited = Audited(
        **dict(whole),
        groups=audit_by(rows, project, by) if by else {},
        test_split=audit(test_rows, project) if test_rows else None,
        imported=audit(imported, project) if imported else None,
    )
    return audited, project
