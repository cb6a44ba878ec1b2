"""Fill in a team's sheets, and look at what came of them."""

from support import another, asked_labels, filled_in, write_csv


def items_left(space):
    return {name: person["left"] for name, person in space.run("review", "status", "--json").json["annotators"].items()}


def answer_all(space, *flags, careless=()):
    """Everyone fills in their sheet: with the emotions that were asked for. The careless give A another."""
    asked = asked_labels(space)
    for file in space.run("review", "export", "--json", *flags).json["files"]:
        lines = filled_in(file, asked)
        for line in lines:
            if line["annotator"] in careless:
                line["emotion_a"] = another(line)
        space.run("review", "import", write_csv(file, lines))


def label_of(space, line):
    return next(row["annotator_1_A"] for row in space.rows() if row["sentence"] == line["sentence"])
