"""The files of a night, for the commands that read one."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.tables import load
from app.files.night import NightFiles, read_night
from app.files.source import CODE_PAGE

BoxesFile = Annotated[Path, typer.Option(help="Table of boxes: the region levels, box, registered.")]
PreviousFile = Annotated[Path | None, typer.Option(help="Table of the previous result, by box or by area.")]
CountsFile = Annotated[Path, typer.Option(help="Table of the counts so far, with a column per choice.")]
SkipUnmatched = Annotated[
    bool, typer.Option("--skip-unmatched", help="Leave out all counts that match no box, however many.")
]


def load_night(
    boxes: Path,
    previous: Path | None,
    counts: Path,
    columns: list[str] | None = None,
    encoding: str = CODE_PAGE,
    skip_unmatched: bool = False,
) -> NightFiles:
    """Reads the files, and lists on standard error the choices read and whatever was left out."""
    files = read_night(
        load(boxes, encoding),
        load(previous, encoding) if previous else None,
        load(counts, encoding),
        columns or (),
        skip_unmatched=skip_unmatched,
    )
    typer.echo("\n".join(files.report), err=True)
    return files
