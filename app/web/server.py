"""Runs the application under uvicorn."""

import os

import uvicorn

from app.services.settings import Settings


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    # Workers are new processes, which find their settings in the environment.
    os.environ["SANDIK_DATABASE"] = settings.database
    os.environ["SANDIK_PUBLIC_URL"] = settings.public_url or ""
    uvicorn.run(
        "app.web.application:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=30,
    )
