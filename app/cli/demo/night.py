"""Sets a scenario up on a server, and plays it."""

import heapq
import math
import time
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from app.cli.demo.observer import CONTEST, ELECTION, Observer, Part, Twist, swapped
from app.cli.demo.scenario import Scenario
from app.client import Client
from app.files.export import csv_blocks
from app.files.source import Upload
from app.schemas.elections import BoxIn
from app.schemas.imports import ImportKind

_HEAD_START = 0.09
"""The part of the night that is over when the demo opens, so that there is something to see."""
_LONGEST_COUNT = 0.15
"""The part of the night that one box may take."""
_OBSERVED_SHARE = 0.8
_BULLETINS = 20
_OFFICIAL_DELAY = 0.03
"""The part of the night by which official results follow the count."""


def set_up(admin: Client, scenario: Scenario) -> None:
    admin.create_election(
        {
            "id": ELECTION,
            "name": scenario.name,
            "levels": scenario.levels,
            "time_zone": scenario.time_zone,
            "contests": [{"id": CONTEST, "name": "The vote", "choices": scenario.choices}],
        }
    )
    admin.add_boxes(ELECTION, scenario.boxes)
    if previous := scenario.previous:
        _import(admin, "previous", previous, contest=CONTEST)
    for outlines in scenario.boundaries:
        _import(admin, "boundaries", outlines)


def _import(admin: Client, kind: ImportKind, file: Upload, **options: str) -> None:
    admin.import_file(ELECTION, kind, file.content, name=file.name, accept_suggestions=True, **options)


def visitors_box(scenario: Scenario) -> BoxIn:
    """No simulated observer goes there."""
    return scenario.boxes[int(scenario.order[-1])]


def play(admin: Client, phone: Client, scenario: Scenario, seconds: float, observers: int) -> None:
    order = scenario.order[:-1]
    finishes = (np.linspace(0, 1 + _HEAD_START, len(order)) - _HEAD_START) * seconds
    watched = min(observers, round(len(order) * _OBSERVED_SHARE))
    ranks = np.sort(np.random.default_rng(0).choice(len(order), watched, replace=False))
    twists = cycle(Twist)
    published, parts = scenario.ballots.copy(), []
    for number, rank in enumerate(ranks.tolist()):
        # Twists come thick at first, for a visitor who stays only a minute.
        twisted = scenario.invented and number % (5 if rank < len(order) / 8 else 50) == 0
        place, twist = int(order[rank]), next(twists) if twisted else None
        if twist is Twist.OFFICIAL_SWAPPED:
            published[place] = swapped(published[place])
        parts.append(
            Observer(admin, phone, scenario, place, twist).watch(
                float(finishes[rank]), _LONGEST_COUNT * seconds
            )
        )
    _interleave([*parts, _publish(admin, scenario, published, finishes + _OFFICIAL_DELAY * seconds)])


def _publish(
    admin: Client, scenario: Scenario, published: NDArray[np.int64], times: NDArray[np.float64]
) -> Part:
    """The election board's bulletins, each with the boxes that came in since the last."""
    headers = [*scenario.levels, "box", *scenario.choices, "invalid"]
    for number, ranks in enumerate(np.array_split(np.arange(len(times)), min(_BULLETINS, len(times))), 1):
        yield float(times[ranks[-1]])
        rows = (
            [*scenario.boxes[place].path, scenario.boxes[place].number, *published[place].tolist()]
            for place in scenario.order[ranks].tolist()
        )
        bulletin = Upload(f"simulated-bulletin-{number}.csv", b"".join(csv_blocks(headers, rows)))
        _import(admin, "official", bulletin, contest=CONTEST)


def _interleave(parts: list[Part]) -> None:
    began = time.monotonic()
    waiting = [(-math.inf, number) for number in range(len(parts))]
    while waiting:
        due, number = heapq.heappop(waiting)
        time.sleep(max(began + due - time.monotonic(), 0))
        if (later := next(parts[number], None)) is not None:
            heapq.heappush(waiting, (later, number))
