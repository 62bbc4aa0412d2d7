"""One simulated observer's evening at one box."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby

import numpy as np

from app.cli.demo.scenario import Scenario
from app.client import Client, Tally

ELECTION, CONTEST = "demo", "vote"

Part = Iterator[float]
"""Yields the second of the night at which it goes on."""

_BALLOTS_PER_SECOND = 2
_BALLOTS_PER_SEND = 30


class Twist(Enum):
    SORTED_BOX = auto()
    LONGEST_RUNS = auto()
    STALLS = auto()


class Observer:
    def __init__(
        self, admin: Client, phone: Client, scenario: Scenario, place: int, twist: Twist | None
    ) -> None:
        """All observers share one `phone`, and put their own token into it."""
        self._admin, self._phone, self._twist = admin, phone, twist
        self._place, self._box = place, scenario.boxes[place]
        self._choices, self._held = scenario.choices, scenario.ballots[place]
        self._token = ""

    def watch(self, finish: float) -> Part:
        """What was read before the night's second 0 is sent in one go."""
        size = int(self._held.sum())
        start = finish - size / _BALLOTS_PER_SECOND
        yield start
        name = f"Simulated observer {self._place + 1}"
        self._token = self._admin.invite(ELECTION, "observer", boxes=[self._box.id], name=name).token
        ballots = np.repeat(np.arange(len(self._held)), self._held)
        if self._twist is not Twist.SORTED_BOX:
            np.random.default_rng(self._place).shuffle(ballots)
        tally = self._phone.tally(ELECTION, self._box.id, CONTEST)
        tally.size(size)
        for read in range(0, size // 2 if self._twist is Twist.STALLS else size, _BALLOTS_PER_SEND):
            if (due := start + read / _BALLOTS_PER_SECOND) > 0:
                self._send(tally)
                yield due
            self._record(tally, ballots[read : read + _BALLOTS_PER_SEND].tolist())
        if self._twist not in (Twist.STALLS, Twist.LONGEST_RUNS):
            tally.finish()
        self._send(tally)

    def _record(self, tally: Tally, ballots: list[int]) -> None:
        invalid = len(self._choices)
        if self._twist is Twist.LONGEST_RUNS:
            if valid := [ballot for ballot in ballots if ballot != invalid]:
                longest = max((len(list(run)) for ballot, run in groupby(valid) if ballot == 0), default=0)
                tally.run(self._choices[0], len(valid), longest)
            return
        for ballot in ballots:
            if ballot == invalid:
                tally.invalid()
            else:
                tally.ballot(self._choices[ballot])

    def _send(self, tally: Tally) -> None:
        self._sign_in()
        tally.send()

    def _sign_in(self) -> None:
        self._phone.http.headers["Authorization"] = f"Bearer {self._token}"
