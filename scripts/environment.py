"""The checkout's own virtual environment, with the locked versions. Needs only the standard library."""

import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def prepare(lock_name: str) -> None:
    """Installs the project and what the lock file lists, unless that has been done for this very list."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version.
        sys.exit("Sandık needs Python 3.11 or newer.")
    lock, installed = ROOT / "scripts" / lock_name, PROGRAMS.parent / lock_name
    if installed.exists() and installed.read_bytes() == lock.read_bytes():
        return
    print(
        "Installing into .venv. This takes a minute or two, the first time only.", file=sys.stderr, flush=True
    )
    venv.create(PROGRAMS.parent, with_pip=True, symlinks=os.name != "nt")
    install = [
        str(PROGRAMS / "python"),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-deps",
    ]
    if subprocess.call([*install, "--requirement", str(lock), "--editable", str(ROOT)], stdout=sys.stderr):
        sys.exit("The installation failed; pip's reason is above.")
    installed.write_bytes(lock.read_bytes())


def become(program: str, *arguments: str) -> NoReturn:
    """Hands over to one of the environment's programs, so that signals reach it."""
    command = [str(PROGRAMS / program), *arguments]
    if os.name == "nt":  # Its exec returns to the prompt while the program still runs.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
