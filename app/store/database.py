"""Connections and transactions, on SQLite or PostgreSQL."""

import asyncio
import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from app.domain.errors import BadInput, Overloaded
from app.store import changes

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

logger = logging.getLogger(__name__)

_READERS = 6
_POSTGRESQL_WRITERS = 3
_ATTEMPTS = 4
_DEADLOCK = "40P01"


class Database:
    """Runs functions of a connection on threads of its own, so that the event loop never waits for a disk."""

    def __init__(self, location: str) -> None:
        """`location` is a SQLite file's path or a postgresql:// URL."""
        self.engine = _engine(location)
        self.shared = self.engine.dialect.name == "postgresql"
        """Whether other workers may be serving the same data."""
        self._readers = ThreadPoolExecutor(_READERS, "read")
        # SQLite has one writer. A queue serves writes in turn, where its own lock would let some starve.
        self._writers = ThreadPoolExecutor(_POSTGRESQL_WRITERS if self.shared else 1, "write")

    async def read(self, query: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        return await asyncio.wrap_future(self._readers.submit(lambda: self.read_now(query, *arguments)))

    async def write(self, change: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        """Returns once `change` is durably committed.

        A transaction that loses a race with another worker is run again, so `change` should look before it
        inserts, and do nothing outside the database.
        """
        return await asyncio.wrap_future(self._writers.submit(lambda: self.write_now(change, *arguments)))

    def read_now(self, query: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        with self.connect() as connection:
            return query(connection, *arguments)

    def write_now(self, change: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        attempt = 1
        while True:
            with self.connect() as connection:
                try:
                    with self._transaction(connection):
                        return change(connection, *arguments)
                except exc.DBAPIError as error:
                    raced = (
                        isinstance(error, exc.IntegrityError)
                        or getattr(error.orig, "sqlstate", None) == _DEADLOCK
                    )
                    if not raced or attempt == _ATTEMPTS:
                        raise
            attempt += 1

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        topics: set[changes.Topic] = set()
        connection.info["topics"] = topics
        with connection.begin():
            if not self.shared:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield
            if topics:
                changes.publish(connection, topics)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            logger.warning("The database cannot be used: %s", getattr(error, "orig", error))
            raise Overloaded(
                "database_unavailable", "The database is not available. Try again shortly."
            ) from error

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def lock(connection: Connection, name: str) -> None:
    """Waits for other workers' transactions of this name. On SQLite every write has waited already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(lock_number(name))))


def lock_number(name: str) -> int:
    return zlib.crc32(f"sandik {name}".encode())


def _engine(location: str) -> Engine:
    options: dict[str, Any] = {
        "json_serializer": lambda value: orjson.dumps(value).decode(),
        "json_deserializer": orjson.loads,
        "pool_size": _READERS + _POSTGRESQL_WRITERS,
        # Parameters hold names and phone numbers, which must stay out of logged errors.
        "hide_parameters": True,
    }
    if location.startswith(("postgresql://", "postgres://")):
        url = make_url(location).set(drivername="postgresql+psycopg")
        return create_engine(url, connect_args={"connect_timeout": 5}, **options)
    if "://" in location:
        raise BadInput("bad_database", "The database must be a SQLite file's path or a postgresql:// URL.")
    path = Path(location).expanduser().resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Who watches which box is sensitive. SQLite gives its journal files the mode of this one.
    if not path.exists():
        path.touch(mode=0o600)
    # The driver's own BEGIN comes too late to make a read and the write after it one transaction.
    arguments = {"isolation_level": None, "timeout": 30}
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=arguments, **options)
    event.listen(engine, "connect", _make_durable)
    return engine


def _make_durable(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
