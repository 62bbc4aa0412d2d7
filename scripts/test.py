"""Sets up what is needed and runs the tests. Arguments go to pytest; with none, two tests run at a time."""

import os
import sys

from environment import ROOT, become, prepare

if __name__ == "__main__":
    prepare("requirements-dev.txt")
    os.chdir(ROOT)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # As the commands do.
    become("pytest", *sys.argv[1:] or ["--numprocesses=2", "--dist=loadfile", "-ra"])
