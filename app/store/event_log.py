"""Walks the whole log of an election, tally by tally."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from app.store.invites import invites
from app.store.listing import AnyRow
from app.store.tallies import batches, tallies, tally_key


def tallies_from(connection: Connection, election: str, tally: str, limit: int) -> Sequence[AnyRow]:
    """In order of key, from this one on."""
    query = select(
        *tallies.c["key", "id", "election", "contest", "box", "invite", "rehearsal", "stored"],
        (tallies.c.excluded | invites.c.excluded).label("excluded"),
        invites.c.name,
    ).join(invites, invites.c.id == tallies.c.invite)
    # The election is tested as an expression, or SQLite would go by its index and sort all tallies for each page.
    query = query.where(tallies.c.key >= tally_key(election, tally), tallies.c.election + "" == election)
    return connection.execute(query.order_by(tallies.c.key).limit(limit)).all()


def batches_of(connection: Connection, keys: Sequence[str]) -> dict[str, list[AnyRow]]:
    """By tally, in order."""
    query = select(*batches.c["tally", "received_at", "events"]).where(batches.c.tally.in_(keys))
    found: dict[str, list[AnyRow]] = {key: [] for key in keys}
    for row in connection.execute(query.order_by(batches.c.tally, batches.c.last_seq)):
        found[row.tally].append(row)
    return found


def events_by_box(connection: Connection, election: str, contest: str | None) -> Sequence[AnyRow]:
    query = select(tallies.c.box, func.sum(tallies.c.stored)).where(tallies.c.election == election)
    if contest:
        query = query.where(tallies.c.contest == contest)
    return connection.execute(query.group_by(tallies.c.box)).all()
