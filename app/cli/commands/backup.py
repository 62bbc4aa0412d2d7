from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import DatabaseOption
from app.store.backups import back_up
from app.store.migrations import existing


def command(
    file: Annotated[Path, typer.Argument(help="The new file to write.")],
    database: DatabaseOption = "sandik.db",
) -> None:
    """Copy all data, photos too, into one file. The server may go on running."""
    with existing(database) as opened:
        back_up(opened, file)
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds names and phone numbers.")
