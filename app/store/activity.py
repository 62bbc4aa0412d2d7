"""When each invite was last heard from, and what it was doing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Table, select

from app.domain.presence import Presence
from app.store.sheets import sheets
from app.store.tallies import tallies


class Heard(NamedTuple):
    at: float
    invite: str
    doing: Presence
    box: str


def in_contest(
    connection: Connection, election: str, contest: str, rehearsal: bool, boxes: Sequence[str] | None = None
) -> list[Heard]:
    """One for each tally and each sheet in those boxes, or in all; oldest first."""

    def query(table: Table) -> Select[*tuple[Any, ...]]:
        found = select(*table.c["received_at", "invite", "box"])
        found = found.filter_by(election=election, contest=contest, rehearsal=rehearsal)
        return found if boxes is None else found.where(table.c.box.in_(boxes))

    handed_in = connection.execute(query(sheets).where(sheets.c.typed_by.is_(None)))
    heard = [Heard(at, invite, "sheet_sent", box) for at, invite, box in handed_in]
    done = {(each.invite, each.box) for each in heard}
    counted = query(tallies).add_columns(tallies.c.state["finished"].as_boolean())
    for at, invite, box, finished in connection.execute(counted):
        doing: Presence = "sheet_sent" if (invite, box) in done else "finished" if finished else "counting"
        heard.append(Heard(at, invite, doing, box))
    return sorted(heard)
