"""A crowd, from the study link to the completion code."""

import http.client
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import urllib.error
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from crowds import study, work, wrong_labels
from serving import BROWSER, call, join, needs_browser, serving
from support import read_csv, wait_until, written

NGINX = shutil.which("nginx")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def proxy(folder, port, target):
    paths = " ".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths} "
        f"server {{ listen 127.0.0.1:{port}; location /labs/study/ {{ proxy_pass {target}; }} }} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            wait_until((folder / "pid").exists)
            yield
        finally:
            nginx.kill()


@pytest.mark.slow
@needs_browser
@pytest.mark.skipif(not NGINX and not os.environ.get("CI"), reason="needs nginx on PATH")
@pytest.mark.parametrize("stripped", ["/", ""])
def test_a_worker_goes_from_the_link_to_the_code_behind_a_proxy(space, stripped):
    truth, (outer, inner) = study(space, 6, workers=2, items=3, checks=2, practice=1), (free_port(), free_port())
    public = f"http://127.0.0.1:{outer}/labs/study/"
    with (
        serving(space, "--port", inner, "--public-url", public) as links,
        proxy(space.folder, outer, f"http://127.0.0.1:{inner}{stripped}"),
        sync_playwright() as playwright,
    ):
        page, fetched = playwright.chromium.launch(executable_path=BROWSER).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(links["study link"] + "5f3a&SESSION_ID=1")
        expect(page.locator("#panel")).to_contain_text("You may <b>stop</b>")
        page.click('text="I agree"')
        page.click("text=Go on")
        for number in range(1, 7):
            if number == 4:
                page.reload()
            expect(page.locator("#count")).to_contain_text(f"Item {number} ")
            assert ("Practice" in page.locator("#task").text_content()) == (number == 1)
            for side, label in enumerate(truth[page.locator("#sentence").text_content()]):
                page.check(f"[name=person-{side}][value={label}]")
            page.click("#save")
            if number == 1:
                expect(page.locator("#panel")).to_contain_text("Right. Annotators agreed")
                page.click("text=Go on")
        expect(page.locator(".code")).to_have_text("C0DE")
        assert all(url.startswith(public) for url in fetched)
    (worker,) = space.run("review", "status", "--json").json["annotators"].values()
    assert (worker["worker_id"], worker["answered"], worker["checks"], worker["finished"]) == ("5f3a", 3, 1, True)


@pytest.mark.slow
def test_failed_checks_hold_answers_back_and_no_worker_id_is_released(space):
    truth = study(space, 15, workers=3, items=15)

    def wrong(shown):
        return wrong_labels(shown, truth)

    with serving(space) as links:
        careless = join(links, "secret-careless")
        assert call(careless, "queue")["items"] == []
        assert work(careless, wrong) == "C0DE"
        assert call(join(links, " SECRET-careless"), "queue")["worker"]["code"] == "C0DE"
        for id in ("secret-1", "secret-2"):
            work(join(links, id), lambda shown: truth[shown["sentence"]])
        study_token = dict(parse_qsl(urlsplit(links["study link"]).query))["study"]
        for refused, status in (
            (lambda: join(links, "fourth"), 403),
            (lambda: join(links, "{{%PROLIFIC_PID%}}"), 403),
            (lambda: join({"study link": links["study link"].replace("study=", "study=x")}, "secret-1"), 401),
            (lambda: call(careless, "status"), 403),
            (lambda: call(careless.split("#")[0] + f"#{study_token}", "queue"), 401),
        ):
            with pytest.raises(urllib.error.HTTPError, match=str(status)):
                refused()
    assert space.status()["with_gold"] == 25
    assert "held back" in space.run("review", "status").out
    assert space.run("review", "void", "secret-careless", "--undo", "--json").json["items"] == {"disputed": 15}
    space.configure(review={"rule": "majority"})
    folder = space.folder / space.run("release", "--direct", "--json").json["folder"]
    assert b"secret" not in written(folder).lower()
    assert Counter(line["annotator"] for line in read_csv(folder / "answers.csv")) == {"1": 15, "2": 15, "3": 15}
    assert "more than half" in (folder / "README.md").read_text()


@pytest.mark.slow
def test_fifty_workers_some_leaving_and_a_kill_give_each_item_its_number_of_people(space):
    truth, acknowledged = study(space, 200, workers=90, items=8, checks=2, practice=1, idle_minutes=0.1), set()

    def worker(number):
        link, done = None, 0

        def step():
            nonlocal link, done
            try:
                link = link or join(links, f"w{number}")
                call(link, "consent", {})
                waiting = [item["id"] for item in call(link, "queue")["items"] if not item["done"]]
                for id in waiting:
                    call(link, f"items/{id}", {"labels": truth[call(link, f"items/{id}")["sentence"]]})
                    acknowledged.add((id, f"w{number}"))
                    if (done := done + 1) >= 5 and number < 50 and number % 4 == 0:
                        return True
                return not waiting
            except urllib.error.HTTPError as error:
                assert error.code in (403, 404)
                return error.code == 403
            except (OSError, http.client.HTTPException):
                return False

        wait_until(step, pause=0.1)

    with ThreadPoolExecutor(50) as pool:
        with serving(space) as links:
            running = [pool.submit(worker, number) for number in range(50)]
            wait_until(lambda: len(acknowledged) > 100)
        with serving(space, "--port", urlsplit(links["study link"]).port):
            for future in running:
                future.result()
            latecomers = iter(range(50, 10_000))
            wait_until(lambda: worker(next(latecomers)) or space.status()["review"] == {"agreed": 200}, pause=0.2)
    store = sqlite3.connect(space.project / "store.sqlite")
    stored = set(store.execute("SELECT item_id, external_id FROM answers JOIN workers ON name = person"))
    checks = set(store.execute("SELECT id, external_id FROM checks JOIN workers ON name = worker WHERE right_labels"))
    assert acknowledged <= stored | checks
    assert Counter(Counter(id for id, _ in stored).values()) == {2: 200}
    assert json.loads(space.run("review", "agreement", "--json").out)["kappa_positive"] == 1


def test_a_crowd_without_clear_gold_is_refused_with_the_remedy(space):
    study(space, 5, workers=2, checks=9)
    assert "Have your team label some first" in space.run("review", "serve", "--port", 0, expect=2).err
