"""Viewers of live routes, on loopback."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, closing
from itertools import zip_longest

import orjson

from benchmarks.load.phones import Phone, exchange


async def updates(port: int, path: str, token: str, encoding: str = "gzip") -> AsyncIterator[bytes]:
    """Each chunk of the stream, as it was sent."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**22)
    with closing(writer):
        headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nAccept-Encoding: {encoding}"
        head, body = await exchange(reader, writer, f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        if not head.startswith(b"HTTP/1.1 200"):
            raise SystemExit(f"{path} was refused: {body!r}")
        while length := int(await reader.readline(), 16):
            yield await reader.readexactly(length + 2)


async def watch(port: int, path: str, token: str) -> None:
    async with aclosing(updates(port, path, token)) as stream:
        async for _ in stream:
            pass


class Probe:
    """A phone, alone in its province, whose taps are timed from their sending until a map shows them."""

    def __init__(self, phone: Phone, province: str) -> None:
        self._phone, self._province = phone, province
        self._sent_at: list[float] = []
        self._shown_at: list[list[float]] = []

    async def tap(self, port: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            while True:
                self._sent_at.append(time.perf_counter())
                self._phone.acknowledge((await exchange(reader, writer, self._phone.request(1)))[1])
                await asyncio.sleep(0.37)

    async def watch(self, port: int, path: str, token: str) -> None:
        self._shown_at.append(shown_at := [])
        async with aclosing(updates(port, path, token, "identity")) as stream:
            async for update in stream:
                if update.startswith(b"data: "):
                    view = orjson.loads(update[6:])
                    [area] = [
                        each for each in (view["total"], *view["regions"]) if each["path"] == [self._province]
                    ]
                    shown_at += [time.perf_counter()] * (sum(area["counts"].values()) - len(shown_at))

    def delays(self) -> list[float]:
        """A tap that has not been shown counts with the time that it has waited so far."""
        now = time.perf_counter()
        return [
            shown - sent
            for shown_at in self._shown_at
            for sent, shown in zip_longest(self._sent_at, shown_at, fillvalue=now)
        ]
