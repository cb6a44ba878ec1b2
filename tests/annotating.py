"""Fill in a team's sheets, and look at what came of them."""

from support import another, read_csv, write_csv


def items_left(space):
    return {name: own["left"] for name, own in space.run("review", "status", "--json").json["annotators"].items()}


def answer_all(space, *flags, careless=()):
    """Everyone fills in their sheet: as was asked, or else with another emotion for A."""
    asked = {row["sentence"]: row for row in space.rows()}
    for file in space.run("review", "export", "--json", *flags).json["files"]:
        lines = [
            line | {f"emotion_{s}": asked[line["sentence"]][f"generation_emotion_{s}"] for s in "ab"}
            for line in read_csv(file)
        ]
        lines = [line | {"emotion_a": another(line)} if line["annotator"] in careless else line for line in lines]
        space.run("review", "import", write_csv(file, lines))


def label_of(space, line):
    return next(row["annotator_1_A"] for row in space.rows() if row["sentence"] == line["sentence"])
