"""Inviting people, and withdrawing their links."""

import secrets
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from app.domain.errors import BadInput, Forbidden, NotFound
from app.domain.roles import EVERYWHERE, Invite, Role, Scope
from app.schemas.invites import InviteIn, ScopeIn
from app.services.access import Access
from app.services.hub import Hub
from app.services.tokens import new_token, token_hash
from app.store import audit, invites


def link(base_url: str, role: Role, token: str) -> str:
    """The token rides in the fragment, which browsers and chat apps' previews never send to a server."""
    return f"{base_url.rstrip('/')}/{'pad' if role == 'observer' else 'join'}#{token}"


def grantable_scope(access: Access, role: Role, given: ScopeIn) -> Scope:
    scope = Scope(frozenset(given.boxes), tuple(given.regions), given.school)
    for box in scope.boxes:
        if box not in access.directory.positions:
            raise BadInput("unknown_box", "This election has no box “{id}”.", id=box)
    for path in scope.regions:
        if not access.directory.has_region(path):
            raise BadInput("unknown_region", "This election has no region “{path}”.", path=" / ".join(path))
    if scope.school and not scope.regions:
        raise BadInput("school_without_region", "Say which region the school is in.")
    if not scope.boxes and not scope.regions:
        if role == "observer":
            raise BadInput("no_scope", "An observer needs some boxes, a school or a region.")
        scope = access.invite.scope
    elif role == "admin" and scope != EVERYWHERE:
        raise BadInput(
            "admin_with_scope", "An admin may do everything, everywhere. For a region, invite a coordinator."
        )
    if not access.invite.may_grant(role, scope, access.directory):
        raise Forbidden("beyond_own_rights", "You cannot invite beyond your own role or regions.")
    return scope


async def issue(access: Access, given: Sequence[InviteIn]) -> list[tuple[Invite, str]]:
    """Makes all of the invites or none, and returns each with its token."""
    election, author, now = access.election.id, access.invite.id, time.time()
    issued = []
    for each in given:
        scope = grantable_scope(access, each.role, each)
        invite = Invite(secrets.token_hex(8), election, each.role, scope, now, author, each.name, each.phone)
        issued.append((invite, new_token()))

    def store(connection: Connection) -> None:
        invites.add(connection, [(invite, token_hash(token)) for invite, token in issued])
        audit.record(
            connection, election, author, "invites.issued", invites=[invite.id for invite, _ in issued]
        )

    if issued:
        await access.hub.write(store)
    return issued


async def managed_invite(access: Access, invite_id: str) -> Invite:
    """An invite that the caller could have made, and so may change."""
    invite = await access.hub.database.read(invites.find, invite_id)
    if invite is None or invite.election != access.election.id:
        raise NotFound("unknown_invite", "This election has no such invite.")
    if not access.invite.may_grant(invite.role, invite.scope, access.directory):
        raise Forbidden("beyond_own_rights", "You cannot invite beyond your own role or regions.")
    return invite


async def revoke(access: Access, invite_id: str) -> None:
    invite = await managed_invite(access, invite_id)

    def store(connection: Connection) -> None:
        invites.update(connection, invite.id, revoked_at=time.time())
        audit.record(connection, access.election.id, access.invite.id, "invite.revoked", subject=invite.id)

    if invite.revoked_at is None:
        await access.hub.write(store)


async def note_opened(hub: Hub, invite: Invite) -> None:
    if invite.opened_at is None:
        await hub.write(lambda connection: invites.update(connection, invite.id, opened_at=time.time()))
