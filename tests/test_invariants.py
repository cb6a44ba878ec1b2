"""Random sequences of real commands, with the invariants of docs/architecture.md checked after each.

A long run:  SEQUENCES=300 pytest tests/test_invariants.py
"""

import gc
import json
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.opening import open_store
from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from endpoint import Endpoint
from simulated_replies import synthetic_rows
from support import Workspace, read_csv, read_jsonl, write_csv, write_jsonl, written

pytestmark = pytest.mark.slow

ANY = st.integers(0, 10**6)
TEAM = ["ana", "ben", "cy"]
RELEASE_FLAGS = [
    ["--labels", "gold"],
    ["--labels", "generation"],
    ["--patch"],
    ["--hide-test-labels"],
    ["--hide-test-labels", "--labels", "generation"],
    ["--hide-test-labels", "--labels", "generation", "--version", "9.0.0-rc1"],
    ["--show-test-labels", "--labels", "generation"],
    ["--test-scenes", 5, "--labels", "generation"],
]
TELLING_FIELDS = [
    "generation_emotion_a",
    "human_gold_b",
    "correct_a",
    "evidence_a",
    "way_a",
    "source_id",
    "topic",
    "contrast",
]


class Maintainer(RuleBasedStateMachine):
    """The machine keeps its own account of what people said, and holds the product to it.

    No rule has a precondition: which scenes a capped build finishes depends on timing, and Hypothesis needs the same
    rules on offer each time it replays a sequence.
    """

    def __init__(self):
        super().__init__()
        self.endpoint = Endpoint(invalid_rate=0.2).__enter__()
        self.space = Workspace(Path(tempfile.mkdtemp()), self.endpoint)
        self.config = {"review": {"annotators": TEAM}, "sources": [str(self.space.posts(150))], "max_extra_share": 0}
        self.change(model="simulated", base_url=self.endpoint.url)
        # By version: each person's latest labels, and the latest ruling.
        self.answers, self.rulings = defaultdict(dict), {}
        self.voided, self.dropped, self.taken_down, self.reviewed = set(), set(), set(), set()
        self.skips = defaultdict(set)
        # By scene: its options when it was last released, and the scenes that were edited since.
        self.options, self.relabelled = {}, set()
        self.hiding = False
        # Files that a later step hands in again, and the folders that the project was copied from, with their bytes.
        self.old_exports, self.old_sheets, self.left_behind = [], [], {}
        self.out, self.erased, self.released, self.splits, self.imported = set(), [], {}, {}, {}

    def teardown(self):
        self.endpoint.__exit__()
        shutil.rmtree(self.space.folder)

    def change(self, **settings):
        self.config |= settings
        self.space.configure(**self.config)

    def query(self, text):
        with closing(sqlite3.connect(self.space.project / "store.sqlite")) as store:
            return store.execute(text).fetchall()

    def pick(self, number):
        return self.rows[number % len(self.rows)]

    def sheets(self, *flags):
        """The lines that are waiting, each with the row that it shows."""
        by_sentence = {row["sentence"]: row for row in self.rows}
        files = self.space.run("review", "export", "--json", *flags).json["files"]
        lines = [line for file in files for line in read_csv(file)]
        return [(line, by_sentence[line["sentence"]]) for line in lines if line["sentence"] in by_sentence]

    def hand_in(self, lines):
        if lines:
            sheet = write_csv(self.space.folder / f"back-{len(self.old_sheets)}.csv", lines)
            self.space.run("review", "import", sheet)
            self.old_sheets.append(sheet)

    @initialize()
    def begin(self):
        self.space.run("build", "--scenes", 6, "--direct")
        self.rows = self.space.rows()

    @rule(scenes=st.integers(3, 14), cap=st.none() | st.integers(0, 12))
    def build_or_stop(self, scenes, cap):
        before, caps = len(self.endpoint.requests), [] if cap is None else ["--max-calls", cap]
        result = self.space.run("build", "--scenes", scenes, "--direct", "--json", *caps, expect=None)
        assert result.code in (0, 3)
        assert result.json["calls"] == len(self.endpoint.requests) - before <= (999 if cap is None else cap)

    @rule(model=st.sampled_from(["simulated", "other"]), seed=st.integers(0, 2), weight=st.sampled_from([1, 2]))
    def change_settings(self, model, seed, weight):
        self.change(model=model, seed=seed, weights=self.config.get("weights", {}) | {"emotions": {"fear": weight}})

    @rule()
    def mix_the_contrasts(self):
        contrasts = {"opposite": 2, "same": 1, "unaffected": 1}
        self.change(weights=self.config.get("weights", {}) | {"contrasts": contrasts})

    @rule(terms=st.lists(st.sampled_from(["but", "while", "keep", "lose", "after"]), max_size=2))
    def change_rules_and_recheck(self, terms):
        self.change(leakage={"add": terms})
        assert self.space.run("validate", expect=None).code in (0, 1)

    @rule(seed=ANY, recheck_between=st.booleans())
    def answer(self, seed, recheck_between):
        rng, lines = random.Random(seed), []
        for line, row in self.sheets():
            self.reviewed.add(row["id"])
            labels = [row[f"generation_emotion_{side}"] for side in "ab"]
            if (luck := rng.random()) < 0.15:
                labels[0] = rng.choice(line["options_a"].split(" / "))
            if luck > 0.93:
                lines.append(line | {"skip": "unclear"})
                self.answers[row["id"]][line["annotator"]] = None
                self.skips[line["annotator"]].add(row["scene_id"])
            elif luck < 0.8:
                lines.append(line | {"emotion_a": labels[0], "emotion_b": labels[1]})
                self.answers[row["id"]][line["annotator"]] = labels
        if recheck_between:
            self.change_rules_and_recheck(["but", "while", "after"])
        self.hand_in(lines)

    @rule(name=st.sampled_from(TEAM))
    def void_or_undo(self, name):
        self.sheets()
        self.space.run(
            "review", "void", name.title(), *(["--undo"] if name in self.voided else ["--reason", "careless"])
        )
        self.voided ^= {name}

    @rule(names=st.sampled_from([["Ana", "Ben", "Cy"], ["ana", "ben", "cy", "dora"], TEAM]))
    def change_team(self, names):
        self.sheets()
        self.change(review={"annotators": names})

    @property
    def set_aside(self):
        """A ruling outweighs a skip."""
        ruled = {id[:-2] for id, labels in self.rulings.items() if labels}
        skipped = {id for name, ids in self.skips.items() if name not in self.voided for id in ids}
        return self.out | (skipped - ruled)

    @rule(keep=st.booleans())
    def adjudicate(self, keep):
        for line, row in self.sheets("--adjudication")[:2]:
            labels = self.rulings[row["id"]] = [row[f"generation_emotion_{side}"] for side in "ab"] if keep else None
            self.hand_in([line | ({"gold_a": labels[0], "gold_b": labels[1]} if keep else {"drop": "dull"})])
            self.out |= set() if keep else {row["scene_id"]}

    @rule(number=ANY)
    def drop(self, number):
        if not self.rows:
            return
        self.space.run("drop", self.pick(number)["id"])
        self.out.add(self.pick(number)["scene_id"])
        self.dropped.add(self.pick(number)["scene_id"])

    @rule(number=ANY)
    def take_down(self, number):
        tried = self.query(
            "SELECT DISTINCT posts.id, body FROM posts JOIN attempts ON post_id = posts.id WHERE body > ''"
        )
        if tried:
            post, body = sorted(tried)[number % len(tried)]
            replies = self.query(f"SELECT text FROM calls JOIN attempts ON subject = id WHERE post_id = '{post}'")
            self.taken_down |= set(self.space.run("drop", post, "--json").json["scenes"])
            self.out |= self.taken_down
            self.erased += [body, *(row["sentence"] for row in self.rows if row["source_id"] == post)]
            self.erased += [text for (text,) in replies if text]

    @rule(seed=ANY, with_gold=st.booleans())
    def import_a_scene(self, seed, with_gold):
        row = synthetic_rows(100 + len(self.imported), random.Random(f"{seed}/{len(self.imported)}"))[0]
        labels = self.imported[row["id"]] = [row[f"generation_emotion_{side}"] for side in "ab"] if with_gold else None
        gold = {"human_gold_a": labels[0], "human_gold_b": labels[1], "split": "test"} if labels else {}
        self.space.run("import", write_jsonl(self.space.folder / "more.jsonl", [row | gold]))

    @rule(number=ANY, keep_gold=st.booleans())
    def edit(self, number, keep_gold):
        if not self.rows:
            return
        row, flags = self.pick(number), ["--keep-gold"] * keep_gold
        sentence = row["sentence"][:-1] + " again."
        self.space.run("edit", row["id"], "--sentence", sentence, "--force", "--reason", "clearer", *flags)
        if not keep_gold:
            self.relabelled.add(row["scene_id"])
            for said in (self.answers, self.rulings):
                said.pop(row["id"], None)
            for ids in self.skips.values():
                ids -= {row["scene_id"]} if row["id"] in self.reviewed else set()
            self.imported |= {row["id"]: None} if row["id"] in self.imported else {}

    @rule()
    def restore(self):
        if not self.dropped - self.taken_down:
            return
        id = min(self.dropped - self.taken_down)
        self.space.run("restore", id)
        for ids in (self.out, self.dropped, *self.skips.values()):
            ids.discard(id)

    @rule()
    def retract(self):
        if not self.released:
            return
        folder, _ = self.released.popitem()
        self.space.run("retract", folder.name, "--reason", "a takedown", "--yes")
        assert not folder.exists()

    @rule(flags=st.sampled_from(RELEASE_FLAGS))
    def release(self, flags):
        result = self.space.run("release", *flags, "--direct", "--json", expect=None)
        if result.code:
            assert result.code == 2
            return
        made, status = result.json, self.space.status()
        folder = Path(made["folder"])
        rows = json.loads((folder / "chiaro_format.json").read_text())
        assert len(rows) == made["scenes"] == sum(made["splits"].values())
        assert f"{len(rows)} one-sentence scenes" in (folder / "README.md").read_text()
        everything = status["scenes"] + status["spares"] + sum(status["set_aside"].values())
        assert made["scenes"] + sum(made["left_out"].values()) == everything
        assert all(self.splits.setdefault(row["scene_id"], row["split"]) == row["split"] for row in rows)
        assert self.set_aside.isdisjoint(row["scene_id"] for row in rows)
        self.released.setdefault(folder, written(folder))
        self.check_secrecy(flags, folder, rows)
        self.check_options(rows, made["labels"])

    def check_secrecy(self, flags, folder, rows):
        """A hidden test label is in no public file, and is shown only when someone says so."""
        if "--hide-test-labels" in flags or "--show-test-labels" in flags:
            self.hiding = "--hide-test-labels" in flags
        test_rows = [row for row in rows if row["split"] == "test"]
        assert all(bool(row["label_a"]) != self.hiding for row in test_rows)
        if self.hiding:
            assert not any(row[field] for row in test_rows for field in TELLING_FIELDS)
            questions = read_jsonl(folder / "harness/questions.jsonl")
            assert not any(question["labels"] for question in questions if question["split"] == "test")
        ((secret,),) = self.query("SELECT value FROM meta WHERE key = 'secret'")
        assert json.loads(secret).encode() not in written(folder)

    def check_options(self, rows, labels):
        """A released scene keeps its options and their letters until it is labelled again."""
        for row in rows:
            now = (row["options_a"], row["options_b"])
            before, labels_before = self.options.get(row["scene_id"], (now, labels))
            assert now == before or row["scene_id"] in self.relabelled or labels != labels_before
            self.options[row["scene_id"]] = (now, labels)

    @rule()
    def add_an_emotion(self):
        taxonomy = yaml.safe_load(TAXONOMY_FILE.read_text())
        taxonomy["emotions"]["awe"] = {"valence": "positive", "trigger": "something vast is before the person"}
        (self.space.project / "taxonomy.yaml").write_text(yaml.safe_dump(taxonomy))
        self.change(files={"taxonomy": "taxonomy.yaml"})

    @rule(how=st.sampled_from(["copy", "move", "restore"]))
    def go_on_elsewhere(self, how):
        old = self.space.project
        new = Path(tempfile.mkdtemp(dir=self.space.folder)) / "project"
        self.space.run("backup", "--whole", "--out", new.with_suffix(".zip"))
        gc.collect()  # This closes the earlier commands' connections, which would tidy the store's files later.
        if how == "restore":
            shutil.unpack_archive(new.with_suffix(".zip"), new)
        else:
            # Another process copies, because closing the store's file here would drop this process's locks on it.
            subprocess.run(["cp", "-r", old, new] if how == "copy" else ["mv", old, new], check=True)
        if how != "move":
            self.left_behind[old] = written(old)
        self.released = {new / folder.relative_to(old): content for folder, content in self.released.items()}
        self.space.project = new

    @rule()
    def export(self):
        self.old_exports.append(self.space.folder / f"export-{len(self.old_exports)}.csv")
        self.space.run("export", "--out", self.old_exports[-1])

    @rule(number=ANY)
    def replay_an_old_file(self, number):
        """An older sheet or export never undoes a newer decision."""
        before = self.space.rows()
        if self.old_exports:
            self.space.run("edit", "--from", self.old_exports[number % len(self.old_exports)], expect=None)
        if self.old_sheets:
            self.space.run("review", "import", self.old_sheets[number % len(self.old_sheets)], expect=None)
        assert self.space.rows() == before

    @invariant()
    def nothing_outside_the_project_changes(self):
        assert all(written(folder) == content for folder, content in self.left_behind.items())

    @rule(number=ANY)
    def only_look(self, number):
        if not self.rows:
            return
        before, status = self.query("SELECT * FROM standing"), self.space.status()
        audit = self.space.run("audit", "--json").json
        assert (audit["scenes"], audit["rows"]) == (status["scenes"] + status["spares"], len(self.rows))
        self.space.run("review", "status")
        self.space.run("find", "--noted")
        self.space.run("release", "--dry-run", expect=None)
        self.space.run("show", self.pick(number)["id"])
        self.space.run("preview", "--scenes", 1)
        self.space.run("pilot", "--scenes", 2)
        self.space.run("build", "--scenes", 20, "--estimate")
        self.space.run("validate", "--nrc-gate", expect=None)
        assert self.query("SELECT * FROM standing") == before

    @invariant()
    def gold_rests_on_two_people_or_a_ruling_and_no_label_is_lost(self):
        self.rows = self.space.rows()
        for row in self.rows:
            given = [labels for name, labels in self.answers[row["id"]].items() if name not in self.voided]
            agreed = given[0] if len(given) > 1 and all(labels == given[0] for labels in given) else None
            gold = [row.get(f"human_gold_{side}") for side in "ab"]
            assert (self.rulings.get(row["id"]) or agreed or self.imported.get(row["id"]) or [None, None]) == gold
            shown = [[a, row[f"{key[:-1]}B"]] for key, a in row.items() if key.endswith("_A") and a]
            assert sorted(shown) == sorted(filter(None, given))

    @invariant()
    def what_a_person_set_aside_stays_out(self):
        assert self.set_aside.isdisjoint(row["scene_id"] for row in self.space.rows())

    @invariant()
    def no_reply_is_lost_or_bought_twice(self):
        assert set(self.endpoint.answered.values()) == {1}
        logged = sum(run["calls"] for run in self.space.run("log", "--json").lines)
        assert self.space.status()["calls"] == self.endpoint.answered.total() == logged

    @invariant()
    def nothing_of_a_post_that_was_taken_down_is_in_the_store(self):
        # Another process reads the files, because closing one here would drop this process's SQLite locks on it.
        stored = subprocess.check_output(["cat", *self.space.project.glob("store.sqlite*")]) if self.erased else b""
        assert not [text for text in self.erased if text.encode() in stored]

    @invariant()
    def a_release_never_changes(self):
        assert all(written(folder) == content for folder, content in self.released.items())

    @invariant()
    def status_and_export_agree(self):
        status, rows = self.space.status(), self.space.rows()
        assert status["scenes"] + status["spares"] == len({row["scene_id"] for row in rows})
        assert status["with_gold"] == len({row["scene_id"] for row in rows if row.get("human_gold_a")})

    @invariant()
    def standing_follows_from_the_facts(self):
        with closing(open_store(self.space.project / "store.sqlite")) as store:
            kept = [self.query(f"SELECT * FROM {table}") for table in ("standing", "version_standing")]
            store.execute("BEGIN")
            standing.refresh_all(store)
            assert kept == [
                [*map(tuple, store.execute(f"SELECT * FROM {t}"))] for t in ("standing", "version_standing")
            ]
            store.rollback()


TestMaintainer = Maintainer.TestCase
TestMaintainer.settings = settings(
    max_examples=int(os.environ.get("SEQUENCES", 5)), stateful_step_count=25, phases=[Phase.generate]
)
