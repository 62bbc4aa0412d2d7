"""Runs `sandik` once for each line of its input, one run after the other, and prints each process id.

It forks from a process that has imported everything, since importing is most of a start.
"""

import os
import sys

from app.cli import main
from app.stats.runs import TABLE
from app.web.application import create_app

if __name__ == "__main__":
    import app.cli.commands.serve  # noqa: F401

    create_app()
    TABLE.precompute()
    while sys.stdin.readline():
        if (child := os.fork()) == 0:
            sys.stdout = sys.stderr
            main()
        print(child, flush=True)
        os.waitpid(child, 0)
