"""Consent, seats, withdrawal and pay, and the gold that a crowd of every kind of worker leaves."""

import random
import sqlite3
import urllib.error
from collections import Counter
from contextlib import closing

import pytest

from chiaroscuro.pipeline.project import Project

from crowds import study, work, wrong_labels
from serving import call, join, serving
from support import published_scenes, read_csv, write_jsonl, written

pytestmark = pytest.mark.slow


def query(space, text):
    with closing(sqlite3.connect(space.project / "store.sqlite")) as store, store:
        return store.execute(text).fetchall()


def let_an_hour_pass(space):
    query(space, "UPDATE workers SET seen = seen - 3600")


def answer(link, items, labels_for):
    for item in items:
        labels = labels_for(call(link, f"items/{item['id']}"))
        call(link, f"items/{item['id']}", {"labels": labels, "note": "" if labels else "unclear"})


def begin(links, id):
    link = join(links, id)
    call(link, "consent", {})
    return link, call(link, "queue")["items"]


def test_a_hundred_workers_of_every_kind(space):
    seats = 35
    truth = study(space, 60, workers=seats, items=6, checks=3, practice=1)
    known = set(list(truth)[:10])
    rng = random.Random(0)
    kinds = rng.choices(["good", "declines", "leaves", "guesses", "skips", "withdraws"], [10, 3, 3, 3, 3, 3], k=100)
    ids = {f"{kind}-{number:03}": kind for number, kind in enumerate(kinds)}
    refused = []

    def right(shown):
        return truth[shown["sentence"]]

    def take_part(links, id, kind):
        if kind == "declines":
            assert call(join(links, id), "queue")["worker"]["consent"]
            return
        link, items = begin(links, id)
        if kind == "guesses":
            # They leave without another request, so that nothing but their own answers can hold them back.
            answer(link, items, lambda shown: wrong_labels(shown, truth))
        elif kind == "skips":
            answer(link, items, lambda shown: right(shown) if shown["sentence"] in known else None)
            call(link, "queue")
        elif kind == "withdraws":
            answer(link, items, right)
            call(link, "withdraw", {})
        else:
            answer(link, items[:4] if kind == "leaves" else items, right)
            call(link, "queue")

    with serving(space) as links:
        for id, kind in ids.items():
            try:
                take_part(links, id, kind)
            except urllib.error.HTTPError as error:
                assert error.code == 403
                refused.append(id)
                finished = query(space, "SELECT count(*) FROM workers WHERE finished")[0][0]
                assert finished == seats or "waiting" not in space.status()["review"]
            let_an_hour_pass(space)

    name_of = dict(query(space, "SELECT external_id, name FROM workers"))
    numbers = dict(query(space, "SELECT name, number FROM annotators"))
    unfit = {numbers.get(name) for id, name in name_of.items() if ids[id] in ("guesses", "withdraws")}
    rows = [row for row in space.rows() if row["sentence"] not in known]
    assert len(rows) == 60
    with_gold = [row for row in rows if row["human_gold_a"]]
    assert len(with_gold) > 50
    for row in with_gold:
        voters = {number for number in numbers.values() if row.get(f"annotator_{number}_A")}
        assert len(voters) >= 2 and voters.isdisjoint(unfit)
        assert [row["human_gold_a"], row["human_gold_b"]] == truth[row["sentence"]]
    assert Counter(ids[id] for id in name_of).keys() == set(kinds) - {"declines"}
    assert b"declines-" not in written(space.project)
    assert refused
    assert not [id for id in refused if id.encode() in written(space.project)]


def test_a_worker_who_has_failed_is_held_back_at_once_and_by_todays_pass_share(space):
    truth = study(space, 4, workers=3, items=4, checks=2, practice=0)
    known = set(list(truth)[:10])
    with serving(space) as links:
        work(join(links, "careful"), lambda shown: truth[shown["sentence"]])
        link, items = begin(links, "careless")
        answer(link, items, lambda shown: truth[shown["sentence"]] if shown["sentence"] not in known else None)
    assert space.status()["with_gold"] == 10
    crowd = {"workers": 3, "consent": "consent.txt", "completion_code": "C", "pass_share": 0}
    space.configure(review={"crowd": crowd})
    assert space.status()["with_gold"] == 14

    # A void outlasts the pass mark.
    space.configure(review={"crowd": crowd | {"pass_share": 0.7}})
    assert space.run("review", "void", "careless", "--reason", "a bot", "--json").json["changed"]
    space.configure(review={"crowd": crowd})
    assert space.status()["with_gold"] == 10


