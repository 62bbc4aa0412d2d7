from typing import Annotated

from fastapi import APIRouter, Body

from app.domain.box import Box
from app.schemas.elections import BoxesAdded, BoxIn, BoxOut
from app.services import boxes
from app.web.api import BOX, ELECTION
from app.web.auth import Coordinator, Member

router = APIRouter(tags=["Boxes"])


@router.post(ELECTION + "/boxes", status_code=201, max_body_size=64 * 1024 * 1024)
async def add_boxes(
    access: Coordinator, given: Annotated[list[BoxIn], Body(max_length=250_000)]
) -> BoxesAdded:
    """Adds all or none. Adding the same box again succeeds; other content under its id is a conflict."""
    added = await boxes.add_boxes(access, [Box(**vars(box)) for box in given])
    return BoxesAdded(added=len(added), total=len((await access.refreshed()).directory.boxes))


@router.get(BOX)
async def get_box(access: Member, box: str) -> BoxOut:
    return BoxOut(**access.box(box)._asdict())
