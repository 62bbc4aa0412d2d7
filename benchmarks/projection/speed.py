"""The time and memory of a whole refit: intervals for every region at every level, and every box's prior."""

import time
import tracemalloc

import numpy as np

from app.files.night import NightFiles
from app.stats.backtest import Backtest
from app.stats.night import Night
from app.stats.projection import project
from app.stats.replay import part_of
from benchmarks.projection.peer import SETUPS, run_peer

PART = 0.05


def seconds(night: Night) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        project(night)
        times.append(time.process_time() - start)
    return float(np.median(times))


def report_speed(files: NightFiles, peer_python: str | None) -> None:
    test = Backtest(files.night, files.order)
    print(f"A refit of {len(files.order):,} boxes")
    for part in (0.01, PART, 0.5, 0.99):
        moment = test.after(part)
        tracemalloc.start()
        project(moment)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"  {part:4.0%} finished: {seconds(moment):.2f} s, at most {peak / 1e9:.2f} GB (target 1.5)")

    districts = files.night.regions[:, -2]
    for every in (8, 4, 2, 1):
        smaller = Backtest(*part_of(files.night, files.order, districts % every == 0))
        boxes, taken = len(smaller.order), seconds(smaller.after(PART))
        print(f"  {boxes:7,} boxes: {taken:.2f} s, {taken / boxes * 1e6:.1f} µs a box (target: not growing)")

    if peer_python is None:
        print("  elex-model is not installed, so it was not timed; see --peer-python")
        return
    moment = test.after(PART)
    peer, own = run_peer(peer_python, files, moment, SETUPS[0])[1], seconds(moment)
    print(
        f"  At {PART:.0%}: elex-model {peer:.1f} s, Sandık {own:.2f} s, {peer / own:.0f} times faster (target 20)"
    )
