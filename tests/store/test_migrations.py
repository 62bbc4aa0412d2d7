import importlib
import pkgutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from app import store
from app.domain.errors import BadInput
from app.store.database import Database
from app.store.migrations import migrate
from app.store.schema import metadata


def test_migrations_make_the_declared_tables(database):
    for module in pkgutil.iter_modules(store.__path__):
        importlib.import_module(f"app.store.{module.name}")
    migrate(database)  # A second time changes nothing.
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused(database):
    database.write_now(
        lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = 'next'"))
    )
    with pytest.raises(BadInput, match="newer version"):
        migrate(database)


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "boxes.csv"
    path.write_text("province,box\n" * 100)
    with closing(Database(str(path))) as database, pytest.raises(BadInput, match="not a database"):
        migrate(database)
    assert path.read_text() == "province,box\n" * 100
