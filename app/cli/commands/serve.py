from contextlib import closing
from typing import Annotated

import typer

from app.cli.options import DatabaseOption
from app.domain.errors import BadInput
from app.services.invites import link
from app.services.settings import Settings
from app.services.tokens import ensure_admin
from app.store.database import Database
from app.store.migrations import migrate
from app.web.server import serve


def command(
    port: Annotated[int, typer.Option(min=1, max=65535, envvar="SANDIK_PORT")] = 8000,
    host: Annotated[
        str, typer.Option(envvar="SANDIK_HOST", help="0.0.0.0 lets other devices in.")
    ] = "127.0.0.1",
    database: DatabaseOption = "sandik.db",
    workers: Annotated[
        int, typer.Option(min=1, envvar="SANDIK_WORKERS", help="More than one needs PostgreSQL.")
    ] = 1,
) -> None:
    """Migrate the database, then serve."""
    settings = Settings(database=database)
    with closing(Database(database)) as store:
        if workers > 1 and not store.shared:
            raise BadInput(
                "sqlite_workers", "SQLite serves one worker. For more, give a postgresql:// database."
            )
        migrate(store)
        given = settings.admin_token.get_secret_value() if settings.admin_token else None
        made = store.write_now(ensure_admin, given)
    address = settings.public_url or f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
    typer.echo(f"Sandık is starting at {address}")
    if made:
        typer.echo(
            f"Admin token, shown only this once: {made}\nSign in with it: {link(address, 'admin', made)}"
        )
    serve(settings, host, port, workers)
