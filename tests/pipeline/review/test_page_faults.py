"""What goes wrong around the page, in a real browser: edits, clicks, proxies, second tabs and small screens."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from crowds import study
from serving import BROWSER, call, needs_browser, serving
from simulated_replies import synthetic_rows
from support import write_jsonl, written

pytestmark = [pytest.mark.slow, needs_browser]
PROLIFIC = "https://app.prolific.com/submissions/complete"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


def opened(browser, link, **device):
    page = browser.new_page(**device)
    page.goto(link)
    return page


def at_item(page, number):
    expect(page.locator("#count")).to_contain_text(f"Item {number} ")


def look_at(page, name):
    """Keep a picture for a person to look at, if SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def item_ids(link):
    return [item["id"] for item in call(link, "queue")["items"]]


def test_keys_and_clicks_lose_no_answer(space, browser):
    space.build(6)
    with serving(space, "--annotators", "ana,ben") as links:
        ids = item_ids(links["ana"])
        page = opened(browser, links["ana"], viewport={"width": 1280, "height": 600})
        at_item(page, 1)
        expect(page.locator("#keys")).to_be_visible()
        look_at(page, "laptop")

        # After Cancel, Enter saves. After "Say why", typing is the reason.
        page.click("#skip")
        page.click("#skip")
        page.keyboard.type("12\n")
        at_item(page, 2)
        page.click("#skip")
        page.click("#sentence")
        page.click("#save")
        expect(page.locator("#message")).to_have_text("Say why.")
        page.keyboard.type("as 1 said\n")
        at_item(page, 3)
        assert call(links["ana"], f"items/{ids[1]}")["answer"]["note"] == "as 1 said"

        # After a click on Back that only warns, Enter saves.
        page.keyboard.type("34")
        page.click("#back")
        expect(page.locator("#message")).to_contain_text("not saved")
        space.run("drop", ids[3])
        page.keyboard.press("Enter")
        expect(page.locator("#count")).to_have_text("Item 4 · 3 of 5 done")
        expect(page.locator("#message")).to_be_hidden()

        # Back leads to the item just saved, although the save went past two others.
        for number in (3, 2, 1):
            page.click("#back")
            at_item(page, number)
        page.keyboard.type("5\n")
        at_item(page, 4)
        page.click("#back")
        at_item(page, 1)


def test_an_answer_is_for_the_people_who_were_shown(space, browser):
    space.run("import", write_jsonl(space.folder / "rows.jsonl", synthetic_rows(0, random.Random(0))))
    with serving(space, "--annotators", "ana,ben") as links:
        page = opened(browser, links["ana"])
        at_item(page, 1)
        first = item_ids(links["ana"])[0]
        space.run("edit", first, "--role-a", "the stranger", "--force", "--reason", "the wrong person")
        page.keyboard.type("11\n")
        expect(page.locator("#message")).to_contain_text("corrected while you were reading")
        expect(page.locator("legend").first).to_contain_text("the stranger")
        assert call(links["ana"], f"items/{first}")["answer"] is None


def test_a_proxys_error_and_a_hung_request_say_that_the_answer_is_not_saved(space, browser):
    space.build(2)
    with serving(space, "--annotators", "ana,ben") as links:
        page = opened(browser, links["ana"])
        at_item(page, 1)
        bad_gateway = {"status": 502, "content_type": "text/html", "body": "<h1>Bad Gateway</h1>"}
        page.route("**/api/items/*", lambda route: route.fulfill(**bad_gateway), times=1)
        page.keyboard.type("11\n")
        expect(page.locator("#message")).to_contain_text("The server does not answer. This answer is not saved yet.")
        held = []
        page.route("**/api/items/*", lambda route: held.append(route), times=1)
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_have_text("The server is slow. This answer is not saved yet.")
        held[0].continue_()
        at_item(page, 2)
        expect(page.locator("#message")).to_be_hidden()


