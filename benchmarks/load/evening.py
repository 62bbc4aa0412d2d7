"""A server in the middle of a night, with something of every kind stored, and the same night as files."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson
from shapely import box as rectangle
from shapely.geometry import mapping
from sqlalchemy import Connection

from app.cli.demo.observer import CONTEST, ELECTION
from app.cli.demo.scenario import Scenario
from app.domain.sheet import Figures, Sheet
from app.files.export import csv_blocks
from app.store import sheets
from app.store.database import Database
from benchmarks.load.country import generated, phones_at, preload
from benchmarks.load.phones import Phone
from benchmarks.load.stand import install
from tests.support.server import Election, Server


@dataclass(frozen=True)
class Evening:
    election: Election
    country: Scenario
    phone: Phone
    """One whose count is under way."""
    folder: Path
    """Holds boxes.csv, previous.csv, results.csv, scores.csv, volunteers.csv and outlines.geojson."""


@contextmanager
def evening(folder: Path, size: int) -> Iterator[Evening]:
    """A quarter of the boxes have an observer, and a fifth of those have finished and sent their sheet."""
    country = generated(size)
    _write_files(folder, country)
    places = country.order[: size // 4].tolist()
    finished = len(places) // 5
    with Server(folder / "sandik.db") as server:
        install(server, country)
        server.stop()
        phones = phones_at(server.database, country, places)
        preload(
            server.database, phones, [10 if rank < finished else 1 + rank % 8 for rank in range(len(phones))]
        )
        with closing(Database(server.database)) as database:
            database.write_now(_add_sheets, phones[:finished], places)
        server.start()
        yield Evening(Election(server, ELECTION), country, phones[-1], folder)


def _add_sheets(connection: Connection, phones: list[Phone], places: list[int]) -> None:
    for phone, place in zip(phones, places, strict=False):
        figures = Figures({choice: phone.ballots.count(choice) for choice in "AB"})
        sheet = Sheet(f"s{place}", phone.box, CONTEST, phone.invite, figures, time.time(), time.time())
        sheets.add(connection, ELECTION, sheet, place)


def _write_files(folder: Path, country: Scenario) -> None:
    keys = [*country.levels, "box"]
    arrived = [(country.boxes[place], country.ballots[place].tolist()) for place in country.order.tolist()]
    tables = {
        "boxes": ([*keys, "registered"], ([*box.path, box.number, box.registered] for box in country.boxes)),
        "results": ([*keys, "A", "B", "invalid"], ([*box.path, box.number, *held] for box, held in arrived)),
        "scores": (["score", "outcome"], ([first, int(first > second)] for _, (first, second, _) in arrived)),
        "volunteers": (
            ["name", "role", *keys],
            (
                [f"Volunteer {box.id}", "observer", *box.path, box.number]
                for box, _ in arrived[-len(arrived) // 20 :]
            ),
        ),
    }
    for name, (headers, rows) in tables.items():
        (folder / f"{name}.csv").write_bytes(b"".join(csv_blocks(headers, rows)))
    assert country.previous is not None
    (folder / "previous.csv").write_bytes(country.previous.content)
    features = [
        {
            "type": "Feature",
            "properties": {"province": name},
            "geometry": mapping(
                rectangle(26 + number % 13, 36 + number // 13, 27 + number % 13, 37 + number // 13)
            ),
        }
        for number, name in enumerate(dict.fromkeys(box.path[0] for box in country.boxes))
    ]
    (folder / "outlines.geojson").write_bytes(
        orjson.dumps({"type": "FeatureCollection", "features": features})
    )
