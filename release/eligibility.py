"""Which scenes may go into a release, and which version of each."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.store import scenes, tallies
from chiaroscuro.pipeline.store.releases import Member
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.history import Past
from chiaroscuro.taxonomy.records import MODES, Row

# For each scene's id, the rows of its versions.
Versions = dict[str, list[Row]]


def eligible_scenes(project: Project, past: Past) -> tuple[Versions, Counter[str]]:
    """The scenes that may be released, and how many of the others are left out for each reason."""
    left_out = Counter(tallies.set_aside(project.store))
    left_out["from_sample_narratives"] = left_out.pop(SceneState.SAMPLE, 0)
    eligible = {}
    for scene_id, group in groupby(scenes.rows(project.store), lambda row: row.scene_id):
        rows = list(group)
        if project.config.release.labels == "generation":
            rows = [_without_gold(row) for row in rows]
        if reason := _reason_to_leave_out(rows, project):
            left_out[reason] += 1
        else:
            eligible[scene_id] = rows
    if not eligible:
        raise _nothing_to_release(left_out)
    _require_test_scenes(project, past, eligible)
    return eligible, left_out


def _without_gold(row: Row) -> Row:
    """A model-labelled release has one set of labels, so that nobody scores against another by mistake."""
    return row.model_copy(update={"version": row.version.with_gold(None), "annotations": {}})


def _reason_to_leave_out(rows: list[Row], project: Project) -> str | None:
    settings = project.config.release
    origin = rows[0].provenance
    if settings.generators and origin.generator not in settings.generators:
        return "other_generator"
    if settings.prompt_hashes and origin.prompt_hash not in settings.prompt_hashes:
        return "other_prompt"
    if not all(_emotions_in(row) <= project.taxonomy.emotions.keys() for row in rows):
        return "emotion_not_in_taxonomy"
    if settings.labels == "gold" and not any(row.version.gold for row in rows):
        return "no_gold_labels"
    if settings.labels == "generation" and not any(row.version.asked for row in rows):
        return "no_generation_labels"
    return None


def _emotions_in(row: Row) -> set[str]:
    emotions: set[str] = set()
    for labels in (row.version.asked, row.version.gold, *row.annotations.values()):
        emotions.update(labels or ())
    return emotions


def _nothing_to_release(left_out: Counter[str]) -> InputError:
    if left_out["no_gold_labels"]:
        return InputError(
            "No scene has gold labels. Have them reviewed (`review export`), "
            "or release them as model-labelled with --labels generation."
        )
    reasons = ", ".join(f"{reason.replace('_', ' ')} {count}" for reason, count in left_out.items() if count)
    cause = f"left out: {reasons}" if reasons else "none were built"
    return InputError(f"There are no scenes to release ({cause}). Run `build`, or widen the filters.")


def _require_test_scenes(project: Project, past: Past, eligible: Versions) -> None:
    """A released test scene leaves only when someone names it, not through a new rule or a voided annotator."""
    missing = sorted(past.test_scenes - eligible.keys())
    unnamed = [scene_id for scene_id in missing if _left_by_itself(project, past, scene_id)]
    if unnamed:
        raise InputError(
            f"{plural(len(unnamed), 'test scene')} of {past.previous} would leave the test set, for lack of gold or "
            f"for failing a validator: {', '.join(unnamed[:10])}. Finish their review, `edit` them, or `drop` them."
        )


def _left_by_itself(project: Project, past: Past, scene_id: str) -> bool:
    """Whether a released scene became invalid or lost its gold, although nobody edited it."""
    store = project.store
    released = past.last[scene_id]
    if scenes.revision_of(store, released.version_id) != released.revision:
        return False
    state = scenes.standing_of(store, scene_id).state
    if state == SceneState.INVALID:
        return True
    needs_gold = past.made is not None and past.made.labels == project.config.release.labels == "gold"
    has_gold = any(row.version.gold for row in scenes.rows_of(store, scene_id))
    return state == SceneState.ACCEPTED and needs_gold and not has_gold


def one_version_each(project: Project, eligible: Versions, released: Mapping[str, Member]) -> dict[str, Row]:
    """The version that stands for each scene.

    It is the first of these that there is: the one released before if it has gold, the first to enter review of
    those with gold, the one released before, or whichever keeps the modes even.
    """
    with_gold = scenes.gold_versions(project.store) if project.config.release.labels == "gold" else {}
    chosen = {}
    undecided = []
    for scene_id, rows in eligible.items():
        released_id = released[scene_id].version_id if scene_id in released else None
        if any(row.id == released_id and row.version.gold for row in rows):
            wanted_id = released_id
        else:
            wanted_id = with_gold.get(scene_id) or released_id
        labelled = [row for row in rows if row.version.labels]
        chosen[scene_id] = next((row for row in labelled if row.id == wanted_id), labelled[0])
        if not wanted_id and {row.version.mode for row in labelled} >= set(MODES):
            undecided.append(scene_id)

    # Our own scenes are even among themselves. They do not make up for an imported set's lean.
    settled = [chosen[scene_id] for scene_id in chosen.keys() - undecided - scenes.imported_ids(project.store)]
    modes = _even_modes(project, settled, [chosen[scene_id] for scene_id in undecided])
    for scene_id, mode in zip(undecided, modes, strict=True):
        chosen[scene_id] = next(row for row in eligible[scene_id] if row.version.mode == mode and row.version.labels)
    return chosen


def _even_modes(project: Project, settled: list[Row], undecided: list[Row]) -> list[str]:
    """A mode for each undecided scene, so that the mode tells nothing of an emotion or of who is positive."""

    def groups(row: Row) -> list[str]:
        label_a, label_b = row.version.labels or ("", "")
        position = f"A is {project.taxonomy.valence(label_a)}"
        # The position is listed twice, so that it weighs as much as the two emotions together.
        contrast = project.taxonomy.contrast(row.version.labels)
        return [label_a, label_b, position, position, *([str(contrast)] if contrast != "opposite" else [])]

    placed = Counter[tuple[object, str]]()
    for row in settled:
        placed.update((group, str(row.version.mode)) for group in groups(row))
    random = rng(project.secret_seed, "modes")
    even = dict.fromkeys(map(str, MODES), 1)
    due = next_values(Counter(str(row.version.mode) for row in settled), even, len(undecided), random)
    return deal(due, even, placed, [groups(row) for row in undecided], random)
