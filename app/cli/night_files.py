"""The files of a night, for the commands that read one."""

from pathlib import Path
from typing import Annotated

import typer

from app.files.night import NightFiles, read_night

BoxesFile = Annotated[Path, typer.Option(help="Table of boxes: the region levels, box, registered.")]
PreviousFile = Annotated[Path | None, typer.Option(help="Table of the previous result, by box or by area.")]
CountsFile = Annotated[Path, typer.Option(help="Table of the counts so far, with a column per choice.")]


def load_night(boxes: Path, previous: Path | None, counts: Path) -> NightFiles:
    """Reads the files, and lists on standard error the choices read and whatever was left out."""
    files = read_night(boxes, previous, counts)
    typer.echo("\n".join(files.report), err=True)
    return files
