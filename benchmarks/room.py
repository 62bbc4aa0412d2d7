"""The speed and size of the map, the list of boxes and the search, on a national election, quiet and under taps."""

import argparse
import asyncio
import csv
import gzip
import multiprocessing
import random
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

import numpy as np

from app.client import Client
from app.schemas.room import Filter, Order
from benchmarks.load.phones import Phone, enlist, exchange
from tests.support.server import ADMIN_TOKEN, Server, eventually

ELECTION, CONTEST = "runoff", "president"
ROUTE = f"/api/v1/elections/{ELECTION}/contests/{CONTEST}"
TARGET_MS, TARGET_KB, TARGET_TAP_SECONDS = 100, 300, 2
_CONNECTIONS = 128

Request = tuple[str, dict[str, Any]]


def set_up(client: Client, data: Path, counted: float = 0.5) -> list[dict[str, str]]:
    """The first part of the real night stands as official results, so that those boxes have figures."""
    night = data / "nights" / "turkey-2023-runoff"
    head, *results = gzip.decompress((night / "results.csv.gz").read_bytes()).splitlines()
    labels = dict(zip("AB", head.decode().split(",")[5:7], strict=True))
    contests = [{"id": CONTEST, "choices": ["A", "B"], "labels": labels}]
    levels = ["province", "district", "neighbourhood"]
    client.create_election(
        {
            "id": ELECTION,
            "name": "Runoff",
            "levels": levels,
            "contests": contests,
            "time_zone": "Europe/Istanbul",
        }
    )
    files: list[tuple[Any, bytes | Path]] = [
        ("boxes", night / "boxes.csv.gz"),
        ("previous", night / "previous.csv.gz"),
        ("boundaries", data / "boundaries" / "turkey-provinces.geojson.gz"),
        ("boundaries", data / "boundaries" / "turkey-districts.geojson.gz"),
        ("official", b"\n".join([head, *results[: int(len(results) * counted)]])),
    ]
    for kind, file in files:
        client.import_file(ELECTION, kind, file, accept_suggestions=True)
    client.change_election(ELECTION, official_fills=True)
    with gzip.open(night / "boxes.csv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def views(boxes: list[dict[str, str]], rng: random.Random) -> dict[str, Callable[[], Request]]:
    """Places are those of a random box, so large ones come up most."""

    def path(depth: int) -> list[str]:
        return list(rng.choice(boxes).values())[:depth]

    def words() -> str:
        box = rng.choice(boxes)
        whole = f"{rng.choice([box['district'], box['neighbourhood']])} {box['box']}".lower()
        return whole[: rng.choice([rng.randint(1, len(whole)), len(whole)])]

    def listing() -> dict[str, Any]:
        chosen = {"sort": rng.choice(get_args(Order)), "offset": rng.choice([0, 0, 50, 50_000])}
        return chosen | ({"filter": rng.choice(get_args(Filter))} if rng.random() < 0.5 else {})

    return {
        "map, country": lambda: (f"{ROUTE}/map", {}),
        "map, province": lambda: (f"{ROUTE}/map", {"path": path(1)}),
        "map, district's boxes": lambda: (f"{ROUTE}/map", {"path": path(2)}),
        "map, neighbourhood": lambda: (f"{ROUTE}/map", {"path": path(3)}),
        "boundaries": lambda: (f"/api/v1/elections/{ELECTION}/outlines", {"path": path(rng.randint(0, 1))}),
        "list, country": lambda: (f"{ROUTE}/boxes", listing()),
        "list, searched": lambda: (f"{ROUTE}/boxes", {"q": words()}),
        "search": lambda: (f"{ROUTE}/search", {"q": words()}),
        "projection": lambda: (f"{ROUTE}/projection", {"path": path(rng.randint(0, 2))}),
    }


def measure(client: Client, asked: dict[str, Callable[[], Request]], rounds: int, pause: float) -> None:
    times: dict[str, list[float]] = {name: [] for name in asked}
    sizes = dict.fromkeys(asked, 0)
    for _ in range(rounds):
        for name, make in asked.items():
            address, query = make()
            began = time.perf_counter()
            answer = client.request("GET", address, **query)
            times[name].append(1000 * (time.perf_counter() - began))
            sizes[name] = max(sizes[name], answer.num_bytes_downloaded)
            time.sleep(pause)
    for name, taken in times.items():
        median, p95 = np.percentile(taken, [50, 95])
        print(
            f"  {name:22} median {median:5.0f} ms, p95 {p95:5.0f} ms (target {TARGET_MS}); "
            f"at most {sizes[name] / 1000:3.0f} kB (target {TARGET_KB})"
        )


def keep_tapping(port: int, phones: list[Phone], rate: int, seconds: float, stop: Any) -> tuple[float, float]:
    """A tap per request, each in another box, at a steady rate. Gives the rate reached, and the p95 in ms."""
    waits: list[float] = []

    async def connection(number: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        own = phones[number::_CONNECTIONS]
        with closing(writer):
            for turn in range(int(seconds * rate / _CONNECTIONS)):
                await asyncio.sleep(began + (turn * _CONNECTIONS + number) / rate - time.perf_counter())
                phone, sent = own[turn % len(own)], time.perf_counter()
                if over.is_set() or sent > began + seconds:
                    return
                phone.acknowledge((await exchange(reader, writer, phone.request(1)))[1])
                waits.append(time.perf_counter() - sent)

    async def all_phones() -> None:
        await asyncio.gather(*map(connection, range(_CONNECTIONS)))

    over, began = threading.Event(), time.perf_counter()
    threading.Thread(target=lambda: (stop.wait(seconds), over.set()), daemon=True).start()
    asyncio.run(all_phones())
    return len(waits) / (time.perf_counter() - began), 1000 * float(np.percentile(waits, 95))


def tap_to_map(client: Client, box: Any, taps: int) -> Iterator[float]:
    """Until the live national map holds a tap. It is an invalid ballot, which no other phone here sends."""
    updates, tally = client.follow_map(ELECTION, CONTEST), str(uuid.uuid4())

    def invalid(view: Any) -> int:
        return next(region.invalid for region in view.regions if region.path[0] == box.path[0])

    before = invalid(next(updates))
    for seq in range(1, taps + 1):
        time.sleep(random.random() / 2)
        began = time.perf_counter()
        client.send_events(ELECTION, box.id, CONTEST, tally, [{"seq": seq, "type": "invalid"}])
        next(view for view in updates if invalid(view) == before + seq)
        yield time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="Holds nights/ and boundaries/.")
    parser.add_argument(
        "--rate", type=int, default=1_000, help="Taps a second; an observer sends one in ten."
    )
    parser.add_argument("--rounds", type=int, default=40, help="How often each view is asked for.")
    given = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "sandik.db") as server,
        Client(server.url, ADMIN_TOKEN, timeout=300) as client,
        spawn.Manager() as manager,
        ProcessPoolExecutor(1, spawn) as pool,
    ):
        asked = views(set_up(client, given.data), random.Random(0))
        began = time.perf_counter()
        client.search(ELECTION, CONTEST, "merkez")
        print(f"The first search after the import: {time.perf_counter() - began:.1f} s")
        client.projection(ELECTION, CONTEST, fresh=True)
        # Boxes without figures, so that the phones take no official invalid ballots out of the totals.
        pages = range(0, min(10 * given.rate, 30_000) + 1, 1_000)
        probe, *watched = [
            box
            for at in pages
            for box in client.box_list(
                ELECTION, CONTEST, sort="heard", offset=100_000 + at, limit=1_000
            ).items
        ]
        phones = enlist(server.database, ELECTION, [box.id for box in watched])
        print("With half of the boxes counted, and no taps:")
        measure(client, asked, given.rounds, pause=0)

        stop = manager.Event()
        tapping = pool.submit(keep_tapping, server.port, phones, given.rate, 180, stop)
        try:
            eventually(lambda: tapping.done() or client.map_view(ELECTION, CONTEST).total.boxes_counting)
            print(f"While {len(watched):,} observers send {given.rate:,} taps a second:")
            measure(client, asked, given.rounds, pause=0.03)
            delays = list(tap_to_map(client, probe, 10))
        finally:
            stop.set()
        rate, p95 = tapping.result()
        print(
            f"  a tap reaches the map in {np.median(delays):.2f} s, "
            f"at most {max(delays):.2f} s (target {TARGET_TAP_SECONDS})"
        )
        print(f"  the phones reached {rate:,.0f} taps a second, answered in {p95:.0f} ms at p95")


if __name__ == "__main__":
    main()