def test_the_adjudicator_reads_answers_and_notes_and_drops_again_after_a_restoration(space, browser):
    space.build(1)
    with serving(space, "--annotators", "ana,ben") as links:
        (id,) = item_ids(links["ana"])
        shown = call(links["ana"], f"items/{id}")
        for number, name in enumerate(("ana", "ben")):
            labels = [person["options"][number] for person in shown["people"]]
            call(links[name], f"items/{id}", {"labels": labels, "note": "hard to tell"})
        page = opened(browser, links["adjudicator"], **PHONE)
        at_item(page, 1)
        look_at(page, "adjudicator")
        page.keyboard.type("ddull\n")
        expect(page.locator("#finished")).to_be_visible()
        space.run("restore", id)
        page.reload()
        at_item(page, 1)
        page.click("#save")
        expect(page.locator("#finished")).to_be_visible()
        assert space.status()["set_aside"] == {"rejected": 1}

        page.click("#more")
        expect(page.locator("#panel q").first).to_have_text(shown["sentence"])
        look_at(page, "annotators")
        page.click('#panel >> text="ben"')
        expect(page.locator("#panel")).to_contain_text(" and ".join(labels))
        look_at(page, "answers")


def test_one_person_is_added_and_does_not_take_what_is_on_a_screen(space, browser):
    space.build(4)
    with serving(space, "--annotators", "ana,ben") as links:
        watched = {name: item_ids(links[name])[-1] for name in ("ana", "ben")}
        for name, id in watched.items():
            call(links[name], f"items/{id}")
        new = space.run("review", "links", "--add", "eve", "--add", "flo", "--json").json["links"]
        assert all(id in item_ids(links[name]) for name, id in watched.items())
        at_item(opened(browser, new["eve"]), 1)
        left = space.run("review", "links", "--remove", "Ben", "--json").json["links"]
        assert list(left) == ["ana", "eve", "flo", "adjudicator"]


def test_a_workers_ways_on_a_phone(space, browser):
    truth = study(space, 3, workers=5, items=3, checks=1, practice=0)
    (space.project / "consent.txt").write_text("You may stop at any time. " * 80)

    def agreed(link):
        page = opened(browser, link, **PHONE)
        page.click('text="I agree"')
        expect(page.locator("#panel")).to_contain_text("Instructions")
        look_at(page, "instructions")
        page.click("text=Go on")
        at_item(page, 1)
        return page

    def answer(page):
        count = page.locator("#count").text_content()
        for side, label in enumerate(truth[page.locator("#sentence").text_content()]):
            page.locator(f"[name=person-{side}][value={label}]").evaluate("input => input.click()")
        page.click("#save")
        expect(page.locator("#count")).not_to_have_text(count)

    with serving(space) as links:
        page = opened(browser, links["study link"] + "decliner", **PHONE)
        expect(page.locator("text=I do not agree")).not_to_be_in_viewport()
        page.locator("text=I do not agree").scroll_into_view_if_needed()
        look_at(page, "consent")
        page.click("text=I do not agree")
        expect(page.locator("#finished")).to_contain_text("return the study")
        look_at(page, "declined")
        assert b"decliner" not in written(space.project)

        page = agreed(links["study link"] + "slow")
        expect(page.locator("#below")).to_be_visible()
        look_at(page, "item")
        page.click("#below")
        expect(page.locator("#below")).to_be_hidden()
        look_at(page, "person-b")
        with closing(sqlite3.connect(space.project / "store.sqlite")) as store, store:
            store.execute("UPDATE workers SET seen = seen - 3600")

        for id in ("first", "second"):
            other = agreed(links["study link"] + id)
            second_tab = opened(browser, links["study link"] + id, **PHONE)
            at_item(second_tab, 1)
            for _ in range(4):
                answer(other)
        expect(other.locator("#panel a")).to_have_attribute("href", f"{PROLIFIC}?cc=C0DE")
        look_at(other, "code")
        answer(second_tab)
        expect(second_tab.locator(".code")).to_have_text("C0DE")

        page.reload()
        expect(page.locator("#message")).to_contain_text("shorter by 3")
        look_at(page, "returned")
        page.click("#more")
        page.click("text=Withdraw from the study")
        look_at(page, "withdraw")
        page.click('text="Withdraw"')
        expect(page.locator("#panel")).to_contain_text("Please return the study")
        look_at(page, "withdrawn")
