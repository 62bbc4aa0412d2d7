"""Reads the tallies and sheets of some boxes together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, or_, select, union

from app.domain.evidence import Evidence
from app.domain.sheet import Figures, Sheet
from app.domain.tally import Count, Tally
from app.store import bulk
from app.store.invites import invites
from app.store.sheets import sheets
from app.store.tallies import tallies

_AT_ONCE = 2_000


def _query(table: Table, *columns: str) -> Select[*tuple[Any, ...]]:
    # Few invites are excluded, so listing them once is cheaper than looking up each row's.
    excluded = or_(table.c.excluded, table.c.invite.in_(select(invites.c.id).where(invites.c.excluded)))
    return (
        select(*table.c["id", "box", "contest", "invite", *columns], table.c.rehearsal, excluded)
        .where(table.c.election == bindparam("election"), table.c.contest == bindparam("contest"))
        .where(table.c.box.in_(bindparam("boxes", expanding=True)))
    )


_TALLIES = _query(tallies, "stored", "state", "started_at", "received_at")
_SHEETS = _query(sheets, "figures", "started_at", "received_at", "status", "decided_at")
_REPORTED = select(
    union(
        *(
            select(table.c.box).where(
                table.c.election == bindparam("election"), table.c.contest == bindparam("contest")
            )
            for table in (tallies, sheets)
        )
    ).subquery()
)


def of_boxes(
    connection: Connection, election: str, contest: str, boxes: Sequence[str]
) -> dict[str, Evidence]:
    """By box id. A box of which nothing was reported gives empty evidence. An excluded invite's is excluded."""
    found: dict[str, Evidence] = defaultdict(Evidence)
    for start in range(0, len(boxes), _AT_ONCE):
        values = {"election": election, "contest": contest, "boxes": boxes[start : start + _AT_ONCE]}
        for tally, box, _, invite, stored, state, *rest in bulk.fetch(connection, _TALLIES, values):
            found[box].tallies.append(Tally(tally, box, contest, invite, stored, Count(**state), *rest))
        for sheet, box, _, invite, figures, *rest in bulk.fetch(connection, _SHEETS, values):
            found[box].sheets.append(Sheet(sheet, box, contest, invite, Figures(**figures), *rest))
    return found


def reported_boxes(connection: Connection, election: str, contest: str) -> list[str]:
    """The ids of the boxes that have a tally or a sheet."""
    return [box for (box,) in bulk.fetch(connection, _REPORTED, {"election": election, "contest": contest})]
