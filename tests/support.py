"""Run the product as a user does: through its command line."""

import contextlib
import csv
import io
import json
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml

from chiaroscuro.cli.main import main

from simulated_replies import synthetic_post, synthetic_rows

COMMAND = str(Path(sys.executable).with_name("chiaroscuro"))
REPOSITORY = Path(__file__).parent.parent
FIXTURES = Path(__file__).with_name("fixtures")
# Model-written from the packaged narratives, without ways. Words give them away, which some tests need.
HUNDRED_SCENES = FIXTURES / "hundred_scenes.jsonl"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments, expect=0):
    """Run a command in this process, which saves the imports' time. An uncaught exception fails the test."""
    out = io.StringIO()
    err = io.StringIO()
    code = 0
    argv = ["chiaroscuro", *map(str, arguments)]
    with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as exit:
            code = exit.code or 0
    assert expect in (None, code), out.getvalue() + err.getvalue()
    return Result(code, out.getvalue(), err.getvalue())


def start(*arguments, **options):
    """Start the installed command in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([COMMAND, *map(str, arguments)], **pipes | options)


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return value


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, encoding="utf-8", **dialect):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


class Workspace:
    """A temporary folder with a project, some posts and a simulated endpoint."""

    def __init__(self, folder, endpoint):
        self.folder = folder
        self.endpoint = endpoint
        self.project = folder / "project"
        self.model = ["--model", "simulated", "--base-url", endpoint.url]

    def posts(self, count, first=0):
        return write_jsonl(
            self.folder / f"posts-{first}-{count}.jsonl", map(synthetic_post, range(first, first + count))
        )

    def configure(self, **settings):
        self.project.mkdir(exist_ok=True)
        (self.project / "chiaroscuro.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")

    def run(self, *arguments, expect=0):
        return run(*arguments, "-p", self.project, expect=expect)

    def build_arguments(self, scenes, *flags, posts=None):
        source = self.posts(posts or 2 * scenes + 20)
        return ["build", "-p", self.project, "--scenes", scenes, "--source", source, *self.model, "--json", *flags]

    def build(self, scenes, *flags, posts=None, expect=0):
        return run(*self.build_arguments(scenes, "--direct", *flags, posts=posts), expect=expect)

    def rows(self):
        self.run("export", "--out", self.folder / "rows.jsonl")
        return read_jsonl(self.folder / "rows.jsonl")

    def status(self):
        return self.run("status", "--json").json


def asked_labels(space):
    """Return the emotions that were asked for, A's and B's, by sentence."""
    return {row["sentence"]: [row["generation_emotion_a"], row["generation_emotion_b"]] for row in space.rows()}


def filled_in(sheet, labels_by_sentence):
    lines = read_csv(sheet)
    for line in lines:
        line["emotion_a"], line["emotion_b"] = labels_by_sentence[line["sentence"]]
    return lines


def annotate(space, relabel=lambda labels: labels):
    """Have every annotator give every waiting item the same labels."""
    asked = asked_labels(space)
    given = {}
    for file in space.run("review", "export", "--json").json["files"]:
        lines = read_csv(file)
        for line in sorted(lines, key=lambda line: line["id"]):
            if line["id"] not in given:
                given[line["id"]] = relabel(asked[line["sentence"]])
            line["emotion_a"], line["emotion_b"] = given[line["id"]]
        space.run("review", "import", write_csv(file, lines))


def written(folder):
    """Return every byte in a folder."""
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


def hand_in(space, name, lines, *flags, expect=0, **dialect):
    return space.run(
        "review", "import", write_csv(space.folder / f"{name}.csv", lines, **dialect), "--json", *flags, expect=expect
    )


def another(line, side="a"):
    """Return an option of a sheet's line other than the one that is filled in."""
    return next(option for option in line[f"options_{side}"].split(" / ") if option != line[f"emotion_{side}"])


def release(space, *flags, expect=0):
    return space.run("release", "--direct", "--json", *flags, expect=expect)


def rows_in(folder):
    return json.loads((Path(folder) / "chiaro_format.json").read_text())


def found_ids(space, *flags):
    return space.run("find", "--ids", *flags).out.split()


def published_scenes(count):
    rng = random.Random(5)
    rows = [synthetic_rows(number, rng)[0] | {"split": "test"} for number in range(count)]
    for row in rows:
        for side in "ab":
            label = row[f"generation_emotion_{side}"]
            row |= {f"human_gold_{side}": label} | {f"annotator_{n}_{side.upper()}": label for n in (1, 2)}
    return rows
