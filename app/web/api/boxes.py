from typing import Annotated

from fastapi import APIRouter, Body

from app.domain.box import Box
from app.schemas.elections import BoxChange, BoxesAdded, BoxIn, BoxOut, BoxRange, RegionRename
from app.services import boxes, renaming
from app.web.api import BOX, ELECTION
from app.web.auth import Admin, Coordinator, Member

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


@router.post(ELECTION + "/box-ranges", status_code=201)
async def add_box_range(access: Coordinator, given: BoxRange) -> BoxesAdded:
    """Adds the boxes of one place by their numbers. Those that it already has are passed over."""
    added = await boxes.add_range(access, given)
    return BoxesAdded(added=len(added), total=len((await access.refreshed()).directory.boxes))


@router.patch(BOX)
async def change_box(access: Coordinator, box: str, change: BoxChange) -> BoxOut:
    """Corrects, moves or retires a box. Its tallies and sheets stay with it."""
    return BoxOut(**(await boxes.change_box(access, box, change))._asdict())


@router.patch(ELECTION + "/regions", status_code=204)
async def rename_region(access: Admin, given: RegionRename) -> None:
    """Contests, invites and boundaries follow. Under a neighbour's name, the two regions become one."""
    await renaming.rename_region(access, given.path, given.name)
