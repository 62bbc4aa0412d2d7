"""Brings a database to this version's tables."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, exc

from app.domain.errors import BadInput, Overloaded
from app.store.database import Database, lock


def migrate(database: Database, revision: str = "head") -> None:
    try:
        with _explained():
            database.write_now(_upgrade, revision)
    except CommandError as error:
        raise BadInput("newer_database", "This database was made by a newer version of Sandık.") from error


@contextmanager
def existing(location: str) -> Iterator[Database]:
    """Opens a database as it is. A mistyped name is refused, where `Database` would begin an empty one."""
    with closing(Database(location, create=False)) as database, _explained():
        if database.read_now(revision_of) is None:
            raise BadInput("no_data", "This is no database of Sandık. Check --database.")
        yield database


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def newest_revision() -> str | None:
    return ScriptDirectory.from_config(_config()).get_current_head()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (exc.DatabaseError, Overloaded) as error:
        cause = getattr(error.__cause__, "orig", error.__cause__)
        raise BadInput("unusable_database", "The database cannot be opened: {cause}", cause=cause) from error


def _upgrade(connection: Connection, revision: str) -> None:
    lock(connection, "migrate")
    command.upgrade(_config(connection=connection), revision)


def _config(**attributes: object) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", "app.store:migrations")
    return config
