from fastapi import APIRouter, Request

from app.schemas.common import Id
from app.schemas.invites import InviteIn, IssuedInvite
from app.services import invites
from app.web.api import ELECTION
from app.web.auth import Coordinator, base_url

router = APIRouter(prefix=ELECTION + "/invites", tags=["Invites"])


@router.post("", status_code=201)
async def create_invite(request: Request, access: Coordinator, given: InviteIn) -> IssuedInvite:
    """A coordinator invites only within their own role and scope."""
    [(invite, token)] = await invites.issue(access, [given])
    return IssuedInvite(id=invite.id, token=token, url=invites.link(base_url(request), invite.role, token))


@router.delete("/{invite}", status_code=204)
async def revoke_invite(access: Coordinator, invite: Id) -> None:
    """The token stops working at once, on every worker. What was sent with it stays."""
    await invites.revoke(access, invite)
