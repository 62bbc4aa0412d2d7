"""Photos. They are kept in the database, so that any worker serves them and one backup holds them."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    bindparam,
    func,
    select,
)

from app.store.listing import AnyRow, fetch_rows
from app.store.schema import metadata

photos = Table(
    "photos",
    metadata,
    Column("election", String(64), ForeignKey("elections.id"), primary_key=True),
    Column("id", String(64), primary_key=True),
    Column("invite", String(64), ForeignKey("invites.id"), nullable=False),
    Column("sha256", String(64), nullable=False),
    # Set once `original` has lost its metadata. `sha256` stays that of the file as it was received.
    Column("cleaned_sha256", String(64)),
    Column("media_type", String(32), nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("rehearsal", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("received_at", Double, nullable=False),
    # Last, since SQLite walks through a row to reach a column.
    Column("thumbnail", LargeBinary, nullable=False),
    Column("original", LargeBinary, nullable=False),
    Index(None, "invite", "bytes"),
)

_FACTS = select(*(column for column in photos.c if column.name not in ("thumbnail", "original"))).where(
    photos.c.election == bindparam("election"), photos.c.id.in_(bindparam("ids", expanding=True))
)


def facts(connection: Connection, election: str, ids: Collection[str]) -> dict[str, AnyRow]:
    """All but the pictures, of those that have arrived."""
    rows = fetch_rows(connection, _FACTS, {"election": election, "ids": list(ids)}) if ids else []
    return {row.id: row for row in rows}


def content(
    connection: Connection, election: str, photo: str, which: Literal["thumbnail", "original"]
) -> AnyRow | None:
    """The bytes, and the original's media type."""
    query = select(photos.c[which], photos.c.media_type)
    return connection.execute(query.where(photos.c.election == election, photos.c.id == photo)).first()


def sent_by(connection: Connection, invite: str) -> tuple[int, int]:
    """How many photos, and how many bytes."""
    query = select(func.count(), func.coalesce(func.sum(photos.c.bytes), 0)).where(photos.c.invite == invite)
    count, size = connection.execute(query).one()
    return count, size
