"""Writes the lock files from pyproject.toml, for every platform. Arguments such as --upgrade go to uv."""

import subprocess
import sys

from environment import ROOT

COMPILE = "uv pip compile pyproject.toml --quiet --universal --python-version=3.11 --no-header --no-annotate"

if __name__ == "__main__":
    for options in (
        "--output-file=scripts/requirements.txt",
        "--output-file=scripts/requirements-dev.txt --extra=dev --constraints=scripts/requirements.txt",
    ):
        subprocess.run([*COMPILE.split(), *options.split(), *sys.argv[1:]], cwd=ROOT, check=True)
