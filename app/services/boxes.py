"""Adding and correcting boxes."""

import asyncio
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Path
from app.domain.errors import BadInput, Conflict, Forbidden, TooLarge
from app.domain.limits import MAX_BOXES
from app.services.access import Access
from app.store import audit, boxes, editions


async def add_boxes(access: Access, given: Sequence[Box]) -> list[Box]:
    """Returns those that were new. A box that is already there, just as given, is passed over."""

    def new_ones(directory: Directory) -> list[Box]:
        new: dict[str, Box] = {}
        for box in given:
            known = directory.box(box.id) if box.id in directory.positions else new.setdefault(box.id, box)
            if known != box:
                raise Conflict("conflict", "There is already another box with the id “{id}”.", id=box.id)
        return list(new.values())

    return await amend_boxes(access, new_ones, "boxes.added")


async def amend_boxes(access: Access, changes: Callable[[Directory], list[Box]], action: str) -> list[Box]:
    """Stores the boxes that `changes` adds or alters, all or none. It is asked again if another got in first."""
    hub, election = access.hub, access.election

    def prepare(directory: Directory) -> tuple[list[Box], bytes]:
        changed = changes(directory)
        _check(access, directory, changed)
        return changed, boxes.pack(changed)

    def store(connection: Connection, after: int, changed: list[Box], payload: bytes) -> bool:
        stored = editions.add(connection, election.id, boxes.KIND, after, access.invite.id, payload)
        if stored:
            only = changed[0].id if len(changed) == 1 else None
            audit.record(connection, election.id, access.invite.id, action, box=only, boxes=len(changed))
        return stored

    while True:
        directory = await hub.directory(election)
        changed, payload = await asyncio.to_thread(prepare, directory)
        if not changed or await hub.write(store, directory.edition, changed, payload):
            return changed


def _check(access: Access, directory: Directory, changed: list[Box]) -> None:
    ids = {box.id for box in changed}
    if len(directory.boxes) + sum(box not in directory.positions for box in ids) > MAX_BOXES:
        raise TooLarge("too_many_boxes", "An election holds at most {limit} boxes.", limit=MAX_BOXES)
    taken: set[tuple[Path, str]] = set()
    for box in changed:
        if len(box.path) != directory.depth:
            raise BadInput(
                "wrong_path",
                "Box {number} needs one name for each level: {levels}.",
                number=box.number,
                levels=", ".join(access.election.levels) or "–",
            )
        if not access.invite.scope.covers(box):
            raise Forbidden("out_of_scope", "Your link does not cover this box.")
        place = (box.path, box.number)
        if place in taken or directory.places.get(place, box.id) not in ids:
            raise Conflict(
                "repeated_box",
                "Box {number} is there twice in {path}.",
                number=box.number,
                path=" / ".join(box.path) or access.election.name,
            )
        taken.add(place)
