"""Times every page, route and command on a small election and on the national one, and lists the slowest first.

python -m benchmarks.timings [routes | commands]
"""

import argparse
import tempfile
import time
from pathlib import Path

from app.cli.demo.observer import ELECTION
from benchmarks.load.calls import ROUTES, call_all
from benchmarks.load.country import TURKEY
from benchmarks.load.evening import Evening, evening
from tests.support.command import sandik

_SMALL = 500

Seconds = dict[str, list[float]]


def routes(night: Evening) -> Seconds:
    """What only reads is called twice, and shown with both times."""
    calls = call_all(night)
    for route in sorted(set(ROUTES) - calls.called):
        print(f"Not timed: {route}")
    return calls.seconds


def commands(night: Evening) -> Seconds:
    """`serve` is timed until it answers. `demo` has no size, and `backtest` has a benchmark of its own."""
    folder, server = night.folder, night.election.server
    files = [
        f"--{option}={folder / name}.csv"
        for option, name in [("boxes", "boxes"), ("previous", "previous"), ("counts", "results")]
    ]
    live, restored = f"--database={server.database}", f"--database={folder / 'restored.db'}"
    server.stop()
    began = time.perf_counter()
    server.start()
    seconds = {"serve": [time.perf_counter() - began]}
    server.stop()
    for arguments in [
        ["--help"],
        ["forecast", "--size=350", "--counts=A=24,B=76"],
        ["project", *files, "--json"],
        ["screen", *files, f"--out={folder / 'screened.csv'}"],
        ["roc", folder / "scores.csv", "--json"],
        ["setup", "new", "--contest=vote=A,B", *files[:2], live],
        ["import", "new", "official", folder / "results.csv", live],
        ["backup", folder / "backup", live],
        ["restore", folder / "backup", restored],
        ["verify", restored],
        ["admin", restored],
        ["setup", ELECTION, "--phase=closed", restored],
        ["forget", ELECTION, "--yes", restored],
    ]:
        began = time.perf_counter()
        done = sandik(*arguments)
        seconds.setdefault(str(arguments[0]), []).append(time.perf_counter() - began)
        if done.returncode:
            print(f"{arguments[0]} failed: {done.stderr[-300:]}")
    return seconds


def _shown(seconds: list[float]) -> str:
    return " / ".join(f"{each * 1000:,.0f}" for each in seconds)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (routes, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="routes")
    parser.add_argument("--boxes", type=int, default=TURKEY, help="of the large election")
    options = parser.parse_args()
    measured = []
    for size in (_SMALL, options.boxes):
        with (
            tempfile.TemporaryDirectory(prefix="sandik-benchmark-") as temporary,
            evening(Path(temporary), size) as ready,
        ):
            measured.append(parts[options.part](ready))
    small, large = measured
    print(f"{'ms (first call / second call)':76}{f'{_SMALL} boxes':>14}{f'{options.boxes:,} boxes':>18}")
    for name in sorted(large, key=lambda name: -max(large[name])):
        print(f"{name:76}{_shown(small[name]):>14}{_shown(large[name]):>18}")
