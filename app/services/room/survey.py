"""All that is known of a contest, or of a group of them, gathered for one view. The work on it needs no I/O."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.domain.atlas import Atlas, Indexes
from app.domain.box import Directory
from app.domain.election import Election, Path
from app.domain.errors import Forbidden, NotFound
from app.domain.roles import Scope
from app.schemas.room import ChoiceOut, ContestQuery
from app.services import results
from app.services.access import Access
from app.services.alerts.queue import open_alerts
from app.services.board import Board, Boards
from app.services.projections.fit import Fit
from app.services.projections.fits import Fits
from app.services.room.coverage import observed_boxes
from app.services.room.regions import atlases, contests_meant, in_scope
from app.store.outlines import Outlines


@dataclass(frozen=True)
class Part:
    """One contest."""

    board: Board
    alerts: NDArray[np.int64]
    """By row."""
    previous: results.PreviousResults | None
    fit: Fit | None


@dataclass(frozen=True)
class Survey:
    election: Election
    directory: Directory
    atlas: Atlas
    scope: Scope
    path: Path
    parts: list[Part]
    observed: NDArray[np.bool_]
    """By position."""
    outlines: Outlines

    @cached_property
    def choices(self) -> list[ChoiceOut]:
        """Those of the contests in view, each as the first contest that has it names and colours it."""
        found: dict[str, ChoiceOut] = {}
        for part, _ in self.in_view:
            contest = part.board.contest
            for choice in contest.choices:
                if choice not in found:
                    found[choice] = ChoiceOut(
                        id=choice, label=contest.label(choice), colour=contest.colour(choice)
                    )
        return list(found.values())

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {choice.id: place for place, choice in enumerate(self.choices)}

    def columns(self, part: Part) -> Indexes:
        """The places of a contest's choices among all."""
        return np.array([self._columns[choice] for choice in part.board.contest.choices], dtype=np.intp)

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        """By position: the boxes in the caller's scope."""
        return in_scope(self.directory, self.scope)

    @cached_property
    def in_view(self) -> list[tuple[Part, Indexes]]:
        """The contests that have boxes in the region and the caller's scope, with the rows of those."""
        inside = self.atlas.inside(self.path)
        if not inside.any() and self.path:
            raise NotFound(
                "unknown_region", "This election has no region “{path}”.", path=" / ".join(self.path)
            )
        shown = inside & self.visible
        if not shown.any() and not self.scope.covers_region(self.path):
            raise Forbidden("out_of_scope", "Your link does not cover this region.")
        found = [(part, np.flatnonzero(shown[part.board.positions])) for part in self.parts]
        return [each for each in found if len(each[1])] or found[:1]

    @cached_property
    def positions(self) -> Indexes:
        """Of the boxes in view, contest after contest."""
        return np.concatenate([part.board.positions[rows] for part, rows in self.in_view])

    def spans(self) -> Iterator[tuple[Part, Indexes, slice]]:
        """Each contest in view, its rows, and where those lie in `positions`."""
        start = 0
        for part, rows in self.in_view:
            yield part, rows, slice(start, start := start + len(rows))


async def survey_of(access: Access, contest_id: str, query: ContestQuery, *, hurried: bool = True) -> Survey:
    """A stream must not be hurried: nothing would bring it the last taps before a silence."""
    hub = access.hub
    while True:
        contests = contests_meant(access.election, contest_id, query.summed)
        boards = await hub.part(Boards).several(
            access.election.id, [contest.id for contest in contests], hurried=hurried
        )
        election, directory = boards[-1].election, boards[-1].directory
        # The boxes may have changed between two boards.
        if boards[0].directory.edition == directory.edition:
            break
    parts = [
        Part(
            board,
            (await open_alerts(hub, board))[0],
            await results.previous(hub, election, board.contest),
            await hub.part(Fits).latest(board.election, board.contest, directory),
        )
        for board in boards
    ]
    return Survey(
        election,
        directory,
        await atlases.of(directory),
        access.invite.scope,
        query.path,
        parts,
        await observed_boxes(hub, election.id, directory),
        await results.outlines(hub, election),
    )
