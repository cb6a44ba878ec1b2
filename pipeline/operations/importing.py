"""Bring an existing set of scenes into a project, as it is."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import SPLITS
from chiaroscuro.pipeline.operations.corrections import differing, is_earlier_text
from chiaroscuro.pipeline.operations.editing import is_positive_first
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import bands, decisions, posts, scenes, standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record, Row, Valence, Violation
from chiaroscuro.validators.suite import violations

FAULTS_SHOWN = 10


class ImportedScenes(Record):
    read: int
    kept: int
    dropped: dict[str, int]
    scenes: int
    flagged: int
    # Test scenes whose labels came from a key. Releases go on hiding them.
    hidden: int = 0
    # The version, if it was a release of this project that the store did not know.
    restored_release: str | None = None


class _Rejection(NamedTuple):
    """Why a row is not imported: a stable code, and what to tell the user, if anything."""

    reason: str
    remedy: str = ""


_ALREADY_THERE = _Rejection("already_there")


def import_rows(
    project: Project, path: Path, located: Sequence[tuple[str, Row]], hidden: Container[str], built_here: bool
) -> ImportedScenes:
    """Import the rows of a file, each with its place. A scene that fails a validator is flagged, and still counts.

    `hidden` holds the scenes whose labels are not public. With `built_here`, the file is this project's own release.
    """
    store = project.store
    with project.writing():
        kept, dropped = _read(project, located)
        if not kept and not dropped["already_there"] and not dropped["differs"]:
            raise InputError(f"{path}: none of its rows can be imported, for the reasons above.")
        by_scene = defaultdict(list)
        annotator_numbers: set[int] = set()
        for row in kept:
            by_scene[row.scene_id].append(row)
            annotator_numbers.update(row.annotations)
        flagged = 0
        with store.transaction():
            for number in sorted(annotator_numbers):
                standing.number_of(store, f"{standing.IMPORTED}{number}")
            for rows in by_scene.values():
                _add_scene(project, rows, imported=not (built_here and rows[0].provenance.prompt_hash))
                if _check_scene(project, rows):
                    flagged += 1
            stored = [row for _, row in located if _is_stored(store, _with_lasting_id(row))]
            for row in map(_with_lasting_id, stored):
                scenes.note_as_published(store, row, row.scene_id in hidden)
    return ImportedScenes(
        read=len(kept) + dropped.total(),
        kept=len(kept),
        dropped=dropped,
        scenes=len(by_scene),
        flagged=flagged,
        hidden=sum(1 for row in stored if row.scene_id in hidden),
    )


def _read(project: Project, located: Sequence[tuple[str, Row]]) -> tuple[list[Row], Counter[str]]:
    """Return the rows that can be imported, and how many cannot for each reason."""
    kept: dict[str, Row] = {}
    dropped = Counter[str]()
    for place, row in located:
        row = _with_lasting_id(row)
        rejection = _fault(row, project.taxonomy) or _clash(row, project.store, kept)
        if rejection is None:
            kept[row.id] = row
            continue
        dropped[rejection.reason] += 1
        if rejection.remedy and dropped[rejection.reason] <= FAULTS_SHOWN:
            notify(f"Skipped {place}: {rejection.remedy}")
    at_odds = _scenes_at_odds(kept.values(), project.taxonomy)
    for scene_id, what in list(at_odds.items())[:FAULTS_SHOWN]:
        notify(f"Skipped the scene {scene_id}: its rows disagree on {what}. Make them agree, or part their scene_ids.")
    consistent = [row for row in kept.values() if row.scene_id not in at_odds]
    if at_odds:
        dropped["rows_disagree"] = len(kept) - len(consistent)
    return consistent, dropped


def _scenes_at_odds(rows: Iterable[Row], taxonomy: Taxonomy) -> dict[str, str]:
    """Return the scenes whose rows disagree on what the store keeps once for a scene, each with what that is."""
    first_rows: dict[str, Row] = {}
    at_odds = {}
    for row in rows:
        first = first_rows.setdefault(row.scene_id, row)
        if row.split != first.split:
            at_odds[row.scene_id] = "the split"
        elif _valences_as_written(row, taxonomy) != _valences_as_written(first, taxonomy):
            at_odds[row.scene_id] = "who is the positive person"
    return at_odds


def _valences_as_written(row: Row, taxonomy: Taxonomy) -> list[Valence | None]:
    return taxonomy.valences(row.version.asked or row.version.gold)


def _with_lasting_id(row: Row) -> Row:
    """Replace an id that is only a row's number, which would collide with those of the next file."""
    if not row.id.startswith("row-"):
        return row
    id = f"x{digest(row.version.sentence, length=11)}"
    scene_id = id if row.scene_id == row.id else row.scene_id
    return row.model_copy(update={"id": id, "scene_id": scene_id})


