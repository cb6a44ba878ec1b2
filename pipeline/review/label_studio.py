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
    return "annotations" in entry.fields or "annotation_id" in entry.fields


def read_export(entries: Sequence[Entry], names: Mapping[str, str]) -> list[Returned]:
    """`names` maps Label Studio's user numbers to annotators. Without it a task's answer is its assignee's."""
    found = [annotation for entry in entries for annotation in _annotations(entry)]
    users = defaultdict(set)
    for returned, assignee in found:
        users[assignee].add(returned.person)

    def person(user: str | None, assignee: str) -> str:
        # When several people answered one assignee's tasks, none may overwrite another.
        alone = assignee and len(users[assignee] - {None}) == 1
        return names.get(user or "") or (assignee if alone else f"label-studio-{user}")

    return [returned._replace(person=person(returned.person, assignee)) for returned, assignee in found]


def _annotations(entry: Entry) -> Iterator[tuple[Returned, str]]:
    fields = entry.fields
    data = fields["data"] if isinstance(fields.get("data"), dict) else fields

    def returned(user: object, cells: dict[str, str], skipped: bool) -> tuple[Returned, str]:
        user = user.get("id") if isinstance(user, dict) else user
        id, sentence = as_text(data.get("item_id") or data.get("scene_id")), as_text(data.get("sentence"))
        answer = Returned(entry.place, id, sentence, as_text(user) or None, cells, skipped, "")
        return answer, as_text(data.get("assigned_to"))

    if not isinstance(fields.get("annotations"), list):
        yield returned(fields.get("annotator"), {name: as_text(fields.get(name)) for name in _LABELS}, False)
        return
    try:
        for annotation in sorted(fields["annotations"], key=lambda one: one.get("updated_at") or ""):
            chosen = {r["from_name"]: ", ".join(r["value"].get("choices", [])) for r in annotation["result"]}
            cells = {name: chosen.get(name, "") for name in _LABELS}
            yield returned(annotation["completed_by"], cells, bool(annotation.get("was_cancelled")))
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{entry.place}: not an annotation as Label Studio writes it. Export again, as JSON."
        ) from None
