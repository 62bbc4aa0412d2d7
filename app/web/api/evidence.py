from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from app.schemas.common import Id
from app.schemas.evidence import (
    AuditFilter,
    AuditTrail,
    BoxEvidence,
    IncidentChange,
    IncidentFilter,
    IncidentOut,
    Incidents,
    SheetDecision,
    SheetFilter,
    SheetOut,
    Sheets,
    TallyDecision,
)
from app.schemas.reports import TypedIn
from app.services import audit, decisions, evidence, incidents
from app.services.access import Access
from app.services.photos import Copy, picture
from app.store.listing import AnyRow
from app.web.api import BOX_CONTEST, ELECTION
from app.web.auth import Coordinator, Reader
from app.web.live import EventStream, live

router = APIRouter(tags=["Evidence"])

_PICTURE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/*": {}}}}}


async def _picture(access: Access, report: AnyRow, photo: str, copy: Copy) -> Response:
    content, media_type = await picture(access, report, photo, copy)
    headers = {"Cache-Control": "private, max-age=3600"}
    if copy == "original":
        headers = {
            "Content-Disposition": f'attachment; filename="{photo}.{media_type.removeprefix("image/")}"'
        }
    return Response(content, media_type=media_type, headers=headers)


@router.get(BOX_CONTEST + "/evidence")
async def box_evidence(access: Reader, box: str, contest: str) -> BoxEvidence:
    found = access.box(box)
    return await access.hub.database.read(
        evidence.box_evidence, access, access.contest_in(found, contest), found
    )


@router.get(ELECTION + "/sheets")
async def list_sheets(access: Coordinator, wanted: Annotated[SheetFilter, Query()]) -> Sheets:
    """One queue of sheets, and the length of each."""
    return await access.hub.database.read(evidence.list_sheets, access, wanted)


@router.get(ELECTION + "/sheets/{sheet}")
async def get_sheet(access: Reader, sheet: Id) -> SheetOut:
    return await access.hub.database.read(evidence.one_sheet, access, sheet)


@router.patch(ELECTION + "/sheets/{sheet}")
async def decide_sheet(access: Coordinator, sheet: Id, decision: SheetDecision) -> SheetOut:
    """Accepts, rejects, excludes or moves a sheet, or takes that back."""
    await access.hub.write(decisions.decide_sheet, access, sheet, decision)
    return await get_sheet(access, sheet)


@router.put(ELECTION + "/sheets/{sheet}/versions/{version}")
async def type_in_sheet(access: Coordinator, sheet: Id, version: Id, given: TypedIn) -> SheetOut:
    """Adds a version with the sheet's photos and these figures. The caller makes its id."""
    await access.hub.write(decisions.type_in, access, sheet, version, given)
    return await get_sheet(access, version)


@router.get(ELECTION + "/sheets/{sheet}/photos/{photo}", **_PICTURE)
async def sheet_photo(access: Reader, sheet: Id, photo: Id, copy: Copy = "shown") -> Response:
    """Only the original carries metadata, and only coordinators get it."""
    return await _picture(
        access, await access.hub.database.read(evidence.sheet_in_scope, access, sheet), photo, copy
    )


@router.patch(ELECTION + "/tallies/{tally}", status_code=204)
async def decide_tally(access: Coordinator, tally: Id, decision: TallyDecision) -> None:
    """Excludes or moves a tally, or takes that back. Its phone goes on sending as before."""
    await access.hub.write(decisions.decide_tally, access, tally, decision)


@router.get(ELECTION + "/incidents")
async def list_incidents(access: Coordinator, wanted: Annotated[IncidentFilter, Query()]) -> Incidents:
    return await access.hub.database.read(incidents.list_incidents, access, wanted)


@router.get(ELECTION + "/incidents/live", response_class=EventStream)
async def follow_incidents(
    request: Request, access: Coordinator, wanted: Annotated[IncidentFilter, Query()]
) -> EventStream:
    topics = [("incidents", access.election.id), ("photos", access.election.id)]
    return live(request, access, topics, lambda now: list_incidents(now, wanted), pause=1)


@router.patch(ELECTION + "/incidents/{incident}")
async def change_incident(access: Coordinator, incident: Id, change: IncidentChange) -> IncidentOut:
    """Assigns, closes or reopens it."""
    return await access.hub.write(incidents.change_incident, access, incident, change)


@router.get(ELECTION + "/incidents/{incident}/photos/{photo}", **_PICTURE)
async def incident_photo(access: Coordinator, incident: Id, photo: Id, copy: Copy = "shown") -> Response:
    report = await access.hub.database.read(incidents.incident_in_scope, access, incident)
    return await _picture(access, report, photo, copy)


@router.get(ELECTION + "/audit")
async def audit_trail(access: Coordinator, wanted: Annotated[AuditFilter, Query()]) -> AuditTrail:
    """Who changed what, newest first."""
    return await access.hub.database.read(audit.trail, access, wanted)
