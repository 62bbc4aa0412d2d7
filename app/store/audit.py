"""The trail of who changed what. It names invites by id alone, so that identities can be erased."""

import time
from collections.abc import Iterator, Sequence

from sqlalchemy import JSON, Column, Connection, Double, ForeignKey, Index, String, Table, or_, select

from app.store.listing import AnyRow
from app.store.schema import Serial, metadata

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("election", String(64), ForeignKey("elections.id"), nullable=False),
    Column("at", Double, nullable=False),
    Column("invite", String(64)),
    Column("action", String(64), nullable=False),
    Column("box", String(64)),
    Column("details", JSON, nullable=False),
    Index(None, "election", "id"),
)


def record(
    connection: Connection,
    election: str,
    invite: str | None,
    action: str,
    *,
    box: str | None = None,
    **details: object,
) -> None:
    """`invite` is None for a command run on the server."""
    row = {
        "election": election,
        "at": time.time(),
        "invite": invite,
        "action": action,
        "box": box,
        "details": details,
    }
    connection.execute(audit.insert(), row)


def newest_first(
    connection: Connection, election: str, before: int | None, box: str | None, topics: Sequence[str]
) -> Iterator[tuple[int, str | None, str | None]]:
    """The id, box and author of each entry, read only as far as they are asked for."""
    query = select(*audit.c["id", "box", "invite"]).where(audit.c.election == election)
    if box:
        query = query.where(audit.c.box == box)
    if topics:
        query = query.where(or_(*(audit.c.action.startswith(topic, autoescape=True) for topic in topics)))
    query, size = query.order_by(audit.c.id.desc()), 100
    while rows := connection.execute(
        (query.where(audit.c.id < before) if before else query).limit(size)
    ).all():
        yield from rows
        before, size = rows[-1].id, min(size * 4, 10_000)


def by_id(connection: Connection, ids: Sequence[int]) -> Sequence[AnyRow]:
    return connection.execute(select(audit).where(audit.c.id.in_(ids)).order_by(audit.c.id.desc())).all()
