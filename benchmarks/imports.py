"""Imports a country's files into a running server while taps flow, and a tenth of them for comparison."""

import argparse
import gzip
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from app.client import ApiError, Client
from app.files.export import xlsx_blocks
from app.files.source import MAX_BYTES
from tests.support.server import ADMIN_TOKEN, Election, Server, numbered

TAPPERS, TAPS_A_SECOND = 4, 100
LEVELS = ["province", "district", "neighbourhood"]
FIRST_BOX = {"id": "b1", "path": ["TEST", "TEST", "TEST"], "number": "1"}


@dataclass
class Watch:
    waits: list[float] = field(default_factory=list)
    peak: int = 0
    seconds: float = 0
    cpu: float = 0

    def taps(self) -> str:
        median, p99, worst = np.percentile(self.waits, [50, 99, 100]) * 1000
        return f"{len(self.waits):,} taps: median {median:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms"


@contextmanager
def watched(election: Election, tappers: int) -> Iterator[Watch]:
    """Samples the server's memory, and keeps taps coming into the election that is being imported."""
    watch, over, process = Watch(), threading.Event(), psutil.Process(election.server.process.pid)

    def tap() -> None:
        tally, seq = uuid.uuid4(), 0
        while not over.wait(TAPPERS / TAPS_A_SECOND):
            seq, sent = seq + 1, time.perf_counter()
            assert election.send(numbered("AB"[seq % 3 % 2], first=seq), tally=tally).json()["stored"] == seq
            watch.waits.append(time.perf_counter() - sent)

    def sample() -> None:
        while not over.wait(0.02):
            watch.peak = max(watch.peak, sum(it.memory_info().rss for it in (process, *process.children())))

    with ThreadPoolExecutor(tappers + 1) as pool:
        running = [pool.submit(job) for job in (sample, *[tap] * tappers)]
        start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
        try:
            yield watch
        finally:
            watch.seconds, watch.cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
            over.set()
        for job in running:
            job.result()


@contextmanager
def fresh_election() -> Iterator[tuple[Election, Client]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "sandik.db") as server,
        Client(server.url, ADMIN_TOKEN, timeout=300) as client,
    ):
        yield server.election([FIRST_BOX], levels=LEVELS), client


def set_up(election: Election, client: Client, boxes: bytes, previous: bytes) -> int:
    client.import_file(election.id, "boxes", boxes)
    client.import_file(election.id, "previous", previous, accept_suggestions=True)
    # Not done before the server has unpacked both for use.
    found = client.setup(election.id).contests["president"].previous
    assert found is not None
    return found.by_box + found.by_area


def first_tenth(table: bytes) -> bytes:
    lines = table.splitlines(keepends=True)
    return b"".join(lines[: len(lines) // 10 + 1])


def ten_times(table: bytes) -> bytes:
    header, *lines = table.splitlines(keepends=True)
    return header + b"".join(b"%d %s" % (copy, line) for copy in range(10) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="The folder that holds nights/")
    parser.add_argument("--large", action="store_true", help="Also ten Turkeys: a minute more, and 5 GB")
    arguments = parser.parse_args()
    night = arguments.data / "nights" / "turkey-2023-runoff"
    boxes, previous, results = (
        gzip.decompress((night / f"{name}.csv.gz").read_bytes()) for name in ("boxes", "previous", "results")
    )

    with fresh_election() as (election, client):
        with watched(election, TAPPERS) as idle:
            time.sleep(2)
        print(f"No import: {idle.taps()}")
        with watched(election, TAPPERS) as busy:
            count = set_up(election, client, boxes, previous)
        print(f"Boxes and previous results of {count:,} boxes: {busy.seconds:.1f} s (target 20)")
        print(f"  peak memory {busy.peak / 1e6:.0f} MB (target 1,000); {busy.taps()}")
        columns = [f"#{place}=choice:{choice}" for place, choice in ((6, "A"), (7, "B"))]
        with watched(election, TAPPERS) as busy:
            client.import_file(election.id, "official", results, column=columns)
        print(f"Official results: {busy.seconds:.1f} s, {busy.peak / 1e6:.0f} MB; {busy.taps()}")

        too_large = gzip.compress(b"1\n" * (MAX_BYTES // 2 + 1), 1)
        start = time.perf_counter()
        try:
            client.import_file(election.id, "boxes", too_large)
        except ApiError as error:
            print(f"A gzip past the limit: {error.code} after {time.perf_counter() - start:.2f} s")

    sizes = [("a tenth", first_tenth), ("all", bytes), *[("ten times all", ten_times)] * arguments.large]
    before = None
    for name, resized in sizes:
        tables = resized(boxes), resized(previous)
        with fresh_election() as (election, client), watched(election, 0) as alone:
            set_up(election, client, *tables)
        growth = f": {alone.cpu / before:.1f}× (target about 10)" if before else ""
        print(f"Without taps, {name}: {alone.peak / 1e6:.0f} MB, {alone.cpu:.2f} s of CPU{growth}")
        before = alone.cpu

    header, *rows = (line.split(",") for line in boxes.decode().splitlines() if '"' not in line)
    workbook = b"".join(xlsx_blocks(header, ([*row[:3], *map(int, row[3:])] for row in rows)))
    with fresh_election() as (election, client), watched(election, TAPPERS) as busy:
        client.import_file(election.id, "boxes", workbook)
    print(f"The boxes as xlsx: {busy.seconds:.1f} s, {busy.peak / 1e6:.0f} MB; {busy.taps()}")


if __name__ == "__main__":
    main()
