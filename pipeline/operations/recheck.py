"""Check a project's scenes again, after its rules have changed."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.store import decisions, scenes
from chiaroscuro.taxonomy.records import Row, Violation
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.suite import Report, validate, violations, violations_of_both_profiles


def recheck(project: Project, save: bool = True) -> Iterator[tuple[Row, Report]]:
    """Yield each version with what the validators find now.

    With `save`, a scene that was built here stops counting if it fails, and returns if it passes again. An imported
    scene is only flagged.
    """
    store = project.store
    with project.writing() if save else nullcontext():
        for scene_id in scenes.ids(store, SceneState.ACCEPTED, SceneState.INVALID):
            rows = scenes.rows_of(store, scene_id)
            imported = scenes.standing_of(store, scene_id).imported
            faults_by_row = [faults(row, project.rules, imported) for row in rows]
            if save:
                note_findings(project, rows, list(chain.from_iterable(faults_by_row)), imported)
            for row, row_faults in zip(rows, faults_by_row, strict=True):
                report = validate(row.version, project.rules)
                yield row, report.model_copy(update={"violations": tuple(row_faults)})


def faults(row: Row, rules: Rules, imported: bool) -> list[Violation]:
    """Return a row's violations. An imported scene is held to the strict profile, and one built here to both."""
    if imported:
        return violations(row.version, rules, "strict")
    return violations_of_both_profiles(row.version, rules)


def note_findings(project: Project, rows: Sequence[Row], findings: Sequence[Violation], imported: bool) -> None:
    """Store a scene's violations, and whether any of them is due to the project's own rules or emotions."""
    by_packaged_rules: set[Violation] = set()
    if findings:
        for row in rows:
            by_packaged_rules.update(faults(row, project.rules_as_packaged, imported))
    breaks_project_rule = any(
        violation not in by_packaged_rules or violation.validator == "valence" for violation in findings
    )
    decisions.note_findings(project.store, rows[0].scene_id, findings, breaks_project_rule)
