from typing import Annotated

from fastapi import APIRouter, Query

from app.domain.limits import MAX_LEVELS
from app.schemas.room import Regions
from app.services.room import regions
from app.web.api import ELECTION
from app.web.auth import Reader

router = APIRouter(tags=["Totals and map"])

RegionQuery = Annotated[
    tuple[str, ...], Query(max_length=MAX_LEVELS, description="A region, from the largest level down.")
]
Summed = Annotated[bool, Query(description="Sums, by choice, all contests of this one's group.")]


@router.get(ELECTION + "/regions")
async def list_regions(
    access: Reader, path: RegionQuery = (), contest: str | None = None, summed: Summed = False
) -> Regions:
    """The regions directly within one, as far as they hold boxes of the caller's, and of the contest."""
    return await regions.list_regions(access, path, contest, summed)
