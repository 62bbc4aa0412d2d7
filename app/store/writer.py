"""The group-commit writer: batches that arrive during one commit share the next, and its one disk flush."""

import asyncio
import time

from app.domain.errors import Overloaded, Refusal
from app.store import tallies
from app.store.database import Database
from app.store.tallies import Batch, Receipt

MAX_WAITING = 5_000
_MAX_GROUP = 500

_Waiting = tuple[Batch, asyncio.Future[Receipt]]


class Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[_Waiting] = []
        self._task: asyncio.Task[None] | None = None
        self.lag = 0.0
        """How long batches have lately waited for their commit, in seconds."""

    def submit(self, batch: Batch) -> asyncio.Future[Receipt]:
        """The future is settled only once the batch is durably committed, or refused."""
        if len(self._waiting) >= MAX_WAITING:
            raise Overloaded("overloaded", "The server is busy. Send it again shortly.")
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append((batch, future))
        if self._task is None:
            self._task = asyncio.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        try:
            while self._waiting:
                group, self._waiting = self._waiting[:_MAX_GROUP], self._waiting[_MAX_GROUP:]
                await self._commit(group)
                self.lag += (time.time() - group[0][0].received_at - self.lag) / 4
        finally:
            self._task = None

    async def _commit(self, group: list[_Waiting]) -> None:
        outcomes: list[Receipt | Refusal] | list[Exception]
        try:
            outcomes = await self._database.write(tallies.append, [batch for batch, _ in group])
        except Exception as error:
            if len(group) > 1 and not isinstance(error, Overloaded):
                # Whatever one batch did wrong must not cost the others their commit.
                for waiting in group:
                    await self._commit([waiting])
                return
            outcomes = [error] * len(group)
        for (_, future), outcome in zip(group, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
