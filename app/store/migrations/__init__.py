"""Brings a database to this version's tables."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, exc

from app.domain.errors import BadInput, Overloaded
from app.store.database import Database, lock


def migrate(database: Database) -> None:
    try:
        database.write_now(_upgrade)
    except CommandError as error:
        raise BadInput("newer_database", "This database was made by a newer version of Sandık.") from error
    except (exc.DatabaseError, Overloaded) as error:
        cause = getattr(error.__cause__, "orig", error.__cause__)
        raise BadInput("unusable_database", "The database cannot be opened: {cause}", cause=cause) from error


def _upgrade(connection: Connection) -> None:
    lock(connection, "migrate")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "app.store:migrations")
    command.upgrade(config, "head")
