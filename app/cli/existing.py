"""Opens the database for a command that has no business making one."""

from pathlib import Path

from app.domain.errors import NotFound
from app.store.database import Database
from app.store.migrations import migrate


def open_existing(location: str) -> Database:
    if "://" not in location and not Path(location).expanduser().is_file():
        raise NotFound(
            "no_database", "There is no database at {path}. Give it with --database.", path=location
        )
    database = Database(location)
    migrate(database)
    return database