def test_someone_who_left_without_an_answer_cannot_come_back_to_a_full_study(space):
    truth = study(space, 8, workers=1, items=4, checks=1, practice=0)
    with serving(space) as links:
        link, _ = begin(links, "idle")
        let_an_hour_pass(space)
        assert work(join(links, "busy"), lambda shown: truth[shown["sentence"]]) == "C0DE"
        with pytest.raises(urllib.error.HTTPError) as refusal:
            call(link, "queue")
        assert b"filled up while you were away" in refusal.value.read()


def test_a_workers_skip_hands_the_item_on_until_three_have_skipped(space):
    truth = study(space, 2, workers=9, checks=0, practice=0)
    unclear = list(truth)[-1]
    with serving(space) as links:
        answer(*begin(links, "w0"), lambda shown: None)
        for id in ("w1", "w2"):
            answer(*begin(links, id), lambda shown: None if shown["sentence"] == unclear else truth[shown["sentence"]])
    assert space.status()["review"] == {"agreed": 1, "disputed": 1}


def test_the_table_to_pay_from_and_erasing_a_worker(space):
    truth = study(space, 6, workers=2, items=3, checks=1, practice=0)
    careless, leaver = "5f3a" * 6, "0b7c" * 6
    with serving(space) as links:
        work(join(links, careless), lambda shown: wrong_labels(shown, truth))
        link, items = begin(links, leaver)
        answer(link, items, lambda shown: truth[shown["sentence"]])
        assert "The study is full" in space.run("review", "status").out
        call(link, "withdraw", {})
    assert "finished, held back" in space.run("review", "status").out
    assert "no ground for refusing pay" in space.run("review", "workers", "--out", "pay.csv").out
    lines = [(line["worker_id"], line["progress"], line["answers"]) for line in read_csv("pay.csv")]
    assert lines == [(careless, "finished", "4"), (leaver, "withdrew", "4")]
    assert "withdrew" in space.run("review", "void", leaver, "--undo", expect=2).err

    erased = space.run("review", "void", leaver, "--erase", "--json").json
    assert (erased["answers"], erased["files"]) == (3, [str(space.folder / "pay.csv")])
    assert leaver.encode() not in written(space.project)
    assert query(space, "SELECT count(DISTINCT person) FROM answers") == [(1,)]
    assert len(space.run("review", "workers", "--json").json["workers"]) == 1


def test_erasing_reaches_the_copy_that_an_upgrade_made(space, format_2):
    id = next(iter(format_2["workers"]))
    space.run("review", "void", id, "--erase")
    assert not [path for path in space.project.glob("store.sqlite*") if id.encode() in path.read_bytes()]


@pytest.mark.parametrize("code", ["01234567", "1e5", "0x1F", "no", "12:30"])
def test_a_completion_code_stays_as_typed(space, code):
    study(space, 2, workers=1, checks=0, practice=0)
    settings = f"review:\n  crowd:\n    workers: 1\n    consent: consent.txt\n    completion_code: {code}\n"
    (space.project / "chiaroscuro.yaml").write_text(settings)
    assert Project.open(space.project).config.review.crowd.completion_code == code


def test_gold_that_is_all_in_the_test_split_is_named_as_the_cause(space):
    space.configure(review={"crowd": {"workers": 1, "consent": "consent.txt", "completion_code": "C"}})
    (space.project / "consent.txt").write_text("I agree.")
    space.run("import", write_jsonl(space.folder / "old.jsonl", published_scenes(10)))
    assert "cannot use the 10 in the test split" in space.run("review", "serve", "--port", 0, expect=2).err
