"""Faults that users of other systems have reported, each of which must not happen here."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.pad import EVENTS, TWO_CONTESTS, Pad, evidence, lose_reply, totals, until
from tests.support.server import Server, bearer, eventually

BREAK_STORAGE = """
    const put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = function (...given) {
        if (window.isFull) throw new DOMException("The disk is full", "QuotaExceededError");
        return put.apply(this, given);
    };"""
NO_STORAGE = """
    for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });
    }"""


def test_any_resend_in_any_order_at_the_same_time_counts_once(election, phone):
    invite = election.invite()
    pad = Pad(phone).join(invite)
    delayed = []

    def too_slow(route):
        request = route.request
        delayed.append((request.method, request.url, request.post_data_json))
        route.abort("timedout")

    phone.route("**/api/v1/elections/**", too_slow)
    for ballots in ("AB", "A.", "BB"):
        tries = len(delayed)
        pad.tap(ballots).nudge()
        until(phone, lambda tries=tries: len(delayed) > tries)
    pad.menu("sheet")
    phone.check("[name=confirmed]")
    pad.action("send-sheet").click()
    until(phone, lambda: any(method == "PUT" for method, _, _ in delayed))
    phone.unroute("**/api/v1/elections/**")

    def arrive(request):
        method, url, body = request
        return election.server.http.request(
            method, url, json=body, headers=bearer(invite["token"])
        ).status_code

    with ThreadPoolExecutor(8) as pool:
        arrivals = pool.map(arrive, delayed[::-1] * 4)
        pad.nudge().sent()
        assert set(arrivals) == {200}
    found = evidence(election)
    assert [(each["counts"], each["invalid"]) for each in found["tallies"] + found["sheets"]] == [
        ({"A": 2, "B": 3}, 1)
    ] * 2


def test_undo_after_a_lost_reply_goes_through(election, phone):
    pad = Pad(phone).join(election.invite()).tap("A").sent()
    phone.route(EVENTS, lose_reply)
    pad.tap("B").is_in("waiting")
    until(phone, lambda: totals(election) == {"A": 1, "B": 1})
    pad.tap("<A")
    phone.unroute(EVENTS)
    pad.sent()
    assert totals(election) == {"A": 2}
    assert len(evidence(election)["tallies"]) == 1


def test_the_phone_keeps_its_log_and_refills_a_restored_backup(tmp_path, phone):
    def copy(source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)

    with Server(tmp_path / "sandik.db") as server:
        election = server.election(contests=TWO_CONTESTS)
        pad = Pad(phone).join(election.invite()).is_installed().tap("AB").sent()
        copy(server.database, tmp_path / "backup.db")
        pad.tap("AA").menu("sheet")
        phone.check("[name=confirmed]")
        pad.action("send-sheet").click()
        pad.switch("council").tap("XY").sent()

        server.kill()
        pad.tap("Z").is_in("waiting")
        phone.reload()
        pad.shows(3).is_in("waiting")
        copy(tmp_path / "backup.db", server.database)
        server.start()
        eventually(
            lambda: evidence(election)["sheets"] and evidence(election)["tallies"][0]["counts"]["A"] == 3
        )
        pad.sent()
        assert totals(election, contest="council") == {"X": 1, "Y": 1, "Z": 1}


def test_one_queue_serves_all_boxes_and_contests_and_its_size_is_in_view(server, phone):
    election = server.election(contests=TWO_CONTESTS)
    phone.goto(election.invite(regions=[["ADANA"]], school="Gül Okulu")["url"])
    phone.click("[data-box=b1]")
    pad = Pad(phone).start().sent().offline().tap("AAB")
    pad.switch("council").tap("XY").menu("switch")
    pad.action("change-box").click()
    expect(phone.locator("[data-box]")).to_have_count(2)
    expect(phone.locator("#sync")).to_contain_text("5 waiting")
    phone.click("[data-box=b2]")
    pad.start().tap("Z")
    expect(phone.locator("#sync")).to_have_text("6 waitingsaved on phone")
    pad.action("status").click()
    expect(phone.locator(".pad-queue li")).to_have_count(3)
    pad.online().sent()
    assert totals(election) == {"A": 2, "B": 1}
    assert totals(election, contest="council") == {"X": 1, "Y": 1}
    assert totals(election, "b2", "council") == {"Z": 1}


@pytest.mark.parametrize("mending", ["by itself", "on reload"])
def test_failed_storage_is_shown_at_once_and_taps_still_go_out(election, phone, mending):
    phone.add_init_script(BREAK_STORAGE)
    pad = Pad(phone).join(election.invite(), size=99).tap("AB").sent()
    phone.evaluate("window.isFull = true")
    pad.tap("A").is_in("unsaved")
    expect(pad.notice("storage")).to_contain_text("This phone cannot save")
    pad.tap("<<AAA")
    eventually(lambda: totals(election) == {"A": 4})

    if mending == "on reload":
        phone.on("dialog", lambda dialog: dialog.accept())
        phone.reload()
    else:
        phone.evaluate("window.isFull = false")
    pad.shows(4).tap("A").sent()
    phone.reload()
    pad.shows(5).tap("B").sent()
    assert (totals(election), election.result()["size"]) == ({"A": 5, "B": 1}, 99)


def test_a_phone_with_no_storage_at_all_counts_and_continues_from_the_server(election, phone):
    phone.add_init_script(NO_STORAGE)
    phone.on("dialog", lambda dialog: dialog.accept())
    pad = Pad(phone).join(election.invite()).tap("ABA").is_in("unsaved")
    eventually(lambda: totals(election) == {"A": 2, "B": 1})
    phone.reload()
    expect(pad.action("start")).to_have_text("Continue the count")
    pad.start().tap("B")
    eventually(lambda: totals(election) == {"A": 2, "B": 2})


def test_one_touch_is_one_ballot_and_two_quick_taps_are_two(election, phone):
    pad = Pad(phone).join(election.invite())
    pad.tap("A").shows(1).tap("AA").shows(3)
    devtools = phone.context.new_cdp_session(phone)
    a, b = (phone.locator(f"[data-choice={choice}]").bounding_box() for choice in "AB")

    def touch(kind, *points):
        fingers = [
            {"id": finger, "x": box["x"] + 100 + slide, "y": box["y"] + 40} for finger, box, slide in points
        ]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    touch("touchStart", (0, b, 0))
    touch("touchMove", (0, b, 60))
    touch("touchEnd")
    pad.shows(4)  # A thumb that slides.
    touch("touchStart", (0, a, 0))
    touch("touchStart", (0, a, 0), (1, b, 0))
    touch("touchEnd")
    pad.shows(6)  # Two thumbs that overlap.

    def click(clicks, at):
        for kind in ("mousePressed", "mouseReleased"):
            where = {"x": a["x"] + 100, "y": a["y"] + 40, "button": "left"}
            devtools.send(
                "Input.dispatchMouseEvent", {"type": kind, "clickCount": clicks, "timestamp": at, **where}
            )

    now = phone.evaluate("Date.now() / 1000")
    click(1, now)
    click(2, now + 0.005)
    pad.shows(7)  # A worn mouse button that bounces.
    click(3, now + 0.15)
    pad.shows(8).sent()
    assert totals(election) == {"A": 6, "B": 2}


def test_the_page_asks_when_the_count_reaches_the_size_and_the_buttons_stay(election, phone):
    pad = Pad(phone).join(election.invite(), size=3).tap("AB").shows(2)
    expect(pad.notice("finish")).to_have_count(0)
    before = phone.locator("[data-choice=A]").bounding_box()
    pad.tap(".")
    expect(pad.notice("finish")).to_contain_text("Is the count over?")
    assert phone.locator("[data-choice=A]").bounding_box() == before
    pad.tap("A")
    expect(pad.notice("finish")).to_contain_text("More ballots than the box’s 3")
    pad.tap("<").action("finish").click()
    assert eventually(lambda: election.result()["source"] == "finished_tally")
    assert totals(election) == {"A": 1, "B": 1, ".": 1}
