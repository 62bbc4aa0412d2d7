import asyncio
import time
from collections.abc import Callable
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response

from app.domain.errors import TooFast
from app.files.source import Upload
from app.schemas.roc import RocAnalysis
from app.services.hub import Hub
from app.services.roc import analyse, read_curve
from app.stats.roc import MAX_COST
from app.web.auth import TheHub

router = APIRouter(tags=["Alerts"])

MAX_TABLE_BYTES = 4 * 2**20
"""As sent, and once unpacked."""
MAX_POINTS = 2_000

Cost = Annotated[float, Query(ge=0, le=MAX_COST)]

_TABLE = {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}


class _Allowance:
    """The route needs no token, so all its callers together get a tenth of a worker's time, in turn."""

    _SHARE, _BURST_SECONDS, _MOST_WAITING = 0.1, 3.0, 8

    def __init__(self, _hub: Hub) -> None:
        self._turn, self._waiting = asyncio.Lock(), 0
        self._paid_off_at = 0.0

    async def spend(self, work: Callable[[], bytes]) -> bytes:
        self._refuse_beyond(self._MOST_WAITING)
        self._waiting += 1
        try:
            async with self._turn:
                self._refuse_beyond(self._MOST_WAITING + 1)
                return await asyncio.to_thread(self._charged, work)
        finally:
            self._waiting -= 1

    def _refuse_beyond(self, waiting: int) -> None:
        wait = self._paid_off_at - time.monotonic() - self._BURST_SECONDS / self._SHARE
        if wait > 0 or self._waiting >= waiting:
            raise TooFast(
                "roc_busy",
                "The server has analysed many tables just now. Try again in {retry_after} seconds.",
                retry_after=max(int(wait), 0) + 2,
            )

    def _charged(self, work: Callable[[], bytes]) -> bytes:
        start = time.thread_time()
        try:
            return work()
        finally:
            spent = time.thread_time() - start
            self._paid_off_at = max(self._paid_off_at, time.monotonic()) + spent / self._SHARE


@router.post(
    "/api/v1/roc",
    response_model=RocAnalysis,
    max_body_size=MAX_TABLE_BYTES,
    openapi_extra={"requestBody": _TABLE},
)
async def roc_analysis(
    request: Request,
    hub: TheHub,
    miss_cost: Cost = 1,
    false_alarm_cost: Cost = 1,
    teams: Annotated[int | None, Query(ge=0, le=10**9)] = None,
    level: Annotated[float, Query(ge=0.01, le=0.9999)] = 0.9,
    name: Annotated[str, Query(max_length=200, description="What messages call the table.")] = "table",
) -> Response:
    """Takes a CSV or xlsx table with the columns `score` and `outcome`. Needs no token, and stores nothing."""
    table = Upload(name, await request.body(), limit=MAX_TABLE_BYTES)

    def work() -> bytes:
        curve, _ = read_curve(table)
        costs = {"miss_cost": miss_cost, "false_alarm_cost": false_alarm_cost}
        return orjson.dumps(analyse(curve, **costs, teams=teams, level=level, most_points=MAX_POINTS))

    return Response(await hub.part(_Allowance).spend(work), media_type="application/json")
