"""Sending tallies, and reading a box's result."""

import time
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from app.client.transport import ELECTIONS, ApiError, Transport
from app.domain.limits import MAX_BATCH_EVENTS
from app.schemas.assignment import Assignment
from app.schemas.tallies import BoxResult, Receipt


class TallyCalls(Transport):
    def send_events(
        self, election: str, box: str, contest: str, tally: str, events: Sequence[Mapping[str, Any]]
    ) -> Receipt:
        path = f"{ELECTIONS}/{election}/boxes/{box}/contests/{contest}/tallies/{tally}/events"
        return self.call(Receipt, "POST", path, {"events": events})

    def box_result(
        self, election: str, box: str, contest: str, *, prior: str | None = None, level: float | None = None
    ) -> BoxResult:
        path = f"{ELECTIONS}/{election}/boxes/{box}/contests/{contest}"
        return self.call(BoxResult, "GET", path, prior=prior, level=level)

    def assignment(self) -> Assignment:
        """The caller's own boxes and tallies."""
        return self.call(Assignment, "GET", "/api/v1/assignment")

    def tally(self, election: str, box: str, contest: str) -> "Tally":
        """Starts a new tally. Nothing goes out before its `send`."""
        return Tally(self, election, box, contest)


class Tally:
    """Numbers its events and keeps them all, so that `send` can be called again after any failure."""

    def __init__(self, client: TallyCalls, election: str, box: str, contest: str) -> None:
        self.id = str(uuid.uuid4())
        self.events: list[dict[str, Any]] = []
        self.stored = 0
        self._client = client
        self._place = (election, box, contest)
        self._not_before = 0.0

    def size(self, ballots: int) -> None:
        self._add("size", ballots=ballots)

    def ballot(self, choice: str) -> None:
        self._add("ballot", choice=choice)

    def invalid(self) -> None:
        self._add("invalid")

    def undo(self) -> None:
        self._add("undo")

    def run(self, choice: str, ballots: int, longest: int, *, at_least: bool = False) -> None:
        self._add("run", choice=choice, ballots=ballots, longest=longest, at_least=at_least)

    def catch_up(self, counts: Mapping[str, int], invalid: int = 0) -> None:
        self._add("catch_up", counts=dict(counts), invalid=invalid)

    def restart(self) -> None:
        self._add("restart")

    def finish(self) -> None:
        self._add("finish")

    def send(self) -> Receipt:
        """Sends all that the server lacks, after the pause that it last asked for."""
        time.sleep(max(self._not_before - time.monotonic(), 0))
        while True:
            try:
                receipt = self._client.send_events(
                    *self._place, self.id, self.events[self.stored : self.stored + MAX_BATCH_EVENTS]
                )
            except ApiError as error:
                if error.code != "gap" or error.problem["stored"] >= self.stored:
                    raise
                self.stored = error.problem["stored"]  # The server was restored from an older backup.
                continue
            self.stored = receipt["stored"]
            if self.stored >= len(self.events):
                self._not_before = time.monotonic() + receipt["send_after_ms"] / 1000
                return receipt

    def _add(self, kind: str, **fields: object) -> None:
        self.events.append({"seq": len(self.events) + 1, "type": kind, **fields})
