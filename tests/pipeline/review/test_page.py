"""The annotation page, in a real browser and under load."""

import http.client
import json
import sqlite3
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from balance import NEGATIVE, POSITIVE
from serving import BROWSER, call, needs_browser, serving
from simulated_replies import answer
from support import start, wait_until

pytestmark = pytest.mark.slow

MARKUP = " <img src=x onerror=document.title='run'>"


@needs_browser
def test_two_annotators_and_an_adjudicator_work_by_keyboard(space):
    def with_markup(request):
        reply = json.loads(answer(request, 0))
        return (
            json.dumps(reply | {"sentence": f"{reply['sentence'][:-1]}{MARKUP} now."}) if "sentence" in reply else None
        )

    space.endpoint.script = with_markup
    space.build(5)
    scene_of = {row["sentence"]: row["scene_id"] for row in space.rows()}
    scenes = sorted(set(scene_of.values()))
    keys = {
        "ana": dict.fromkeys(scenes, "12"),
        "ben": dict(zip(scenes, ["12", "12", "32", "15", "s"], strict=True)),
        "adjudicator": {scenes[2]: "4", scenes[3]: "d"},
    }
    with serving(space, "--annotators", "ana,ben") as links, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        for person, presses in keys.items():
            page.goto("about:blank")
            page.goto(links[person])
            for done in range(len(presses)):
                expect(page.locator("#count")).to_have_text(f"Item {done + 1} · {done} of {len(presses)} done")
                sentence = page.locator("#sentence").text_content()
                assert MARKUP in sentence
                assert (page.locator("#sentence mark").count(), page.locator("img").count()) == (2, 0)
                typed = presses[scene_of[sentence]]
                page.keyboard.type(typed + ("makes no sense" if typed in "sd" else ""))
                page.keyboard.press("Enter")
            expect(page.locator("#finished")).to_be_visible()
            page.keyboard.press("ArrowLeft")
            expect(page.locator("#count")).to_have_text(f"Item {len(presses)} · {len(presses)} of {len(presses)} done")
            assert page.locator("input:checked").count() == (0 if typed in "sd" else 2)
        assert page.title() != "run"
        assert all(url.startswith(links["ana"].split("#")[0]) for url in fetched)
    gold = {row["scene_id"]: row for row in space.rows() if row["human_gold_a"]}
    assert gold.keys() == set(scenes[:3]) == {row["scene_id"] for row in space.rows()}
    for scene, numbers in zip(scenes, [(0, 1), (0, 1), (3, 1)], strict=False):
        for side, number in zip("ab", numbers, strict=True):
            options = POSITIVE if gold[scene][f"generation_emotion_{side}"] in POSITIVE else NEGATIVE
            assert gold[scene][f"human_gold_{side}"] == options[number]


def test_a_link_cannot_read_anothers_answers_or_adjudicate(space):
    space.build(3)
    with serving(space, "--annotators", "ana,ben,cy") as links:
        queues = {name: {item["id"] for item in call(links[name], "queue")["items"]} for name in ("ana", "ben", "cy")}
        (id,) = queues["ana"] & queues["ben"]
        before = call(links["ben"], f"items/{id}")
        first, last = ([person["options"][i] for person in before["people"]] for i in (0, -1))
        call(links["ana"], f"items/{id}", {"labels": first, "note": "private"})
        assert call(links["ben"], f"items/{id}") == before
        assert before.keys() == {"id", "sentence", "people", "revision", "parts", "answer"}
        call(links["ben"], f"items/{id}", {"labels": last})
        for link, body, status in (
            (links["cy"], None, 404),
            (links["cy"], {"labels": first}, 404),
            (links["ben"], {"labels": first, "person": ""}, 400),
            (links["ben"], {"labels": first[::-1]}, 400),
            (links["ben"].split("#")[0] + "#guess", None, 401),
        ):
            with pytest.raises(urllib.error.HTTPError, match=str(status)):
                call(link, f"items/{id}", body)
        assert space.status()["review"]["disputed"] == 1
        assert "private" in str(call(links["adjudicator"], f"items/{id}")["answers"])
    written = b"".join(path.read_bytes() for path in space.project.glob("store*"))
    assert not any(link.split("#")[1].encode() in written for link in links.values())
    with serving(space, "--revoke-links", "--port", urlsplit(links["ana"]).port), pytest.raises(urllib.error.HTTPError):
        call(links["ana"], "queue")


