"""Check a project's scenes again, after its rules have changed."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import decisions, scenes
from chiaroscuro.taxonomy.records import Row, Violation
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.suite import Report, validate, violations, violations_of_both_profiles


def recheck(project: Project, save: bool = True) -> Iterator[tuple[Row, Report]]:
    """A scene of our own that fails now stops counting, and one that passes again returns. Imports are only flagged."""
    store = project.store
    with project.writing() if save else nullcontext():
        for id in scenes.ids(store, "accepted", "invalid"):
            rows, imported = scenes.rows_of(store, id), scenes.standing_of(store, id).imported
            found = [faults(row, project.rules, imported) for row in rows]
            if save:
                note_findings(project, rows, [violation for own in found for violation in own], imported)
            for row, own in zip(rows, found, strict=True):
                yield row, validate(row.version, project.rules).model_copy(update={"violations": tuple(own)})


def faults(row: Row, rules: Rules, imported: bool) -> list[Violation]:
    return violations(row.version, rules, "strict") if imported else violations_of_both_profiles(row.version, rules)


def note_findings(project: Project, rows: Sequence[Row], found: Sequence[Violation], imported: bool) -> None:
    packaged = {violation for row in rows if found for violation in faults(row, project.rules_as_packaged, imported)}
    own_rules = any(violation not in packaged or violation.validator == "valence" for violation in found)
    decisions.note_findings(project.store, rows[0].scene_id, found, own_rules)
