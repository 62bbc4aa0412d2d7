"""When each invite was last heard from, and what it was doing."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Table, bindparam, select

from app.domain.presence import Presence
from app.store import bulk
from app.store.sheets import sheets
from app.store.tallies import tallies


class Heard(NamedTuple):
    at: float
    invite: str
    doing: Presence
    box: str


@cache
def _queries(in_some_boxes: bool) -> tuple[bulk.Query, bulk.Query]:
    def query(table: Table) -> bulk.Query:
        found = select(*table.c["received_at", "invite", "box"])
        found = found.filter_by(**{name: bindparam(name) for name in ("election", "contest", "rehearsal")})
        return found.where(table.c.box.in_(bindparam("boxes", expanding=True))) if in_some_boxes else found

    finished = tallies.c.state["finished"].as_boolean()
    return query(sheets).where(sheets.c.typed_by.is_(None)), query(tallies).add_columns(finished)


def in_contest(
    connection: Connection, election: str, contest: str, rehearsal: bool, boxes: Sequence[str] | None = None
) -> list[Heard]:
    """One for each tally and each sheet in those boxes, or in all; oldest first."""
    values = {"election": election, "contest": contest, "rehearsal": rehearsal, "boxes": boxes}
    handed_in, counted = (bulk.fetch(connection, query, values) for query in _queries(boxes is not None))
    heard = [Heard(at, invite, "sheet_sent", box) for at, invite, box in handed_in]
    done = {(each.invite, each.box) for each in heard}
    for at, invite, box, finished in counted:
        doing: Presence = "sheet_sent" if (invite, box) in done else "finished" if finished else "counting"
        heard.append(Heard(at, invite, doing, box))
    return sorted(heard)
