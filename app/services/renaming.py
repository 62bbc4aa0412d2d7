"""Correcting a region's name, in everything that knows the region by it."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Election, Path, lies_in
from app.domain.errors import Conflict
from app.services.access import Access
from app.services.boxes import amend_boxes
from app.services.elections import amend_in
from app.services.results import outlines
from app.store import editions, invites
from app.store import outlines as outlines_store


async def rename_region(access: Access, old: Path, name: str) -> int:
    """Returns the number of its boxes. Under the name of a neighbour, the two become one."""
    access.region(old)
    new, election = (*old[:-1], name), access.election.id
    if new == old:
        return 0

    def renamed(path: Path) -> Path:
        return new + path[len(old) :] if lies_in(path, old) else path

    def all_renamed(paths: Iterable[Path]) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(map(renamed, paths)))

    def moved(directory: Directory) -> list[Box]:
        return [box._replace(path=renamed(box.path)) for box in directory.boxes if lies_in(box.path, old)]

    def with_regions(stored: Election) -> Election:
        contests = {key: replace(it, regions=all_renamed(it.regions)) for key, it in stored.contests.items()}
        amended = replace(stored, contests=contests)
        amended.check_groups()
        return amended

    drawn, payload = await outlines(access.hub, access.election), None
    if any(lies_in(path, old) for path in drawn.shapes):
        shapes = {renamed(path): geometry for path, geometry in drawn.shapes.items()}
        shapes |= {path: geometry for path, geometry in drawn.shapes.items() if lies_in(path, new)}
        payload = await asyncio.to_thread(outlines_store.pack, replace(drawn, shapes=shapes))

    def follow(connection: Connection) -> None:
        amend_in(connection, access, with_regions, "contests.saved")
        for invite in invites.of_election(connection, election):
            if any(lies_in(path, old) for path in invite.scope.regions):
                scope = replace(invite.scope, regions=all_renamed(invite.scope.regions))
                invites.update(connection, invite.id, scope=scope)
        author = access.invite.id
        if payload and not editions.add(
            connection, election, outlines_store.KIND, drawn.edition, author, payload
        ):
            raise Conflict("changed_meanwhile", "Someone else changed this just now. Try again.")

    return len(await amend_boxes(access, moved, "region.renamed", also=follow))
