"""Creating and changing elections."""

import time
from collections.abc import Callable

from sqlalchemy import Connection

from app.domain.election import Election
from app.domain.errors import Conflict
from app.domain.roles import Invite
from app.schemas.elections import ElectionIn
from app.services.access import Access
from app.services.hub import Hub
from app.store import audit, elections


async def create_election(hub: Hub, author: Invite, given: ElectionIn) -> Election:
    contests = {contest.id: contest.to_contest() for contest in given.contests}
    election = Election(given.id, given.name, given.levels, contests, given.time_zone, given.phase)

    def create(connection: Connection) -> None:
        existing = elections.find(connection, election.id)
        if existing is None:
            elections.add(connection, election, time.time())
            audit.record(connection, election.id, author.id, "election.created")
        elif existing != election:
            raise Conflict(
                "conflict", "There is already another election with the id “{id}”.", id=election.id
            )

    await hub.write(create)
    return election


async def amend_election(
    access: Access, amend: Callable[[Election], Election], action: str, **details: object
) -> Election:
    """Applies a change to the election as it is stored, so that two admins do not undo each other's."""

    def save(connection: Connection) -> Election:
        stored = elections.find(connection, access.election.id, locked=True) or access.election
        amended = amend(stored)
        if amended != stored or list(amended.contests) != list(stored.contests):
            elections.save(connection, amended)
            audit.record(connection, amended.id, access.invite.id, action, box=None, **details)
        return amended

    return await access.hub.write(save)
