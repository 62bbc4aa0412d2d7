"""Adding and correcting boxes."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Path
from app.domain.errors import BadInput, Conflict, Forbidden, TooLarge
from app.domain.limits import MAX_BOXES
from app.domain.numbering import box_id, box_numbers
from app.schemas.elections import BoxChange, BoxRange
from app.services.access import Access, require_role
from app.store import audit, boxes, editions, elections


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


async def add_range(access: Access, given: BoxRange) -> list[Box]:
    """Returns those that were new. Numbers that the place already has are passed over, or brought back."""
    numbers = box_numbers(given.numbers)

    def new_ones(directory: Directory) -> list[Box]:
        path, new = directory.as_spelt(given.path), []
        for number in numbers:
            if (known := directory.places.get((path, number))) is None:
                made = box_id(path, number, directory.positions)
                new.append(Box(made, path, number, given.registered, given.school))
            elif directory.box(known).retired:
                new.append(directory.box(known)._replace(retired=False))
        return new

    return await amend_boxes(access, new_ones, "boxes.added", levels=given.levels)


async def change_box(access: Access, which: str, change: BoxChange) -> Box:
    access.box(which)
    given = {
        name: value
        for name, value in change.model_dump(exclude_unset=True).items()
        if value is not None or name not in ("path", "number", "retired")
    }

    def changed(directory: Directory) -> list[Box]:
        box = directory.box(which)._replace(**given)
        if (box.lat is None) != (box.lon is None):
            raise BadInput("half_a_position", "Give both the latitude and the longitude, or neither.")
        box = box._replace(path=directory.as_spelt(box.path))
        return [] if box == directory.box(which) else [box]

    await amend_boxes(access, changed, "box.changed")
    return (await access.refreshed()).directory.box(which)


async def amend_boxes(
    access: Access,
    changes: Callable[[Directory], list[Box]],
    action: str,
    *,
    levels: Sequence[str] | None = None,
    also: Callable[[Connection], None] | None = None,
    preview: bool = False,
) -> list[Box]:
    """Stores the boxes that `changes` adds or alters, all or none. It is asked again if another got in first.

    An election's first boxes may bring its `levels`. What `also` does is part of the same transaction.
    """
    hub, election = access.hub, access.election
    names = election.levels if levels is None or access.directory.boxes else tuple(levels)
    if names != election.levels:
        require_role(access.invite, ())

    def prepare(directory: Directory) -> tuple[list[Box], bytes]:
        changed = changes(directory if directory.boxes else Directory(len(names)))
        _check(access, names, directory, changed)
        return changed, b"" if preview else boxes.pack(changed)

    def store(connection: Connection, after: int, changed: list[Box], payload: bytes) -> bool:
        current = elections.find(connection, election.id, locked=True) or election
        if not editions.add(connection, election.id, boxes.KIND, after, access.invite.id, payload):
            return False
        if after == 0 and current.levels != names:
            elections.save(connection, replace(current, levels=names))
        if also:
            also(connection)
        only = changed[0].id if len(changed) == 1 else None
        audit.record(connection, election.id, access.invite.id, action, box=only, boxes=len(changed))
        return True

    while True:
        directory = await hub.directory(election)
        changed, payload = await asyncio.to_thread(prepare, directory)
        if preview or not changed or await hub.write(store, directory.edition, changed, payload):
            return changed


def _check(access: Access, levels: Sequence[str], directory: Directory, changed: list[Box]) -> None:
    ids = {box.id for box in changed}
    if len(directory.boxes) + len(ids.difference(directory.positions)) > MAX_BOXES:
        raise TooLarge("too_many_boxes", "An election holds at most {limit} boxes.", limit=MAX_BOXES)
    depth, scope = directory.depth if directory.boxes else len(levels), access.invite.scope
    everywhere = scope.covers_region(())
    taken: set[tuple[Path, str]] = set()
    for box in changed:
        if len(box.path) != depth:
            raise BadInput(
                "wrong_path",
                "Box {number} needs one name for each level: {levels}.",
                number=box.number,
                levels=", ".join(levels) or "–",
            )
        if not everywhere and not scope.covers(box):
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
