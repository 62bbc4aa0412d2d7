"""Puts the application together from the routers of `api` and `pages`."""

import gc
import importlib
import pkgutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

from fastapi import APIRouter, FastAPI

from app.schemas.common import Problem
from app.services import background
from app.services.hub import open_hub
from app.services.settings import Settings
from app.stats.runs import TABLE
from app.web import api, pages, problems
from app.web.api import tallies
from app.web.edge import Edge
from app.web.live import end_streams_on_exit

_PROBLEM = {
    "description": "An RFC 9457 problem document.",
    "content": {problems.MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def create_app(settings: Settings | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with open_hub(settings or Settings()) as hub, background.running(hub):
            end_streams_on_exit(hub)
            TABLE.precompute()
            gc.freeze()  # Or each full collection walks every imported module, while taps wait.
            yield {"hub": hub}

    app = FastAPI(
        title="Sandık",
        version="1",
        summary="Tallies, forecasts, projections and alerts of a live hand count.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    # Routes are tried in order, and most requests are taps.
    for router in sorted(_routers(api), key=lambda router: router is not tallies.router):
        app.include_router(router, responses={"4XX": _PROBLEM, 503: _PROBLEM})
    for router in _routers(pages):
        app.include_router(router, include_in_schema=False)
    problems.install(app)
    app.add_middleware(Edge)
    return app


def _routers(package: ModuleType) -> Iterator[APIRouter]:
    for module in pkgutil.iter_modules(package.__path__):
        yield importlib.import_module(f"{package.__name__}.{module.name}").router
