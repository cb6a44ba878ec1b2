"""Bring an existing set of scenes into a project, as it is."""

from collections import Counter, defaultdict
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import SPLITS, located_rows
from chiaroscuro.pipeline.operations.corrections import differing, is_earlier_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import bands, decisions, posts, scenes, standing
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.validators.mentions import first_mentioned
from chiaroscuro.validators.suite import violations

FAULTS_SHOWN = 10


class ImportedScenes(Record):
    read: int
    kept: int
    dropped: dict[str, int]
    scenes: int
    flagged: int


def import_scenes(project: Project, path: Path) -> ImportedScenes:
    store, rules = project.store, project.rules
    dropped, by_scene, seen = Counter[str](), defaultdict[str, list[Row]](list), dict[str, Row]()
    with project.writing():
        for place, row in located_rows(path):
            if row.id.startswith("row-"):
                # Row numbers would collide with those of the next file.
                id = f"x{digest(row.version.sentence, length=11)}"
                row = row.model_copy(update={"id": id, "scene_id": id if row.scene_id == row.id else row.scene_id})
            if fault := _fault(row, project.taxonomy) or _clash(row, project, seen):
                reason, remedy = fault
                dropped[reason] += 1
                if remedy and dropped[reason] <= FAULTS_SHOWN:
                    notify(f"Skipped {place}: {remedy}")
            else:
                by_scene[row.scene_id].append(row)
                seen[row.id] = row
        if not by_scene and not (dropped["already_there"] or dropped["differs"]):
            raise InputError(f"{path}: none of its rows can be imported, for the reasons above.")
        flagged = 0
        with store.transaction():
            for number in sorted({n for rows in by_scene.values() for row in rows for n in row.annotations}):
                standing.number_of(store, f"{standing.IMPORTED}{number}")
            for scene_id, rows in by_scene.items():
                version = rows[0].version
                first = first_mentioned(version, rules)
                a_is_positive = (
                    project.taxonomy.valence(version.agents[0].emotion or version.agents[0].gold) == "positive"
                )
                positive_first = None if first is None else (first == 0) == a_is_positive
                scenes.add(store, rows, project.taxonomy, positive_first, named=None, imported=True)
                found = [violation for row in rows for violation in violations(row.version, rules, "strict")]
                decisions.note_findings(store, scene_id, found)
                flagged += bool(found)
    return ImportedScenes(
        read=len(seen) + dropped.total(), kept=len(seen), dropped=+dropped, scenes=len(by_scene), flagged=flagged
    )


def _fault(row: Row, taxonomy: Taxonomy) -> tuple[str, str] | None:
    """What keeps a row from counting toward any quota."""
    version = row.version
    if len(version.roles) < 2:
        return "no_roles", "it needs agent_a_role and agent_b_role."
    if row.hidden:
        return "hidden_labels", "its labels are in the release's private key. Import that file too."
    if not version.labels:
        return "no_labels", "it needs generation_emotion_a and _b, or human_gold_a and _b."
    for labels in filter(None, (version.asked, version.gold)):
        if not taxonomy.pair(labels):
            return (
                "bad_labels",
                f"{' and '.join(labels)} are not one positive and one negative emotion of the taxonomy.",
            )
    for label in {label for labels in row.annotations.values() for label in labels} - taxonomy.emotions.keys():
        return "bad_labels", f"an annotator's label, '{label}', is no emotion of the taxonomy."
    if row.split not in (None, *SPLITS):
        return "bad_split", f"the split is '{row.split}'. Use train, val or test, or leave it empty."
    return None


def _clash(row: Row, project: Project, seen: dict[str, Row]) -> tuple[str, str] | None:
    like = bands.scene_like(project.store, row.version)
    sources = [row, *scenes.rows_of(project.store, like or "")]
    if any(posts.is_taken_down(project.store, one.provenance.source_id) for one in sources):
        return "taken_down", "it came of a post that was taken down."
    stored = {old.id: old for old in scenes.rows_of(project.store, row.scene_id)}
    if row.id in seen:
        return (
            ("already_there", "") if seen[row.id] == row else ("id_taken", f"the id '{row.id}' is in the file twice.")
        )
    if old := stored.get(row.id):
        if is_earlier_text(project.store, row, row.id):
            return "already_there", ""
        fields = list(differing(row.version, old.version))
        fields += ["gold"] * (
            row.version.gold not in (None, old.version.gold, *scenes.brought_gold(project.store, row.id))
        )
        fields += ["split"] * (row.split not in (None, old.split))
        if not fields:
            return "already_there", ""
        remedy = f"{row.id} is here already, but differs in {', '.join(fields)}. `edit --from FILE` takes corrections."
        return (
            ("id_taken", f"{remedy} Another scene needs an id of its own.")
            if "sentence" in fields
            else ("differs", remedy)
        )
    if stored or scenes.resolve(project.store, row.id):
        return "id_taken", f"another scene has the id '{row.id}'. Give this one an id of its own."
    return None
