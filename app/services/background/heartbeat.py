"""Lets viewers tell a quiet night from a dead connection, and ends the streams of revoked tokens."""

import asyncio
from contextlib import suppress

from app.services.hub import Hub
from app.services.streams import HEARTBEAT_SECONDS, Streams
from app.store.changes import Topic


async def run(hub: Hub) -> None:
    streams = hub.part(Streams)
    tokens_changed = asyncio.Event()

    def notice(_topic: Topic) -> None:
        tokens_changed.set()

    hub.feed.listen(("token",), notice)
    while True:
        # A crowd of volunteers signing in must not wake every viewer for each of them.
        await asyncio.sleep(1)
        with suppress(TimeoutError):
            await asyncio.wait_for(tokens_changed.wait(), HEARTBEAT_SECONDS - 1)
        tokens_changed.clear()
        streams.beat()
