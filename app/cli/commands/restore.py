from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import DatabaseOption
from app.domain.errors import BadInput
from app.store.backups import restore
from app.store.database import Database


def command(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Written by `sandik backup`.")],
    database: DatabaseOption = "sandik.db",
) -> None:
    """Fill a new database, of either kind, from a backup."""
    if "://" not in database and (target := Path(database).expanduser()).exists() and target.samefile(file):
        raise BadInput(
            "same_file", "{file} is the backup itself. Give --database the name of a new file.", file=database
        )
    with closing(Database(database)) as opened:
        restore(file, opened)
    typer.echo(
        f"Restored {file}. Phones will resend what is newer.\n"
        "Links that were made since the backup do not work, and those revoked since then work again."
    )
