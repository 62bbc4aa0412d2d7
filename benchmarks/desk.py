"""The coordinator's lists and exports on a national night, through a real server on loopback.

python -m benchmarks.desk [--data FOLDER] [--database URL]

FOLDER holds nights/turkey-2023-runoff, whose boxes are used. Without it as many are made up. The volunteers,
tallies, sheets and official results are always made up, and the evidence is put straight into the database.
"""

import argparse
import io
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import Connection

from app.domain.sheet import Figures
from app.domain.tally import recount
from app.files.export import csv_blocks
from app.store.audit import audit
from app.store.database import Database
from app.store.incidents import incidents
from app.store.objections import objections
from app.store.sheets import sheets
from app.store.tallies import batches, tallies, tally_key
from tests.support.reports import send_sheet
from tests.support.server import ADMIN_TOKEN, Election, Server, expect_status, numbered

BOXES, VOLUNTEERS, SHEETS, TAPS = 192_214, 50_000, 100_000, 20
TARGET_MS, ROUNDS = 100, 40
CONTEST = "president"


def as_csv(headers: list[str], rows: list[list]) -> bytes:
    return b"".join(csv_blocks(headers, rows))


def boxes_file(data: Path | None) -> bytes:
    if data:
        return (data / "nights" / "turkey-2023-runoff" / "boxes.csv.gz").read_bytes()
    rows = [[f"P{at // 2400}", f"D{at // 200}", f"N{at // 4}", 1001 + at % 200, 330] for at in range(BOXES)]
    return as_csv(["province", "district", "neighbourhood", "box", "registered"], rows)


