from fastapi import APIRouter

from app.schemas.elections import ElectionIn, ElectionOut
from app.services import elections
from app.store.elections import newest_first
from app.web.api import ELECTION
from app.web.auth import AdminCaller, Anyone, Caller, TheHub

router = APIRouter(tags=["Elections"])


@router.post("/api/v1/elections", status_code=201)
async def create_election(hub: TheHub, admin: AdminCaller, election: ElectionIn) -> ElectionOut:
    """Creating the same election again succeeds; other content under its id is a conflict."""
    return ElectionOut.of(await elections.create_election(hub, admin, election))


@router.get("/api/v1/elections")
async def list_elections(hub: TheHub, caller: Caller) -> list[ElectionOut]:
    """Those that the caller takes part in, newest first."""
    found = await hub.database.read(newest_first)
    return [ElectionOut.of(each) for each in found if caller.role == "admin" or each.id == caller.election]


@router.get(ELECTION)
async def get_election(access: Anyone) -> ElectionOut:
    return ElectionOut.of(access.election)
