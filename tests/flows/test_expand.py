"""`expand` and `schedule` grow a project step by step."""

import json
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from balance import assert_balanced
from habits import error
from hub import environment_for
from support import annotate, another, asked_labels, filled_in, read_csv, start, wait_until, write_csv

pytestmark = pytest.mark.slow


def configure(space, **expand):
    (space.folder / "inbox").mkdir(exist_ok=True)
    space.configure(model="simulated", base_url=space.endpoint.url, sources=["../inbox"], expand=expand)


def deliver(space, count, first):
    space.posts(count, first).rename(space.folder / f"inbox/{first}.jsonl")


def test_an_expansion_grows_by_a_step_exports_review_items_and_releases_when_due(space):
    configure(space, step=10, target=25, release_every=15)
    deliver(space, 12, 0)
    first = space.run("expand", "--direct", "--json").json
    assert (first["build"]["scenes"], first["released"]) == (10, None)
    assert len(read_csv(first["review_files"][0])) == 10
    assert "Out of posts" in space.run("expand", "--direct", expect=3).err
    deliver(space, 30, 100)
    assert "cap of 3 calls" in space.run("expand", "--direct", "--max-calls", 3, expect=3).err
    assert space.run("expand", "--direct", "--json").json["build"]["scenes"] == 22
    annotate(space)
    last = space.run("expand", "--direct", "--json").json
    assert (last["build"]["scenes"], last["released"]["scenes"]) == (25, 22)
    assert space.run("expand", "--direct", "--json").json["released"] is None
    assert_balanced(space.rows(), 25)


def test_a_schedule_on_a_real_prefect_server_grows_the_project_twice(space):
    configure(space, step=7, target=14)
    deliver(space, 20, 0)
    assert "Not a schedule" in space.run("schedule", "--cron", "every day", expect=2).err
    with start("schedule", "-p", space.project, "--cron", "* * * * * */10") as scheduler:
        try:
            for size in (7, 14):
                wait_until(
                    lambda size=size: scheduler.poll() is not None or space.status()["scenes"] >= size, 240, pause=0.5
                )
                assert_balanced(space.rows(), size)
        finally:
            children = psutil.Process(scheduler.pid).children(recursive=True)
            scheduler.send_signal(signal.SIGINT)
            err = scheduler.communicate(timeout=90)[1]
    assert "Traceback" not in err
    assert not psutil.wait_procs(children, 30)[1]
    assert [run["did"]["scenes added"] for run in space.run("log", "--json").lines if run["calls"]] == [7, 7]


def test_a_step_and_a_target_hold_after_a_larger_build_was_stopped(space):
    configure(space)
    deliver(space, 80, 0)
    built = space.run(
        "build", "--scenes", 50, "--max-calls", 10, "--concurrency", 1, "--direct", "--json", expect=3
    ).json
    steps = [space.run("expand", "--step", 5, "--target", 10, "--direct", "--json").json["build"] for _ in range(4)]
    assert built["scenes"] > 0 and max(step["new_scenes"] for step in steps) <= 5
    assert (steps[-1]["scenes"], steps[-1]["target"], steps[-1]["calls"]) == (10, 10, 0)
    (space.folder / "inbox/0.jsonl").unlink()
    assert space.run("expand", "--target", 12, "--direct", "--json").json["build"]["scenes"] == 12
    assert space.run("expand", "--target", 4, "--direct", "--json").json["build"]["scenes"] == 12


def test_hooks_hear_of_stops_releases_and_waiting_items_and_no_release_is_empty(space):
    heard = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(500)

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hooks = {"command": "tee -a 'my events'", "webhook": f"http://127.0.0.1:{server.server_port}/secret"}
        configure(space, step=10, target=20, release_every=5, notify=hooks)
        deliver(space, 30, 0)
        assert "webhook failed (HTTPError 500)" in space.run("expand", "--direct").err
        annotate(space)
        space.run("release", "--direct")
        space.run("expand", "--direct", "--max-calls", 2, expect=3)
        assert space.run("expand", "--direct", "--json").json["released"] is None
        annotate(space)
        space.run("expand", "--direct")
        server.shutdown()
    assert [notice["event"] for notice in heard] == ["waiting", "stopped", "waiting", "released"]
    assert (heard[0]["waiting"], heard[3]["version"]) == (10, "1.1.0") and "cap of 2 calls" in heard[1]["text"]
    assert (space.project / "my events").read_text() == "".join(map(json.dumps, heard))
    assert "secret" not in space.run("log", "--json").out
    assert "Releases: 1.0.0, 1.1.0." in (text := space.run("status").out) and "released 1.1.0" in text


