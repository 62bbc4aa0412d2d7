"""The API's description. FastAPI's own route would encode it on the event loop for each caller, with no token."""

import asyncio
import gzip
from functools import cache

import orjson
from fastapi import APIRouter, FastAPI, Request, Response

router = APIRouter()


@cache
def _encoded(app: FastAPI) -> asyncio.Task[tuple[bytes, bytes]]:
    def encode() -> tuple[bytes, bytes]:
        plain = orjson.dumps(app.openapi())
        return plain, gzip.compress(plain)

    return asyncio.create_task(asyncio.to_thread(encode))


@router.get("/openapi.json")
async def openapi(request: Request) -> Response:
    plain, packed = await asyncio.shield(_encoded(request.app))
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(packed, headers={"Content-Encoding": "gzip"}, media_type="application/json")
    return Response(plain, media_type="application/json")
