"""Correct a version under the same id. Each correction is a new revision, with its reason."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import MAX_SENTENCE
from chiaroscuro.pipeline.operations.recheck import faults, note_findings
from chiaroscuro.pipeline.operations.stamps import text_fields
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Item
from chiaroscuro.pipeline.review.blind import fix_options
from chiaroscuro.pipeline.store import bands, posts, releases, review, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record, Row, Version, Violation
from chiaroscuro.validators import spans
from chiaroscuro.validators.mend import carried_over
from chiaroscuro.validators.mentions import first_mentioned


class Edited(Record):
    id: str
    scene_id: str
    # Each field that changed, as it was and as it is.
    changes: dict[str, tuple[str | None, str | None]]
    violations: list[Violation] = []
    state: str
    lost_gold: bool = False
    # Releases that hold the scene as it was.
    releases: list[str] = []


class Editing(Record):
    reason: str
    keep_gold: bool = False
    # Store it even if it brings a new violation.
    force: bool = False


def versions_named(store: Store, id: str) -> list[Row]:
    if rows := scenes.named_by(store, id):
        return rows
    raise InputError(f"There is no scene for '{id}' in this project. `find` lists the ids.")


def review_items_of(store: Store, row: Row) -> list[Item]:
    return [item for item in review.items_of(store, row.scene_id) if item.version_id == row.id]


def _with_fields(version: Version, fields: dict[str, str | None]) -> Version:
    """Return the version with new values for all the fields that `text_fields` names."""
    agents = tuple(
        agent.model_copy(update={"role": fields[f"agent_{side}_role"], "evidence": fields[f"evidence_{side}"]})
        for side, agent in zip("ab", version.agents, strict=True)
    )
    texts = {name: fields[name] for name in ("sentence", "cause_span", "cause_effect_relation")}
    return version.model_copy(update=texts | {"agents": agents})


def corrected(project: Project, old: Version, given: dict[str, str | None]) -> Version:
    """Return a version with the given fields changed.

    A span that is not given is carried over to the new sentence, or left empty if it no longer fits.
    """
    changed = {name: " ".join(text.split()) for name, text in given.items() if text is not None}
    sentence = changed.get("sentence", old.sentence)
    if not sentence or len(sentence) > MAX_SENTENCE:
        raise InputError(f"The sentence is empty, or over the limit of {MAX_SENTENCE:,} characters.")
    before = text_fields(old)
    carried = {}
    if sentence != old.sentence:
        for name in ("cause_span", "evidence_a", "evidence_b"):
            if name not in changed:
                carried[name] = carried_over(before[name], old.sentence, sentence)

    version = _with_fields(old, before | carried | changed)
    if _has_bad_span(project, version) and not _has_bad_span(project, old):
        emptied = dict.fromkeys(carried)
        return _with_fields(old, before | emptied | changed)
    return version


def _has_bad_span(project: Project, version: Version) -> bool:
    return any(spans.check(version, project.rules, "strict"))


def edit(project: Project, id: str, given: dict[str, str | None], editing: Editing) -> list[Edited]:
    """Edit the version or the scene with this id.

    In a scene, a new sentence replaces the version that is most like it, and a new role changes in every version.
    """
    project.store.make_durable()
    with project.writing(), project.store.transaction():
        rows = versions_named(project.store, id)
        require_text(rows[0])
        if sentence := given.get("sentence"):
            rows = [max(rows, key=lambda row: fuzz.ratio(row.version.sentence, sentence))]
        return [store_edit(project, row, corrected(project, row.version, given), editing) for row in rows]


def store_edit(project: Project, row: Row, version: Version, editing: Editing) -> Edited:
    """Store `version` as the row's next revision, unless it changes nothing. Refuses one that brings a new fault."""
    store = project.store
    require_text(row)
    standing = scenes.standing_of(store, row.scene_id)
    before = text_fields(row.version)
    changes = {name: (before[name], text) for name, text in text_fields(version).items() if text != before[name]}
    violations = faults(row.model_copy(update={"version": version}), project.rules, standing.imported)
    if not changes:
        return Edited(id=row.id, scene_id=row.scene_id, changes={}, violations=violations, state=standing.state)
    _refuse_if_worse(project, row, version, violations, editing.force)

    # Annotators see only the sentence and the roles, so a span can change without them.
    looks_the_same = version.sentence == row.version.sentence and version.roles == row.version.roles
    keeps_gold = editing.keep_gold or looks_the_same
    brought = scenes.as_brought(store, row)
    if keeps_gold:
        revised = brought.model_copy(update={"version": version.with_gold(brought.version.gold)})
    else:
        revised = brought.model_copy(update={"version": version.with_gold(None), "annotations": {}})
    revise(project, revised, editing.reason, keeps_gold)
    return Edited(
        id=row.id,
        scene_id=row.scene_id,
        changes=changes,
        violations=violations,
        state=scenes.standing_of(store, row.scene_id).state,
        lost_gold=bool(row.version.gold) and not keeps_gold,
        releases=releases.standing_with(store, [row.scene_id]),
    )


def require_text(row: Row) -> None:
    if not row.version.sentence:
        raise InputError(f"{row.id}: its post was taken down, so it has no text and cannot come back.")


def revise(project: Project, row: Row, reason: str, keeps_gold: bool) -> None:
    """Store a row as its version's next revision, and check its whole scene again."""
    store = project.store
    standing = scenes.standing_of(store, row.scene_id)
    rows = [row if stored.id == row.id else stored for stored in scenes.rows_of(store, row.scene_id)]
    positive_first = is_positive_first(project, rows[0].version, bool(standing.a_is_positive))
    scenes.revise(store, row, reason, keeps_gold, positive_first)
    if not keeps_gold:
        fix_options(project, row.id)
    violations = []
    for scene_row in rows:
        violations += faults(scene_row, project.rules, standing.imported)
    note_findings(project, rows, violations, standing.imported)


def is_positive_first(project: Project, version: Version, a_is_positive: bool) -> bool | None:
    """Tell whether the sentence mentions the positive person first. Returns None if that cannot be told."""
    first = first_mentioned(version, project.rules)
    if first is None:
        return None
    a_is_first = first == 0
    return a_is_first == a_is_positive


def _refuse_if_worse(
    project: Project, row: Row, version: Version, violations: Sequence[Violation], force: bool
) -> None:
    store = project.store
    near_duplicate = None
    if version.sentence != row.version.sentence:
        near_duplicate = bands.scene_like(store, version, other_than=row.scene_id)
    if near_duplicate:
        source_id = scenes.rows_of(store, near_duplicate)[0].provenance.source_id
        if posts.is_taken_down(store, source_id):
            raise InputError(f"{row.id}: the new sentence is that of a scene which was taken down. Reword it.")

    imported = scenes.standing_of(store, row.scene_id).imported
    old_faults = {(violation.validator, violation.code) for violation in faults(row, project.rules, imported)}
    new_faults = [
        f"{violation.validator}/{violation.code}: {violation.message}"
        for violation in violations
        if (violation.validator, violation.code) not in old_faults
    ]
    if near_duplicate and near_duplicate != bands.scene_like(store, row.version, other_than=row.scene_id):
        new_faults.append(f"It is nearly the same as {near_duplicate}.")
    if new_faults and not force:
        raise InputError(
            f"{row.id} was not changed, since the edit brings a fault. {' '.join(new_faults)} --force stores it anyway."
        )
