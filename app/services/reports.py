"""Taking in sheets and incidents. Each has an id that its device made, so sending it again changes nothing."""

import time
from dataclasses import replace

from sqlalchemy import Connection, select

from app.domain.box import Box
from app.domain.clock import happened_at
from app.domain.election import Contest
from app.domain.errors import BadInput, Conflict, Forbidden, TooLarge
from app.domain.limits import MAX_BALLOTS
from app.domain.sheet import Figures, Sheet, SheetStatus
from app.schemas.reports import FiguresIn, Held, IncidentIn, IncidentReceipt, SheetIn, SheetReceipt
from app.services.access import Access
from app.store import decisions, incidents, photos, sheets
from app.store.listing import AnyRow

MAX_VERSIONS = 100
MAX_INCIDENTS = 1_000
_MOMENT = 0.001


def check_resent(access: Access, held: AnyRow, **content: object) -> None:
    if held.invite != access.invite.id:
        raise Forbidden("not_owner", "This id belongs to another invite.")
    if any(getattr(held, name) != value for name, value in content.items()):
        raise Conflict("conflict", "Something else is already stored under the id “{id}”.", id=held.id)


def _check_may_report(connection: Connection, access: Access, box: Box) -> None:
    """An observer who has been moved may still hand in what they made at their former box."""
    if not access.invite.scope.covers(box) and not decisions.has_reported(
        connection, access.invite.id, box.id
    ):
        raise Forbidden("out_of_scope", "Your link does not cover this box.")


def checked_figures(given: FiguresIn, contest: Contest) -> Figures:
    for choice in given.counts or ():
        if choice not in contest.choices:
            raise BadInput(
                "unknown_choice", "“{choice}” is not a choice in this contest.", choice=choice[:200]
            )
    figures = given.figures()
    if figures.as_count().ballots > MAX_BALLOTS:
        raise BadInput("too_many_ballots", "A box holds at most {limit} ballots.", limit=MAX_BALLOTS)
    return figures


def sheet_receipt(sheet_id: str, status: SheetStatus, figures: Figures) -> SheetReceipt:
    return SheetReceipt(
        id=sheet_id, status=status, failed_sums=figures.failed_sums(), warnings=figures.warnings()
    )


async def receive_sheet(
    access: Access, box_id: str, contest_id: str, sheet_id: str, given: SheetIn
) -> SheetReceipt:
    election, now = access.election, time.time()
    box = access.directory.box(box_id)
    contest = access.contest_in(box, contest_id)
    figures = checked_figures(given, contest)
    if figures.counts is None and not given.photos:
        raise BadInput("empty_sheet", "A sheet needs its votes or a photo.")
    at = happened_at(given.at, given.sent_at, now)
    sheet = Sheet(
        sheet_id,
        box.id,
        contest.id,
        access.invite.id,
        figures,
        at,
        now,
        rehearsal=election.is_rehearsal(at, given.rehearsal),
        excluded=election.is_late(at),
        replaces=given.replaces,
    )

    def store(connection: Connection) -> AnyRow | None:
        decisions.lock_box(connection, election.id, box.id)
        if held := sheets.find(connection, election.id, sheet.id):
            content = {"figures": vars(figures), "photos": given.photos, "note": given.note or None}
            check_resent(access, held, reported_box=box.id, contest=contest.id, **content)
            return held
        _check_may_report(connection, access, box)
        placed = _among_versions(connection, election.id, sheet)
        position = access.directory.positions[placed.box]
        more = {"photos": given.photos, "note": given.note or None, "reported_box": box.id}
        sheets.add(connection, election.id, placed, position, **more)
        return None

    held = await access.hub.write(store)
    return sheet_receipt(sheet.id, held.status if held else sheet.status, figures)


def _among_versions(connection: Connection, election: str, sheet: Sheet) -> Sheet:
    """A correction goes where its sheet was moved, and comes after it however the network delayed either."""
    corrected = sheets.find(connection, election, sheet.replaces) if sheet.replaces else None
    own = (sheet.invite, sheet.contest, sheet.box)
    if corrected and (corrected.invite, corrected.contest, corrected.reported_box) == own:
        decisions.lock_box(connection, election, corrected.box)
        sheet = replace(
            sheet, box=corrected.box, started_at=max(sheet.started_at, corrected.started_at + _MOMENT)
        )
    others = sheets.of_box(connection, election, sheet.contest, sheet.box)
    versions = [row for row in others if row.invite == sheet.invite]
    if len(versions) >= MAX_VERSIONS:
        raise TooLarge("too_many_versions", "A sheet has at most {limit} versions.", limit=MAX_VERSIONS)
    corrections = [row.started_at - _MOMENT for row in versions if row.replaces == sheet.id]
    return replace(sheet, started_at=min([sheet.started_at, *corrections]))


async def receive_incident(access: Access, incident_id: str, given: IncidentIn) -> IncidentReceipt:
    election, directory, now = access.election, access.directory, time.time()
    box = directory.box(given.box) if given.box else None
    position = (
        directory.positions[box.id]
        if box
        else int(access.invite.scope.mask(directory).argmax())
        if directory.boxes
        else 0
    )
    at = happened_at(given.at, given.sent_at, now)
    content = {
        "box": given.box,
        "category": given.category,
        "note": given.note or None,
        "photos": given.photos,
    }

    def store(connection: Connection) -> IncidentReceipt:
        if held := incidents.find(connection, election.id, incident_id):
            check_resent(access, held, **content)
            return IncidentReceipt(id=incident_id, status=held.status)
        if box:
            _check_may_report(connection, access, box)
        if incidents.sent_by(connection, access.invite.id) >= MAX_INCIDENTS:
            raise TooLarge(
                "too_many_incidents", "One link may report {limit} incidents.", limit=MAX_INCIDENTS
            )
        incidents.add(
            connection,
            election.id,
            id=incident_id,
            invite=access.invite.id,
            position=position,
            # By the time alone: a phone that has missed the end of the rehearsal must still reach someone.
            rehearsal=election.is_rehearsal(at, None),
            started_at=at,
            received_at=now,
            **content,
        )
        return IncidentReceipt(id=incident_id, status="open")

    return await access.hub.write(store)


def held_of(connection: Connection, access: Access, asked: Held) -> Held:
    """Those of the caller's that the server has."""
    found = {}
    for table in (sheets.sheets, photos.photos, incidents.incidents):
        query = select(table.c.id).filter_by(election=access.election.id, invite=access.invite.id)
        found[table.name] = list(connection.scalars(query.where(table.c.id.in_(getattr(asked, table.name)))))
    return Held(**found)