def test_no_acknowledged_answer_is_lost_when_the_server_is_killed_during_a_build(space):
    space.build(20)
    names, acknowledged = [f"person{n}" for n in range(10)], []

    def work(name):
        def answer_next():
            try:
                waiting = [item["id"] for item in call(links[name], "queue")["items"] if not item["done"]]
                for id in waiting[:1]:
                    labels = [person["options"][0] for person in call(links[name], f"items/{id}")["people"]]
                    call(links[name], f"items/{id}", {"labels": labels})
                    acknowledged.append((id, name))
            except (OSError, http.client.HTTPException):
                pass
            return sum(who == name for _, who in acknowledged) >= 25

        wait_until(answer_next)

    space.endpoint.latency_ms = 100
    with ThreadPoolExecutor(10) as pool, start(*space.build_arguments(80, "--direct", "--concurrency", 3)) as build:
        wait_until(lambda: len(space.endpoint.requests) > 60)
        with serving(space, "--annotators", ",".join(names), "--per-item", 10) as links:
            workers = [pool.submit(work, name) for name in names]
            wait_until(lambda: len(acknowledged) >= 40)
            assert build.poll() is None
        with serving(space, "--port", urlsplit(links[names[0]]).port):
            for worker in workers:
                worker.result()
        assert json.loads(build.communicate()[0])["new_scenes"] == 60
    stored = sqlite3.connect(space.project / "store.sqlite").execute("SELECT item_id, person FROM answers").fetchall()
    assert len(acknowledged) == 250
    assert set(acknowledged) <= set(stored)


@needs_browser
@pytest.mark.parametrize("size", [(375, 667), (1280, 600), (1280, 680)])
def test_the_page_hides_nothing_and_loses_nothing(space, size):
    space.configure(review={"skips": "adjudicate"})
    space.build(4)

    def is_on_top(selector):
        return page.locator(selector).last.evaluate(
            "own => { const box = own.getBoundingClientRect();"
            "return own.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)); }"
        )

    with serving(space, "--annotators", "ana,ben") as links, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(
            viewport={"width": size[0], "height": size[1]}
        )
        page.goto(links["ana"].split("#")[0] + "#wrong")
        expect(page.locator("#finished")).to_contain_text("This link does not work")
        assert page.locator("button:visible").count() == 0

        page.goto("about:blank")
        page.goto(links["ana"])
        expect(page.locator("#count")).to_contain_text("Item 1")
        page.keyboard.type("1\n")
        expect(page.locator("#message")).to_contain_text("Choose an emotion for")
        assert is_on_top("fieldset label")
        page.keyboard.type("s\n")
        expect(page.locator("#message")).to_have_text("Say why.")
        assert is_on_top("#note")
        page.keyboard.press("Escape")
        page.keyboard.type("23\n")
        expect(page.locator("#count")).to_contain_text("Item 2")
        first, second, third, _ = (item["id"] for item in call(links["ana"], "queue")["items"])
        shown = call(links["ana"], f"items/{first}")
        assert shown["answer"]["labels"] == [shown["people"][0]["options"][0], shown["people"][1]["options"][2]]

        page.keyboard.press("ArrowLeft")
        expect(page.locator("#task")).to_contain_text("You have answered this one")
        page.keyboard.type("5")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#message")).to_contain_text("not saved")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#count")).to_contain_text("Item 2")

        space.run("drop", second)
        page.keyboard.type("11\n")
        expect(page.locator("#message")).to_contain_text("was withdrawn")
        expect(page.locator("#sentence")).to_have_text(call(links["ana"], f"items/{third}")["sentence"])

        call(links["ben"], f"items/{first}", {"labels": None, "note": "<b>unclear</b>"})
        page.goto("about:blank")
        page.goto(links["adjudicator"])
        expect(page.locator("#notes")).to_contain_text("<b>unclear</b>")
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("Choose an emotion for")
        assert space.status()["with_gold"] == 0
        page.click("#more")
        expect(page.locator("#panel tr")).to_have_count(3)
        expect(page.locator("#panel")).to_contain_text("<b>unclear</b>")


def test_a_running_server_follows_a_change_of_team(space):
    space.build(6)

    def left(link):
        return sum(not item["done"] for item in call(link, "queue")["items"])

    with serving(space, "--annotators", "ana,ben") as links:
        new = space.run("review", "links", "--annotators", "ana,cy", "--json").json["links"]
        time.sleep(2.1)  # The server looks for new scenes this often.
        assert (left(links["ana"]), left(new["cy"])) == (6, 6)
        with pytest.raises(urllib.error.HTTPError, match="401"):
            left(links["ben"])
        space.configure(review={"annotators": ["ana", "cy", "dora"]})
        assert (left(links["ana"]), left(new["cy"])) == (4, 4)
        space.run("review", "void", "cy", "--reason", "careless")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            left(new["cy"])
        assert left(links["ana"]) == 6
