"""Check a project's scenes again, after its rules have changed."""

from collections.abc import Iterator

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.taxonomy.records import Row
from chiaroscuro.validators.suite import Report, validate, violations_of_both_profiles


def recheck(project: Project) -> Iterator[tuple[Row, Report]]:
    """A scene of our own that fails now stops counting, and one that passes again returns. Imports are only flagged."""
    store, rules = project.store, project.rules
    query = "SELECT id, imported, state, reason FROM scenes WHERE state IN ('accepted', 'invalid') ORDER BY number"
    with project.writing():
        for id, imported, *before in store.execute(query).fetchall():
            checked = [(row, validate(row.version, rules)) for row in scenes.rows_of(store, id)]
            if not imported:
                checked = [
                    (
                        row,
                        report.model_copy(
                            update={"violations": tuple(violations_of_both_profiles(row.version, rules))}
                        ),
                    )
                    for row, report in checked
                ]
            codes = sorted({f"{v.validator}/{v.code}" for _, report in checked for v in report.violations})
            state, reason = "invalid" if codes and not imported else "accepted", ", ".join(codes) or None
            if [state, reason] != before:
                scenes.set_state(store, id, state, reason)
            yield from checked