def put_evidence(
    connection: Connection, election: str, boxes: list[list], places: list[int], invites: list[str]
) -> None:
    """Each volunteer taps one box, and sends the sheets of two."""
    events, now = numbered(*"AB" * (TAPS // 2)), time.time()
    count, rows = (
        recount(events),
        {table: [] for table in (tallies, batches, sheets, incidents, objections, audit)},
    )
    for number, position in enumerate(places):
        box, invite, name, at = (
            boxes[position][4],
            invites[number % VOLUNTEERS],
            f"x{number}",
            now - number / 50,
        )
        place = {"election": election, "contest": CONTEST, "box": box, "rehearsal": False}
        sent = {"id": name, "invite": invite, "started_at": at, "received_at": at}
        piece = place | sent | {"reported_box": box, "excluded": False}
        figures = Figures({"A": 150, "B": 130}, 330, 285, 280, 5)
        state = {"status": "submitted", "queue": "to_check", "photos": [], "position": position}
        if number < VOLUNTEERS:
            key = tally_key(election, name)
            rows[tallies].append(piece | {"key": key, "stored": TAPS, "state": count, "received_at": at + 1})
            rows[batches].append({"tally": key, "last_seq": TAPS, "received_at": at, "events": events})
            rows[audit].append(
                place | {"at": at, "invite": "admin", "action": "sheet.accepted", "details": {}}
            )
        rows[sheets].append(piece | state | {"figures": figures})
        if number % 10 == 0:
            rows[incidents].append(place | sent | state | {"category": "other", "status": "open"})
        if number % 50 == 0:
            rows[objections].append(place | {"status": "filed", "changed_at": at})
    for table, its in rows.items():
        connection.execute(
            table.insert(), [{name: row[name] for name in row if name in table.c} for row in its]
        )


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what:58} {time.perf_counter() - start:8.2f} s")


def set_up(server: Server, data: Path | None, chance: random.Random) -> tuple[Election, list[list]]:
    levels = ["province", "district", "neighbourhood"]
    election = server.election([], levels=levels, time_zone="Europe/Istanbul")
    assert election.post("/imports/boxes", content=boxes_file(data)).is_success
    boxes, after = [], {}
    while after is not None:
        page = expect_status(election.get("/exports/boxes", params={"limit": 10_000, **after}), 200)
        boxes, after = boxes + page["rows"], page["next"] and {"after": page["next"]}
    places = chance.sample(range(len(boxes)), SHEETS)
    people = [[f"Volunteer {at}", f"0555{at:07}", *boxes[at][:4]] for at in places[:VOLUNTEERS]]
    content = as_csv(["name", "phone", *levels, "box"], people)
    with timed(f"import {VOLUNTEERS:,} volunteers"):
        invited = expect_status(election.post("/volunteers", content=content), 200)["volunteers"]
    official = [
        [*box[:4], 150 - (at % 10 == 0) * chance.randrange(1, 99), 130] for at, box in enumerate(boxes)
    ]
    content = as_csv([*levels, "box", "A", "B"], official)
    assert election.post("/imports/official", content=content, params={"contest": CONTEST}).is_success
    server.stop()
    with closing(Database(server.database)) as database:
        database.write_now(put_evidence, election.id, boxes, places, [each["id"] for each in invited])
        if database.shared:
            database.write_now(lambda connection: connection.exec_driver_sql("ANALYZE"))
    server.start()
    return election, boxes


def cpu_seconds(server: Server) -> float:
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def warm_up(election: Election) -> None:
    """Then waits out the first pass of the alerts and the projection, whose memory is not an export's."""
    for name, path in (("volunteers", "/volunteers"), ("differences", f"/contests/{CONTEST}/differences")):
        with timed(f"the first list of {name} after a restart"):
            expect_status(election.get(path), 200)
    for _ in range(20):
        before = cpu_seconds(election.server)
        time.sleep(3)
        if cpu_seconds(election.server) - before < 0.2:
            return


def lists(election: Election, boxes: list[list], chance: random.Random) -> None:
    """Each is asked for by the admin and by coordinators of a province and of a district, at varying pages."""
    callers = [(ADMIN_TOKEN, boxes)]
    for depth in (1, 1, 2, 2):
        region = chance.choice(boxes)[:depth]
        token = election.invite("coordinator", regions=[region])["token"]
        callers.append((token, [box for box in boxes if box[:depth] == region]))

    def paged(box: list) -> dict:
        return {"path": box[: chance.choice((0, 0, 1, 2))], "offset": chance.choice((0, 0, 50, 500))}

    queries: dict[str, tuple[str, Callable[[list], dict]]] = {
        "volunteers": ("/volunteers", paged),
        "volunteers, searched": ("/volunteers", lambda _: {"q": f"volunteer {chance.randrange(9_999)}"}),
        "volunteers of a box": ("/volunteers", lambda box: {"box": box[4]}),
        "sheets": ("/sheets", lambda box: paged(box) | {"queue": "to_check"}),
        "incidents": ("/incidents", paged),
        "differences": (f"/contests/{CONTEST}/differences", paged),
        "audit trail": ("/audit", lambda _: {}),
        "places to pick": ("/places", lambda box: {"path": box[: chance.randrange(4)]}),
    }
    print(f"\n{'list':26} {'median':>8} {'p95':>8} {'server CPU':>11}   ms; target: p95 within {TARGET_MS}")
    for name, (path, query) in queries.items():
        took, before = [], cpu_seconds(election.server)
        for turn in range(ROUNDS):
            token, own = callers[turn % len(callers)]
            asked, start = query(chance.choice(own)), time.perf_counter()
            response = election.get(path, token=token, params=asked)
            took.append((time.perf_counter() - start) * 1000)
            expect_status(response, 200)
        cpu = (cpu_seconds(election.server) - before) * 1000 / ROUNDS
        print(f"{name:26} {np.median(took):8.0f} {np.percentile(took, 95):8.0f} {cpu:11.0f}")


def resident_mb(server: Server) -> float:
    return int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


def exports(election: Election, province: str) -> None:
    server = election.server
    print(
        f"\n{'export':26} {'MB':>8} {'first, s':>8} {'all, s':>8} {'+ MB held':>10}   target: memory stays flat"
    )
    for name, path in (
        ("boxes.csv", []),
        ("sheets.csv", []),
        ("differences.csv", []),
        ("events.csv", [province]),
        ("events.csv", []),
        ("boxes.xlsx", [province]),
    ):
        before = most = resident_mb(server)
        size, first, start = 0, 0.0, time.perf_counter()
        with server.http.stream("GET", f"{election.api}/exports/{name}", params={"path": path}) as response:
            assert response.is_success
            for block in response.iter_bytes():
                first = first or time.perf_counter() - start
                size, most = size + len(block), max(most, resident_mb(server))
        took, label = time.perf_counter() - start, f"{name}, a province" if path else name
        print(f"{label:26} {size / 1e6:8.1f} {first:8.2f} {took:8.2f} {most - before:10.0f}")


def single_jobs(election: Election, boxes: list[list]) -> None:
    print()
    address = {"address": "https://sandik.example"}
    with timed("400 cards"):
        expect_status(election.post("/volunteers/cards", json=address | {"limit": 400}), 200)
    with timed(f"{VOLUNTEERS:,} links as CSV"):
        expect_status(election.post("/volunteers/links", json=address), 200)
    with timed("200 sheets, one after the other"):
        for box in boxes[:200]:
            send_sheet(election, box[4], counts={"A": 150, "B": 130})
    noise = np.random.default_rng(0).integers(90, 170, (3000, 4000, 1), np.uint8)
    Image.fromarray(noise.repeat(3, axis=2)).save(photo := io.BytesIO(), "JPEG", quality=70)
    with timed(f"store a photo of 12 megapixels and {photo.tell() / 1e6:.1f} MB"):
        expect_status(election.request("PUT", "/photos/p", content=photo.getvalue()), 200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--database", help="An empty PostgreSQL database, in place of SQLite.")
    options, chance = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder, Server(options.database or f"{folder}/sandik.db") as server:
        election, boxes = set_up(server, options.data, chance)
        warm_up(election)
        lists(election, boxes, chance)
        exports(election, chance.choice(boxes)[0])
        single_jobs(election, boxes)


if __name__ == "__main__":
    main()
