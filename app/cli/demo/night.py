"""Sets a scenario up on a server, and plays it."""

import heapq
import time
from itertools import cycle

import numpy as np

from app.cli.demo.observer import CONTEST, ELECTION, Observer, Part, Twist
from app.cli.demo.scenario import Scenario
from app.client import Client
from app.schemas.elections import BoxIn

_HEAD_START = 0.06
"""The part of the night that is over when the demo opens, so that there is something to see."""
_OBSERVED_SHARE = 0.8
_TWIST_EVERY = 12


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


def visitors_box(scenario: Scenario) -> BoxIn:
    """No simulated observer goes there."""
    return scenario.boxes[int(scenario.order[-1])]


def play(admin: Client, phone: Client, scenario: Scenario, seconds: float, observers: int) -> None:
    order = scenario.order[:-1]
    finishes = (np.linspace(0, 1 + _HEAD_START, len(order)) - _HEAD_START) * seconds
    watched = min(observers, round(len(order) * _OBSERVED_SHARE))
    ranks = np.sort(np.random.default_rng(0).choice(len(order), watched, replace=False))
    twists = cycle(Twist)
    parts = []
    for number, rank in enumerate(ranks.tolist()):
        # Twists come thick at first, for a visitor who stays only a minute.
        twisted = scenario.invented and number % (_TWIST_EVERY if rank < len(order) / 8 else 100) == 1
        observer = Observer(admin, phone, scenario, int(order[rank]), next(twists) if twisted else None)
        parts.append(observer.watch(float(finishes[rank])))
    _interleave(parts)


def _interleave(parts: list[Part]) -> None:
    began = time.monotonic()
    waiting = sorted((next(part), number) for number, part in enumerate(parts))
    while waiting:
        due, number = heapq.heappop(waiting)
        time.sleep(max(began + due - time.monotonic(), 0))
        if (later := next(parts[number], None)) is not None:
            heapq.heappush(waiting, (later, number))