def _is_stored(store: Store, row: Row) -> bool:
    """Tell whether the store has this very row, and not just another with its id."""
    if not any(stored.id == row.id for stored in scenes.rows_of(store, row.scene_id)):
        return False
    return any(revision.version.sentence == row.version.sentence for revision in scenes.revisions_of(store, row.id))


def _add_scene(project: Project, rows: list[Row], imported: bool) -> None:
    version = rows[0].version
    labels = version.asked or version.gold
    a_is_positive = project.taxonomy.pair(labels) == labels
    positive_first = is_positive_first(project, version, a_is_positive)
    scenes.add(project.store, rows, project.taxonomy, positive_first, named=None, imported=imported)


def _check_scene(project: Project, rows: list[Row]) -> list[Violation]:
    """Store what the validators find in a scene, and return it."""
    findings = []
    for row in rows:
        findings += violations(row.version, project.rules, "strict")
    decisions.note_findings(project.store, rows[0].scene_id, findings)
    return findings


def _fault(row: Row, taxonomy: Taxonomy) -> _Rejection | None:
    """Return what keeps a row from counting toward any quota, if anything does."""
    version = row.version
    if len(version.roles) < 2:
        return _Rejection("no_roles", "it needs agent_a_role and agent_b_role.")
    if row.hidden:
        return _Rejection("hidden_labels", "its labels are in the release's private key. Give that with --key.")
    if not version.labels:
        return _Rejection("no_labels", "it needs generation_emotion_a and _b, or human_gold_a and _b.")
    for labels in (version.asked, version.gold):
        if labels and not taxonomy.pair(labels):
            wanted = "two emotions" if taxonomy.is_mixed else "one positive and one negative emotion"
            hint = " A mixed set needs weights.contrasts." if row.is_of_a_mixed_set and not taxonomy.is_mixed else ""
            return _Rejection("bad_labels", f"{' and '.join(labels)} are not {wanted} of the taxonomy.{hint}")
    if version.asked and version.gold and not taxonomy.offers(version.asked, version.gold):
        return _Rejection("bad_labels", "its gold gives each person the other valence than was asked for.")
    for label in chain.from_iterable(row.annotations.values()):
        if label not in taxonomy.emotions:
            return _Rejection("bad_labels", f"an annotator's label, '{label}', is no emotion of the taxonomy.")
    if row.split not in (None, *SPLITS):
        return _Rejection("bad_split", f"the split is '{row.split}'. Use train, val or test, or leave it empty.")
    return None


def _clash(row: Row, store: Store, kept: dict[str, Row]) -> _Rejection | None:
    """Return how a row clashes with the store, or with the file's rows that were kept before it, if it does."""
    if _is_taken_down(store, row):
        return _Rejection("taken_down", "it came of a post that was taken down.")
    if row.id in kept:
        if kept[row.id] == row:
            return _ALREADY_THERE
        return _Rejection("id_taken", f"the id '{row.id}' is in the file twice.")
    stored = {stored_row.id: stored_row for stored_row in scenes.rows_of(store, row.scene_id)}
    if row.id in stored:
        return _compare_with_stored(store, row, stored[row.id])
    if stored or scenes.resolve(store, row.id):
        return _Rejection("id_taken", f"another scene has the id '{row.id}'. Give this one an id of its own.")
    return None


def _is_taken_down(store: Store, row: Row) -> bool:
    """Tell whether a row, or the stored scene that it nearly duplicates, came of a post that was taken down."""
    rows = [row]
    if near_duplicate := bands.scene_like(store, row.version):
        rows += scenes.rows_of(store, near_duplicate)
    return any(posts.is_taken_down(store, candidate.provenance.source_id) for candidate in rows)


def _compare_with_stored(store: Store, row: Row, stored: Row) -> _Rejection:
    if is_earlier_text(store, row, row.id):
        return _ALREADY_THERE
    fields = list(differing(row.version, stored.version))
    if row.version.gold not in (None, stored.version.gold, *scenes.brought_gold(store, row.id)):
        fields.append("gold")
    if row.split not in (None, stored.split):
        fields.append("split")
    if not fields:
        return _ALREADY_THERE
    remedy = f"{row.id} is here already, but differs in {', '.join(fields)}. `edit --from FILE` takes corrections."
    if "sentence" in fields:
        return _Rejection("id_taken", f"{remedy} Another scene needs an id of its own.")
    return _Rejection("differs", remedy)