def test_an_unattended_run_outlasts_an_outage_that_stops_a_build(space, monkeypatch):
    configure(space, step=2, target=2)
    deliver(space, 9, 0)
    # Each request that fails moves the endpoint's clock on by a minute.
    clock = SimpleNamespace(monotonic=lambda: 1 + 60 * len(space.endpoint.requests))
    monkeypatch.setattr("chiaroscuro.pipeline.calls.endpoint.time", clock)
    space.endpoint.script = lambda _: error(503, "Down") if len(space.endpoint.requests) < 6 else None
    assert "No answer" in space.run("build", "--scenes", 2, "--concurrency", 1, "--direct", expect=3).err
    assert space.run("expand", "--concurrency", 1, "--direct", "--json").json["build"]["scenes"] == 2


def fill_in_the_sheets(space):
    """Ana and Ben fill in whatever is in the folder. Ben differs on the first row, and the adjudicator settles it."""
    asked = asked_labels(space)
    for file in sorted((space.project / "review").glob("*.csv")):
        lines = read_csv(file)
        columns = ("gold_a", "gold_b") if file.stem.startswith("adjudication") else ("emotion_a", "emotion_b")
        if all(line[column] for line in lines for column in columns):
            continue
        for line in lines:
            line.update(zip(columns, asked[line["sentence"]], strict=True))
        if file.stem == "ben":
            lines[0]["emotion_a"] = another(lines[0])
        write_csv(file, lines)


def test_a_schedule_and_sheets_alone_lead_to_a_published_release(space, hub):
    (space.folder / "inbox").mkdir()
    space.configure(
        model="simulated",
        base_url=space.endpoint.url,
        sources=["../inbox"],
        review={"annotators": ["ana", "ben"]},
        release={"repo": "me/scenes"},
        expand={"step": 5, "target": 10, "release_every": 10, "publish": True},
    )
    deliver(space, 20, 0)
    with start("schedule", "-p", space.project, "--every", 5, env=environment_for(hub)) as scheduler:
        try:
            wait_until(lambda: scheduler.poll() is not None or hub.tags or fill_in_the_sheets(space), 280, pause=2)
        finally:
            scheduler.send_signal(signal.SIGINT)
            err = scheduler.communicate(timeout=90)[1]
    assert len(json.loads(hub.files("1.0.0")["chiaro_format.json"])) == 10, err
    assert space.status()["review"] == {"agreed": 9, "ruled": 1}
    assert "answers taken from adjudication.csv: 1" in space.run("log").out


def test_an_expansion_logs_what_it_took_refused_and_skipped(space):
    configure(space, step=4, target=8)
    deliver(space, 20, 0)
    first, second = map(Path, space.run("expand", "--direct", "--json").json["review_files"])
    lines = filled_in(first, asked_labels(space))
    lines[0]["emotion_a"] = "glee"
    write_csv(space.folder / "inbox" / first.name, lines)
    (space.project / "review/damaged.xlsx").write_bytes(b"PK\x03\x04 no workbook")
    (space.folder / "inbox/posts.json").write_text("{")
    sheets = space.run("expand", "--direct", "--json").json["sheets"]
    assert (list(sheets["taken"].values()), sorted(sheets["blank"])) == ([3], [str(first), str(second)])
    did = space.run("log", "--json").lines[-1]["did"]
    assert set(did.items()) >= {
        ("answers taken from annotator_1.csv", 3),
        ("rows refused in annotator_1.csv", 1),
        ("refused damaged.xlsx", 1),
        ("sheets still blank", 2),
        ("left out as unreadable file", 1),
        ("left out as review sheet", 4),
    }
    assert space.run("expand", "--direct", "--json").json["sheets"]["taken"] == {}
