"""Review in Label Studio."""

import json

import pytest

from annotating import label_of
from support import another, write_csv


def studio_export(space, line, *annotations):
    def annotation(user, day, emotion_a):
        labels = {"emotion_a": emotion_a, "emotion_b": line["emotion_b"]}
        result = [{"from_name": name, "value": {"choices": [label]}} for name, label in labels.items()]
        return {"completed_by": user, "updated_at": f"2026-01-0{day}T10:00:00Z", "result": result, "lead_time": 7.5}

    data = {"item_id": line["id"], "assigned_to": line["annotator"], "sentence": line["sentence"]}
    file = space.folder / "export.json"
    file.write_text(json.dumps([{"data": data, "annotations": [annotation(*fields) for fields in annotations]}]))
    return file


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["json", "json-min", "csv"])
def test_label_studio_round_trip(space, kind):
    space.build(3)
    space.run("review", "export", "--format", "label-studio", "--annotators", "ana,ben")
    for user, name in enumerate(["ana", "ben"], 1):
        full, flat = [], []
        for number, task in enumerate(json.loads((space.project / f"review/{name}.tasks.json").read_text())):
            labels = {f"emotion_{side}": task["data"][f"options_{side}"][0]["value"] for side in "ab"}
            skipped = (name, number) == ("ben", 0)
            result = (
                [] if skipped else [{"from_name": key, "value": {"choices": [label]}} for key, label in labels.items()]
            )
            full.append(
                task
                | {"id": number, "annotations": [{"completed_by": user, "result": result, "was_cancelled": skipped}]}
            )
            flat += (
                [] if skipped else [task["data"] | labels | {"id": number, "annotator": user, "annotation_id": number}]
            )
        file = space.folder / "export"
        write_csv(file, flat) if kind == "csv" else file.write_text(json.dumps(full if kind == "json" else flat))
        items = space.run("review", "import", file, "--json").json["items"]
    assert items == {"agreed": 2, "skipped" if kind == "json" else "waiting": 1}


def test_a_label_studio_user_stays_who_they_were_and_their_later_annotation_counts(space, sheets):
    line = sheets["ana"][0]
    first, second = (1, 1, line["emotion_a"]), (1, 2, another(line))
    space.run("review", "import", studio_export(space, line, second, first))
    assert label_of(space, line) == another(line)
    assert space.run("review", "import", studio_export(space, line, first), "--json").json["rows"] == {"outdated": 1}
    shared = studio_export(space, line, second, (2, 3, another(line)))
    assert "--user 2=NAME" in space.run("review", "import", shared, expect=2).err
    assert "was 'ana'" in space.run("review", "import", shared, "--user", "1=ben", expect=2).err
    assert space.run("review", "import", shared, "--user", "2=ben", "--json").json["items"]["agreed"] == 1
    assert space.run("review", "import", shared, "--json").json["rows"] == {"unchanged": 2}
    as_ben = studio_export(space, sheets["ben"][1], (1, 4, sheets["ben"][1]["emotion_a"]))
    assert "was ana in other tasks" in space.run("review", "import", as_ben, expect=2).err
    assert space.run("review", "status", "--json").json["annotators"]["ana"]["seconds"] == 7.5
