"""Reads the tallies that one invite has sent."""

from sqlalchemy import Connection, bindparam, select

from app.domain.tally import Count, Tally
from app.store.tallies import tallies

_OF_INVITE = (
    select(*tallies.c["id", "box", "contest", "stored", "state"])
    .add_columns(*tallies.c["started_at", "received_at", "rehearsal", "excluded"])
    .where(tallies.c.invite == bindparam("invite"))
    .order_by(tallies.c.started_at, tallies.c.id)
)


def of_invite(connection: Connection, invite: str) -> list[Tally]:
    """Oldest first, which is the order in which they supersede each other."""
    return [
        Tally(tally, box, contest, invite, stored, Count(**state), *rest)
        for tally, box, contest, stored, state, *rest in connection.execute(_OF_INVITE, {"invite": invite})
    ]
