"""A thousand taps over two contests, through every fault at once."""

import random
from collections import Counter
from contextlib import suppress

from playwright.sync_api import Error

from app.store.database import Database
from app.store.tallies import events, tally_key
from tests.support.pad import TWO_CONTESTS, Pad, captive_portal, lose_reply, own_tallies, totals
from tests.support.server import Server

TAPS, STRETCH = 1_000, 25
MARKS = {"president": "AAAABBBB.<", "council": "XXXYYYZZ.<"}


def delivered_twice(route):
    with suppress(Error):
        route.fetch()
    route.continue_()


FATES = {
    "delivered": lambda route: route.continue_(),
    "delivered twice": delivered_twice,
    "request lost": lambda route: route.abort(),
    "reply lost": lose_reply,
    "captive portal": captive_portal,
}


def test_a_thousand_taps_arrive_exactly_once(tmp_path, phone):
    plan, network = random.Random(3), random.Random(4)
    met = Counter()

    def misbehave(route):
        [fate] = network.choices(list(FATES), [6, 1, 1, 2, 1])
        met[fate] += 1
        with suppress(Error):  # A reload takes its requests with it.
            FATES[fate](route)

    faults = ["cut"] * 8 + ["reload"] * 8 + ["close"] * 2 + ["switch"] * 5
    faults += ["none"] * (TAPS // STRETCH - len(faults))
    plan.shuffle(faults)
    tapped, standing = {contest: [] for contest in MARKS}, {contest: [] for contest in MARKS}
    contest, is_offline = "president", False

    with Server(tmp_path / "sandik.db") as server:
        election = server.election(contests=TWO_CONTESTS)
        invite = election.invite()
        pad = Pad(phone).join(invite).is_installed()
        phone.context.route("**/api/**", misbehave)
        for stretch, fault in enumerate(faults):
            marks = [
                plan.choice(MARKS[contest][:-1] if place < 5 else MARKS[contest]) for place in range(STRETCH)
            ]
            pad.tap(marks[:12])
            if stretch == 14:
                server.kill()
            pad.tap(marks[12:])
            tapped[contest] += marks
            for mark in marks:
                standing[contest].pop() if mark == "<" else standing[contest].append(mark)

            if stretch == 18:
                server.start()
            if is_offline and plan.random() < 0.5:
                is_offline = False
                pad.online()
            if fault == "cut":
                is_offline = True
                pad.offline()
            elif fault == "reload":
                pad.page.reload()
            elif fault == "close":
                pad.page.close()
                pad = Pad(phone.context.new_page())
                pad.page.goto(f"{server.url}/pad")
            elif fault == "switch":
                contest = next(other for other in MARKS if other != contest)
                pad.switch(contest)
            pad.shows(len(standing[contest]))

        phone.context.unroute("**/api/**")
        pad.online().nudge().sent()
        assert all(met[fate] for fate in FATES), met
        assert sum(map(len, tapped.values())) == TAPS
        assert {contest: totals(election, contest=contest) for contest in MARKS} == {
            contest: Counter(marks) for contest, marks in standing.items()
        }
        tallies = own_tallies(server, invite)

    database = Database(server.database)
    with database.engine.connect() as connection:
        logs = [(each["contest"], events(connection, tally_key(election.id, each["id"]))) for each in tallies]
    database.close()
    signs = {"invalid": ".", "undo": "<"}
    stored = [
        (contest, [event.get("choice") or signs[event["type"]] for event in log]) for contest, log in logs
    ]
    assert stored == list(tapped.items())
