"""Whether anything has been reported yet, which decides what set-up may still take back."""

from sqlalchemy import Connection, select

from app.store.invites import invites
from app.store.sheets import sheets
from app.store.tallies import tallies


def has_evidence(connection: Connection, election: str, **values: object) -> bool:
    """Whether a tally or a sheet has these values in its columns."""
    return any(
        connection.execute(select(table.c.id).filter_by(election=election, **values).limit(1)).first()
        for table in (tallies, sheets)
    )


def is_watched(connection: Connection, election: str) -> bool:
    """Whether an observer has opened a link, and so may hold taps that have not arrived."""
    opened = select(invites.c.id).filter_by(election=election, role="observer")
    return connection.execute(opened.where(invites.c.opened_at.is_not(None)).limit(1)).first() is not None
