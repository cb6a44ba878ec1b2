"""Tasks and a labelling config for Label Studio, and its three kinds of export."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import Entry, as_text
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review.blind import BlindItem, unanswered
from chiaroscuro.pipeline.review.returns import Returned

# The choices come from each task, because which person is the positive one varies.
CONFIG = """<View>
  <Text name="sentence" value="$sentence"/>
  <Header value="$agent_a"/>
  <Choices name="emotion_a" toName="sentence" value="$options_a" choice="single-radio" required="true"/>
  <Header value="$agent_b"/>
  <Choices name="emotion_b" toName="sentence" value="$options_b" choice="single-radio" required="true"/>
</View>
"""
_LABELS = ("emotion_a", "emotion_b")

# For each annotator's tasks, who each of Label Studio's user numbers is.
Users = dict[str, dict[str, str]]


class _Annotation(NamedTuple):
    # Its `person` is still Label Studio's user number, or empty if the export gives none.
    row: Returned
    # The annotator whom the task was exported for, or empty if it was made elsewhere.
    assignee: str


def write_tasks(project: Project, annotators: Sequence[str], folder: Path) -> dict[Path, int]:
    """Write a file of tasks for each annotator, since Label Studio shows a project's answers to all its members."""
    written = {}
    for name in annotators:
        tasks = [_task(project, item, name) for item in unanswered(project, name)]
        if tasks:
            path = folder / f"{name}.tasks.json"
            write_text(path, json.dumps(tasks, ensure_ascii=False, indent=1))
            written[path] = len(tasks)
    if written:
        path = folder / "label-studio-config.xml"
        write_text(path, CONFIG)
        written[path] = 0
    return written


def _task(project: Project, item: BlindItem, annotator: str) -> dict[str, Any]:
    emotions = project.taxonomy.emotions
    data: dict[str, Any] = {"item_id": item.id, "assigned_to": annotator, "sentence": item.sentence}
    for side, person in zip("ab", item.people, strict=True):
        data[f"agent_{side}"] = person.role
        data[f"options_{side}"] = [{"value": name, "hint": emotions[name].trigger} for name in person.options]
    return {"data": data}


def is_export(entry: Entry) -> bool:
    return not entry.fields.keys().isdisjoint(("annotations", "annotation_id", "completed_by"))


def read_export(entries: Sequence[Entry], names: Mapping[str, str], users: Users, file: Path) -> list[Returned]:
    """Return each person's latest annotation of each task. `names` is what --user says, and `users` is added to."""
    annotations: list[_Annotation] = []
    for entry in entries:
        annotations += _annotations(entry)
    _identify_users(annotations, names, users, file)

    latest: dict[tuple[str, str], Returned] = {}
    for row, assignee in sorted(annotations, key=lambda annotation: annotation.row.given or ""):
        person = users[assignee][row.person] if row.person else assignee
        if not person and any(row.cells.values()):
            raise InputError(f"{row.place}: cannot tell whose answer this is. Export again, as JSON.")
        latest[person, row.id or row.place] = row._replace(person=person)
    return list(latest.values())


def _identify_users(annotations: Sequence[_Annotation], names: Mapping[str, str], users: Users, file: Path) -> None:
    """Add to `users` the name behind each user number in these annotations."""
    numbers_by_assignee: dict[str, set[str]] = {}
    for row, assignee in annotations:
        numbers = numbers_by_assignee.setdefault(assignee, set())
        if row.person:
            numbers.add(row.person)
    for assignee, numbers in numbers_by_assignee.items():
        for number in sorted(numbers):
            name = _person(number, assignee, len(numbers) == 1, names.get(number), users, file)
            users.setdefault(assignee, {})[number] = name


def _person(number: str, assignee: str, alone: bool, named: str | None, users: Users, file: Path) -> str:
    """Return the name of a user who answered an assignee's tasks. `alone` says that nobody else in this file did.

    A number means nothing across assignees, since each annotator may run a Label Studio of their own.
    """
    before = users.get(assignee, {})
    if number in before:
        if named and named.casefold() != before[number].casefold():
            raise InputError(
                f"{file}: user {number} was '{before[number]}' in an earlier export, and must not count as a second "
                f"person. If that was a mistake, run `review void {before[number]}` first."
            )
        return before[number]
    if named:
        return named
    elsewhere = sorted({names[number] for names in users.values() if number in names} - {assignee})
    if not assignee:
        return elsewhere[0] if elsewhere else f"label-studio-{number}"
    if alone and not before and not elsewhere:
        return assignee
    doubt = f"was {elsewhere[0]} in other tasks" if elsewhere else "is not the only one to have answered them"
    raise InputError(
        f"{file}: user {number} answered {assignee}'s tasks, but {doubt}. Say who it is with --user {number}=NAME."
    )


def _annotations(entry: Entry) -> Iterator[_Annotation]:
    """Read a task with its annotations, a flat row, or one annotation as a storage export holds it."""
    fields = entry.fields
    task = fields["task"] if isinstance(fields.get("task"), dict) else fields
    task_data = task["data"] if isinstance(task.get("data"), dict) else task
    annotations = [fields] if "completed_by" in fields else fields.get("annotations")
    if not isinstance(annotations, list):
        cells = {name: as_text(fields.get(name)) for name in _LABELS}
        yield _annotation(entry.place, task_data, fields, fields.get("annotator"), cells)
        return
    try:
        for annotation in annotations:
            chosen = {}
            for result in annotation["result"]:
                chosen[result["from_name"]] = ", ".join(result["value"].get("choices", []))
            cells = {name: chosen.get(name, "") for name in _LABELS}
            yield _annotation(entry.place, task_data, annotation, annotation["completed_by"], cells)
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{entry.place}: not an annotation as Label Studio writes it. Export again, as JSON."
        ) from None


def _annotation(
    place: str, task_data: dict[str, Any], annotation: dict[str, Any], user: object, cells: dict[str, str]
) -> _Annotation:
    user_number = user.get("id") if isinstance(user, dict) else user
    lead_time = as_text(annotation.get("lead_time"))
    is_timed = lead_time.replace(".", "", 1).isdecimal()
    row = Returned(
        place=place,
        id=as_text(task_data.get("item_id") or task_data.get("scene_id")),
        sentence=as_text(task_data.get("sentence")),
        roles=(as_text(task_data.get("agent_a")), as_text(task_data.get("agent_b"))),
        person=as_text(user_number),
        cells=cells,
        skipped=bool(annotation.get("was_cancelled")),
        note="",
        seconds=float(lead_time) if is_timed else None,
        given=as_text(annotation.get("updated_at")) or None,
    )
    return _Annotation(row, as_text(task_data.get("assigned_to")))
