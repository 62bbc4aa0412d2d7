"""Runs the application under uvicorn."""

import os
import socket

import uvicorn
from uvicorn.supervisors import Multiprocess

from app.services.settings import Settings
from app.services.streams import Streams


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open responses, and a live stream would never end by itself.
        self.lifespan.state["hub"].part(Streams).close()
        await super().shutdown(sockets)


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    # Workers are new processes, which find their settings in the environment.
    os.environ["SANDIK_DATABASE"] = settings.database
    os.environ["SANDIK_PUBLIC_URL"] = settings.public_url or ""
    config = uvicorn.Config(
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
    if workers == 1:
        Server(config).run()
    else:
        Multiprocess(config, Server(config).run, [config.bind_socket()]).run()
