"""Counting one's own box: open to anybody, so it stores nothing and gets a quarter of a core at most."""

import asyncio
import time

from app.domain.blocks import block_event
from app.domain.errors import Overloaded
from app.domain.tally import Count
from app.schemas.analysis import Analysis, OwnBox
from app.services.analysis import analyse
from app.services.hub import Hub
from app.stats.prior import flat_prior, previous_prior
from app.stats.runs import Block

MAX_WAITING = 16
REST = 3
"""After each analysis the next waits this many times as long as it took."""


class OwnBoxes:
    def __init__(self, _hub: Hub) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0

    async def analyse(self, box: OwnBox) -> Analysis:
        if self._waiting >= MAX_WAITING:
            raise Overloaded("busy", "The server is busy. Send it again shortly.")
        self._waiting += 1
        try:
            async with self._turn:
                await asyncio.sleep(self._rested_at - time.monotonic())
                analysis, seconds = await asyncio.to_thread(_timed_analysis, box)
                self._rested_at = time.monotonic() + REST * seconds
                return analysis
        finally:
            self._waiting -= 1


def _timed_analysis(box: OwnBox) -> tuple[Analysis, float]:
    start = time.thread_time()
    count = Count(size=box.size)
    for run in box.runs:
        count.apply(block_event(run.choice, Block(run.ballots, run.longest, run.at_least)))
    for place in box.ballots:
        count.apply(
            {"type": "invalid"} if place is None else {"type": "ballot", "choice": box.choices[place]}
        )
    prior = flat_prior(len(box.choices)) if box.previous is None else previous_prior(box.previous)
    return analyse(box.choices, count, prior, box, plain=False), time.thread_time() - start
