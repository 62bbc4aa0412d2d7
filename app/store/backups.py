"""Backups. From either database a backup is one SQLite file, so it also carries data from one to the other."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    LargeBinary,
    MetaData,
    Result,
    Table,
    Text,
    cast,
    create_engine,
    exc,
    func,
    select,
)
from sqlalchemy.pool import NullPool

from app.domain.errors import BadInput, Conflict
from app.store import changes
from app.store.database import Database, lock
from app.store.elections import elections
from app.store.migrations import migrate, newest_revision, revision_of

_ROWS_AT_ONCE, _FILES_AT_ONCE = 5_000, 4


def back_up(database: Database, file: Path) -> None:
    """Copies one moment of the data, while the server goes on. The file appears only once it is whole."""
    if file.exists():
        raise Conflict("file_exists", "{file} is already there. Give the backup a new name.", file=str(file))
    if not file.parent.is_dir() or not os.access(file.parent, os.W_OK):
        raise BadInput(
            "no_folder", "{folder} is not a folder that can be written to.", folder=str(file.parent)
        )
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".sandik-") as folder:
        partial = Path(folder) / "backup"
        partial.touch(mode=0o600)
        if database.shared:
            with database.snapshot() as source, closing(Database(str(partial))) as copy:
                migrate(copy, revision_of(source) or "head")
                copy.write_now(copy_rows, source)
            with closing(sqlite3.connect(partial)) as opened:
                opened.execute(
                    "PRAGMA journal_mode = DELETE"
                )  # Or it could not be read from a read-only disk.
        else:
            with database.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.rename(file)


def restore(file: Path, database: Database) -> None:
    """All or nothing, into a database that holds no election. The file is never changed."""

    def replace_all(connection: Connection, source: Connection) -> None:
        lock(connection, "migrate")
        if connection.scalar(select(func.count()).select_from(elections)):
            raise Conflict(
                "database_in_use",
                "This database holds an election. Restore into a new one, so that nothing is lost.",
            )
        before, _ = changes.since(connection, None)
        copy_rows(connection, source)
        changes.start_afresh(connection, before)

    with _up_to_date(file) as source:
        migrate(database)
        database.write_now(replace_all, source)


@contextmanager
def _up_to_date(file: Path) -> Iterator[Connection]:
    with _reading(file) as source:
        if revision_of(source) == newest_revision():
            yield source
            return
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(file, Path(folder) / "backup")
        with closing(Database(str(copy))) as older:
            migrate(older)
            with older.snapshot() as source:
                yield source


@contextmanager
def _reading(file: Path) -> Iterator[Connection]:
    address = f"{file.resolve(strict=True).as_uri()}?mode=ro"
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(address, uri=True, isolation_level=None),
        poolclass=NullPool,
    )
    refusal = BadInput("not_a_backup", "{file} is damaged, or is no backup of Sandık.", file=str(file))
    with engine.connect() as source:
        try:
            source.exec_driver_sql("BEGIN")
            sound = source.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok" and revision_of(source)
        except exc.DatabaseError as error:
            raise refusal from error
        if not sound:
            raise refusal
        yield source


def copy_rows(target: Connection, source: Connection) -> None:
    """Replaces the target's rows with the source's. Both are at one revision, and at least one is SQLite."""
    # A PostgreSQL database may hold other programs' tables too.
    tables = MetaData()
    tables.reflect(target if target.dialect.name == "sqlite" else source)
    for table in reversed(tables.sorted_tables):
        target.execute(table.delete())
    for table in tables.sorted_tables:
        # JSON passes as text, unread.
        query = select(
            *(cast(column, Text) if isinstance(column.type, JSON) else column for column in table.c)
        )
        holds_files = any(isinstance(column.type, LargeBinary) for column in table.c)
        at_once = {"yield_per": _FILES_AT_ONCE if holds_files else _ROWS_AT_ONCE}
        _insert(target, table, source.execute(query, execution_options=at_once))


def _insert(target: Connection, table: Table, rows: Result[*tuple[Any, ...]]) -> None:
    quote = target.dialect.identifier_preparer.quote
    into = f"{quote(table.name)} ({', '.join(quote(column.name) for column in table.c)})"
    if target.dialect.name == "sqlite":
        for some in rows.partitions():
            target.exec_driver_sql(
                f"INSERT INTO {into} VALUES ({', '.join('?' * len(table.c))})", list(map(tuple, some))
            )
        return
    with closing(target.connection.cursor()) as cursor, cursor.copy(f"COPY {into} FROM STDIN") as copying:
        for row in rows:
            copying.write_row(row)
    if (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        target.execute(select(func.setval(sequence, func.greatest(func.max(serial), 1))))
