"""Options that several commands take."""

from typing import Annotated

import typer

DatabaseOption = Annotated[
    str, typer.Option(envvar="SANDIK_DATABASE", help="A SQLite file's path or a postgresql:// URL.")
]
HostOption = Annotated[str, typer.Option(envvar="SANDIK_HOST", help="0.0.0.0 lets other devices in.")]
