"""An observer's election, boxes and tallies, in one answer."""

import asyncio
import hashlib
import time
from collections import defaultdict
from dataclasses import replace

from app.domain.box import Box, Directory
from app.domain.election import Contest, Path, lies_in
from app.domain.errors import NotFound
from app.domain.roles import Invite, Scope
from app.domain.tally import Tally
from app.schemas.assignment import Assignment, OwnTally, Station
from app.schemas.elections import ElectionOut
from app.services.access import grant
from app.services.hub import Hub
from app.store import own_tallies


async def assignment(hub: Hub, invite: Invite, known: str | None) -> Assignment:
    """Phones ask again every few minutes, so the boxes are left out while the `known` version holds."""
    if invite.election is None or invite.role == "admin":
        raise NotFound("no_assignment", "Open the link that you were given, or send its token.")
    access = await grant(hub, invite, invite.election, ["observer"])
    election, directory, scope = access.election, access.directory, invite.scope
    tallies = await hub.database.read(own_tallies.of_invite, invite.id)
    # A count that was begun before a move may be finished after it.
    begun = {tally.contest for tally in tallies}
    places = {*scope.regions, *(directory.box(box).path for box in scope.boxes)}
    contests = {
        contest.id: contest
        for contest in election.contests.values()
        if contest.id in begun or _is_held_in_any(contest, places)
    }
    version = _version(invite, directory)
    return Assignment(
        invite=invite.id,
        election=ElectionOut.of(replace(election, contests=contests)),
        live_since=election.rehearsed_until,
        now=time.time(),
        version=version,
        stations=None if known == version else await asyncio.to_thread(_stations, scope, directory),
        tallies=[_own(tally) for tally in tallies],
    )


def _is_held_in_any(contest: Contest, places: set[Path]) -> bool:
    return not contest.regions or any(
        lies_in(place, region) or lies_in(region, place) for region in contest.regions for place in places
    )


def _version(invite: Invite, directory: Directory) -> str:
    scope = invite.scope
    parts = (invite.id, directory.edition, sorted(scope.boxes), scope.regions, scope.school)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _stations(scope: Scope, directory: Directory) -> list[Station]:
    grouped: dict[tuple[Path, str | None], list[Box]] = defaultdict(list)
    for position in (scope.mask(directory) & directory.active).nonzero()[0].tolist():
        box = directory.boxes[position]
        grouped[box.path, box.school].append(box)
    return [
        Station(path=path, school=school, boxes=[(box.id, box.number, box.registered) for box in boxes])
        for (path, school), boxes in grouped.items()
    ]


def _own(tally: Tally) -> OwnTally:
    count = tally.count
    return OwnTally(
        **{
            name: getattr(tally, name) for name in ("id", "box", "contest", "rehearsal", "excluded", "stored")
        },
        size=count.size,
        counts=count.by_choice(count.votes, count.choices) if count.has_counts else None,
        invalid=count.invalid,
        runs=count.reported_runs,
        finished=count.finished,
    )
