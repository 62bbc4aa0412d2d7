from typing import Annotated

from fastapi import APIRouter, Query, Request

from app.files.photo import MAX_BYTES
from app.schemas.common import Id
from app.schemas.reports import (
    Held,
    IncidentIn,
    IncidentReceipt,
    Merged,
    PhotoReceipt,
    SheetIn,
    SheetReceipt,
    Timing,
)
from app.services import photos, reports, saved_files
from app.web.api import BOX_CONTEST, ELECTION
from app.web.auth import Coordinator, Reporter
from app.web.i18n import language_of
from app.web.problems import describe

router = APIRouter(tags=["Reports"])

_BINARY = {"schema": {"type": "string", "format": "binary"}}
FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}}


@router.put(BOX_CONTEST + "/sheets/{sheet}")
async def send_sheet(access: Reporter, box: str, contest: str, sheet: Id, given: SheetIn) -> SheetReceipt:
    """The device makes the id. A correction is a new sheet that `replaces` this one."""
    return await reports.receive_sheet(access, box, contest, sheet, given)


@router.put(ELECTION + "/photos/{photo}", max_body_size=MAX_BYTES, openapi_extra=FILE_BODY)
async def send_photo(
    request: Request, access: Reporter, photo: Id, timing: Annotated[Timing, Query()]
) -> PhotoReceipt:
    """The body is a JPEG, PNG or WebP file. It may arrive before or after the sheet or incident that names it."""
    return await photos.receive_photo(access, photo, await request.body(), timing)


@router.put(ELECTION + "/incidents/{incident}")
async def send_incident(access: Reporter, incident: Id, given: IncidentIn) -> IncidentReceipt:
    """Sending it again tells how far the coordinators have got with it."""
    return await reports.receive_incident(access, incident, given)


@router.post(ELECTION + "/held")
async def find_held(access: Reporter, asked: Held) -> Held:
    """Which of these the server holds from the caller, so that a phone can refill a restored backup."""
    return await access.hub.database.read(reports.held_of, access, asked)


@router.put(
    ELECTION + "/saved-files/{file}", max_body_size=saved_files.MAX_FILE_BYTES, openapi_extra=FILE_BODY
)
async def import_saved_file(request: Request, access: Coordinator, file: Id) -> Merged:
    """The body is the file that a phone saved. It merges with what that phone has sent, and doubles nothing."""
    merge = await saved_files.import_file(access, file, await request.body())
    return Merged(
        **{kind: merge.added[kind] for kind in ("events", "sheets", "incidents", "photos")},
        refused=[describe(refusal, language_of(request)) for refusal in merge.refused],
    )
