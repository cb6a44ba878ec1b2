"""Correct a version under the same id. Each correction is a new revision, with its reason."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import MAX_SENTENCE
from chiaroscuro.pipeline.operations.recheck import faults, note_findings
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import bands, posts, releases, scenes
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


def fields_of(version: Version) -> dict[str, str | None]:
    """What an edit can change, under the names of an export's columns."""
    a, b = version.agents
    people = {"agent_a_role": a.role, "agent_b_role": b.role, "evidence_a": a.evidence, "evidence_b": b.evidence}
    spans = {"cause_span": version.cause_span, "cause_effect_relation": version.cause_effect_relation}
    return {"sentence": version.sentence, **people, **spans}


def corrected(project: Project, old: Version, given: dict[str, str | None]) -> Version:
    """With the fields that are given. A span that is not is carried over, or left empty if it no longer fits."""
    own = {name: " ".join(text.split()) for name, text in given.items() if text is not None}
    before = fields_of(old)
    if len(sentence := own.get("sentence", old.sentence)) > MAX_SENTENCE or not sentence:
        raise InputError(f"The sentence is empty, or over the limit of {MAX_SENTENCE:,} characters.")
    carried = {
        name: carried_over(before[name], old.sentence, sentence)
        for name in ("cause_span", "evidence_a", "evidence_b")
        if name not in own and sentence != old.sentence
    }

    def with_fields(fields: dict[str, str | None]) -> Version:
        agents = tuple(
            agent.model_copy(update={"role": fields[f"agent_{side}_role"], "evidence": fields[f"evidence_{side}"]})
            for side, agent in zip("ab", old.agents, strict=True)
        )
        shared = {name: fields[name] for name in ("sentence", "cause_span", "cause_effect_relation")}
        return old.model_copy(update=shared | {"agents": agents})

    version = with_fields(before | carried | own)
    if any(spans.check(version, project.rules, "strict")) and not any(spans.check(old, project.rules, "strict")):
        version = with_fields(before | dict.fromkeys(carried) | own)
    return version


def edit(project: Project, id: str, given: dict[str, str | None], editing: Editing) -> list[Edited]:
    """Given a whole scene, a sentence replaces the version that is most like it, and a role changes in all."""
    project.store.make_durable()
    with project.writing(), project.store.transaction():
        rows = versions_named(project.store, id)
        require_text(rows[0])
        if sentence := given.get("sentence"):
            rows = [max(rows, key=lambda row: fuzz.ratio(row.version.sentence, sentence))]
        return [store_edit(project, row, corrected(project, row.version, given), editing) for row in rows]


def store_edit(project: Project, row: Row, version: Version, editing: Editing) -> Edited:
    store, before = project.store, fields_of(row.version)
    require_text(row)
    now = scenes.standing_of(store, row.scene_id)
    changes = {name: (before[name], text) for name, text in fields_of(version).items() if text != before[name]}
    found = faults(row.model_copy(update={"version": version}), project.rules, now.imported)
    if not changes:
        return Edited(id=row.id, scene_id=row.scene_id, changes={}, violations=found, state=now.state)
    _refuse_if_worse(project, row, version, found, editing.force)
    # Annotators see only the sentence and the roles, so a span can change without them.
    keeps_gold = editing.keep_gold or (version.sentence, version.roles) == (row.version.sentence, row.version.roles)
    brought = scenes.as_brought(store, row)
    revised = brought.model_copy(
        update={
            "version": version.with_gold(brought.version.gold if keeps_gold else None),
            "annotations": brought.annotations if keeps_gold else {},
        }
    )
    revise(project, revised, editing.reason, keeps_gold)
    return Edited(
        id=row.id,
        scene_id=row.scene_id,
        changes=changes,
        violations=found,
        state=scenes.standing_of(store, row.scene_id).state,
        lost_gold=bool(row.version.gold) and not keeps_gold,
        releases=releases.standing_with(store, [row.scene_id]),
    )


def require_text(row: Row) -> None:
    if not row.version.sentence:
        raise InputError(f"{row.id}: its post was taken down, so it has no text and cannot come back.")


def revise(project: Project, row: Row, reason: str, keeps_gold: bool) -> None:
    store, now = project.store, scenes.standing_of(project.store, row.scene_id)
    rows = [row if own.id == row.id else own for own in scenes.rows_of(store, row.scene_id)]
    first = first_mentioned(rows[0].version, project.rules)
    scenes.revise(store, row, reason, keeps_gold, None if first is None else (first == 0) == bool(now.a_is_positive))
    note_findings(
        project, rows, [one for own in rows for one in faults(own, project.rules, now.imported)], now.imported
    )


def _refuse_if_worse(project: Project, row: Row, version: Version, found: Sequence[Violation], force: bool) -> None:
    store, imported = project.store, scenes.standing_of(project.store, row.scene_id).imported
    like = (
        bands.scene_like(store, version, other_than=row.scene_id) if version.sentence != row.version.sentence else None
    )
    if like and posts.is_taken_down(store, scenes.rows_of(store, like)[0].provenance.source_id):
        raise InputError(f"{row.id}: the new sentence is that of a scene which was taken down. Reword it.")
    known = {(violation.validator, violation.code) for violation in faults(row, project.rules, imported)}
    new = [f"{v.validator}/{v.code}: {v.message}" for v in found if (v.validator, v.code) not in known]
    if like and like != bands.scene_like(store, row.version, other_than=row.scene_id):
        new.append(f"It is nearly the same as {like}.")
    if new and not force:
        raise InputError(
            f"{row.id} was not changed, since the edit brings a fault. {' '.join(new)} --force stores it anyway."
        )
