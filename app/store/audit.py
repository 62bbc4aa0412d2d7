"""The trail of who changed what. It names invites by id alone, so that identities can be erased."""

import time

from sqlalchemy import JSON, Column, Connection, Double, ForeignKey, Index, String, Table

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
