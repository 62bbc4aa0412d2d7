import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SANDIK = [sys.executable, "-m", "app"]


def sandik(*arguments, **options):
    """Runs the command as a user would, and returns the finished process."""
    return subprocess.run(
        [*SANDIK, *map(str, arguments)],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )
