"""Tasks and a labelling config for Label Studio, and its three kinds of export."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import Entry, as_text
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review.blind import unanswered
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


def write_tasks(project: Project, annotators: Sequence[str], folder: Path) -> dict[Path, int]:
    """A file of tasks for each annotator, since Label Studio shows a project's answers to all its members."""
    written = {}
    for name in annotators:
        tasks = []
        for item in unanswered(project, name):
            data: dict[str, Any] = {"item_id": item.id, "assigned_to": name, "sentence": item.sentence}
            for side, person in zip("ab", item.people, strict=True):
                options = [{"value": e, "hint": project.taxonomy.emotions[e].trigger} for e in person.options]
                data |= {f"agent_{side}": person.role, f"options_{side}": options}
            tasks.append({"data": data})
        if tasks:
            write_text(path := folder / f"{name}.tasks.json", json.dumps(tasks, ensure_ascii=False, indent=1))
            written[path] = len(tasks)
    if written:
        write_text(path := folder / "label-studio-config.xml", CONFIG)
        written[path] = 0
    return written


def is_export(entry: Entry) -> bool:
    return not entry.fields.keys().isdisjoint(("annotations", "annotation_id", "completed_by"))


def read_export(entries: Sequence[Entry], names: Mapping[str, str], remembered: Users, file: Path) -> list[Returned]:
    """Each person's latest annotation of each task. `names` is what --user says, and `remembered` is added to."""
    found = [annotation for entry in entries for annotation in _annotations(entry)]
    users = defaultdict[str, set[str]](set)
    for returned, assignee in found:
        users[assignee] |= {returned.person} - {""}
    for assignee, numbers in users.items():
        for number in sorted(numbers):
            own = _person(number, assignee, len(numbers) == 1, names.get(number), remembered, file)
            remembered.setdefault(assignee, {})[number] = own
    latest: dict[tuple[str, str], Returned] = {}
    for returned, assignee in sorted(found, key=lambda one: one[0].given or ""):
        person = remembered[assignee][returned.person] if returned.person else assignee
        if not person and any(returned.cells.values()):
            raise InputError(f"{returned.place}: cannot tell whose answer this is. Export again, as JSON.")
        latest[person, returned.id or returned.place] = returned._replace(person=person)
    return list(latest.values())


def _person(number: str, assignee: str, alone: bool, named: str | None, remembered: Users, file: Path) -> str:
    """The numbers belong to one Label Studio, and each annotator may run their own."""
    before = remembered.get(assignee, {})
    if number in before:
        if named and named.casefold() != before[number].casefold():
            raise InputError(
                f"{file}: user {number} was '{before[number]}' in an earlier export, and must not count as a second "
                f"person. If that was a mistake, run `review void {before[number]}` first."
            )
        return before[number]
    elsewhere = sorted({own[number] for own in remembered.values() if number in own} - {assignee})
    if named or not assignee:
        return named or next(iter(elsewhere), f"label-studio-{number}")
    if alone and not before and not elsewhere:
        return assignee
    doubt = f"was {elsewhere[0]} in other tasks" if elsewhere else "is not the only one to have answered them"
    raise InputError(
        f"{file}: user {number} answered {assignee}'s tasks, but {doubt}. Say who it is with --user {number}=NAME."
    )


def _annotations(entry: Entry) -> Iterator[tuple[Returned, str]]:
    """From a task with its annotations, a flat row, or one annotation as a storage export holds it."""
    fields = entry.fields
    task = fields["task"] if isinstance(fields.get("task"), dict) else fields
    data = task["data"] if isinstance(task.get("data"), dict) else task

    def returned(own: dict[str, Any], user: object, cells: dict[str, str]) -> tuple[Returned, str]:
        user = user.get("id") if isinstance(user, dict) else user
        id, sentence = as_text(data.get("item_id") or data.get("scene_id")), as_text(data.get("sentence"))
        seconds, given = as_text(own.get("lead_time")), as_text(own.get("updated_at")) or None
        roles = as_text(data.get("agent_a")), as_text(data.get("agent_b"))
        answer = Returned(entry.place, id, sentence, roles, as_text(user), cells, bool(own.get("was_cancelled")), "")
        timed = answer._replace(
            seconds=float(seconds) if seconds.replace(".", "", 1).isdecimal() else None, given=given
        )
        return timed, as_text(data.get("assigned_to"))

    annotations = [fields] if "completed_by" in fields else fields.get("annotations")
    if not isinstance(annotations, list):
        yield returned(fields, fields.get("annotator"), {name: as_text(fields.get(name)) for name in _LABELS})
        return
    try:
        for annotation in annotations:
            chosen = {r["from_name"]: ", ".join(r["value"].get("choices", [])) for r in annotation["result"]}
            yield returned(annotation, annotation["completed_by"], {name: chosen.get(name, "") for name in _LABELS})
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{entry.place}: not an annotation as Label Studio writes it. Export again, as JSON."
        ) from None
