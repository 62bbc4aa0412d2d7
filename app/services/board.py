"""Every box's standing evidence in one contest, as arrays in memory that follow the feed.

The map, the lists, the projection and the alerts all read a Board, and so never scan the database.
"""

import asyncio
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Contest, Election
from app.domain.evidence import Evidence, Source, standing
from app.domain.order import may_be_first_pile, order_is_suspect
from app.services.feed import EVERYTHING
from app.services.hub import Hub
from app.store import evidence
from app.store.changes import Topic

SOURCES: tuple[Source, ...] = get_args(Source)

FACTS = np.dtype(
    [
        ("source", np.int8),  # A place in SOURCES.
        ("invalid", np.int32),
        ("size", np.float32),  # NaN where unknown.
        ("complete", np.bool_),
        ("received_at", np.float64),  # Of the standing evidence; NaN where there is none.
        ("suspect_order", np.bool_),  # The standing tally is clearly not in random order.
        ("unshuffled", np.bool_),  # It is, or may be, read from sorted piles, so it is no sample of its box.
        ("tallies", np.int16),
        ("sheets", np.int16),
        ("disputed", np.bool_),  # Its evidence is at odds somewhere, so alerts should look at it.
    ]
)
_NOTHING = np.array((0, 0, np.nan, False, np.nan, False, False, 0, 0, False), dtype=FACTS)
_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Board:
    """A row per box in which the contest is held. It never changes, so threads may share it."""

    election: Election
    contest: Contest
    directory: Directory
    positions: NDArray[np.intp]
    """Each row's position in the directory, ascending."""
    counts: NDArray[np.int32]
    """(rows, choices)."""
    facts: NDArray[np.void]
    """A FACTS record per row."""

    def box(self, row: int) -> Box:
        return self.directory.boxes[int(self.positions[row])]

    def row(self, box_id: str) -> int | None:
        position = self.directory.positions.get(box_id, -1)
        row = int(self.positions.searchsorted(position))
        return row if row < len(self.positions) and self.positions[row] == position else None


@dataclass
class _Slot:
    board: Board | None = None
    changed: set[str] = field(default_factory=set)
    all_changed: bool = True
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


class Boards:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._slots: dict[tuple[str, str], _Slot] = {}
        hub.feed.listen(("box",), self._notice)

    async def get(self, election_id: str, contest_id: str) -> Board:
        """The board with all that has been acknowledged. It is the same object for as long as nothing changes."""
        await self._hub.feed.sync()
        (await self._hub.election(election_id)).contest(contest_id)
        slot = self._slots.setdefault((election_id, contest_id), _Slot())
        async with slot.loading:
            election = await self._hub.election(election_id)
            directory = await self._hub.directory(election)
            changed = None if slot.all_changed else slot.changed
            slot.changed, slot.all_changed = set(), False
            board = slot.board
            if (
                board is None
                or changed != set()
                or board.election is not election
                or board.directory.edition != directory.edition
            ):
                try:
                    board = await self._hub.database.read(
                        _refreshed, board, election, contest_id, directory, changed
                    )
                except BaseException:
                    slot.changed |= changed or set()
                    slot.all_changed |= changed is None
                    raise
                slot.board = board
            return board

    def _notice(self, topic: Topic) -> None:
        if topic == EVERYTHING:
            for slot in self._slots.values():
                slot.all_changed = True
        elif listening := self._slots.get((topic[1], topic[2])):
            listening.changed.add(topic[3])


def _refreshed(
    connection: Connection,
    old: Board | None,
    election: Election,
    contest_id: str,
    directory: Directory,
    changed: set[str] | None,
) -> Board:
    contest = election.contest(contest_id)
    if (
        old is None
        or changed is None
        or (old.election.phase, old.contest.choices) != (election.phase, contest.choices)
    ):
        board = _empty(election, contest, directory)
        boxes = evidence.reported_boxes(connection, election.id, contest.id)
    elif old.directory.edition != directory.edition or old.contest.regions != contest.regions:
        board = _empty(election, contest, directory)
        _, kept, now_at = np.intersect1d(
            old.positions, board.positions, assume_unique=True, return_indices=True
        )
        board.counts[now_at], board.facts[now_at] = old.counts[kept], old.facts[kept]
        joined = np.setdiff1d(board.positions, old.positions, assume_unique=True)
        boxes = [*changed, *(directory.boxes[position].id for position in joined)]
    else:
        board = replace(
            old, election=election, contest=contest, counts=old.counts.copy(), facts=old.facts.copy()
        )
        boxes = list(changed)
    for start in range(0, len(boxes), _AT_ONCE):
        some = boxes[start : start + _AT_ONCE]
        found = evidence.of_boxes(connection, election.id, contest.id, some)
        for box in some:
            if (row := board.row(box)) is not None:
                _fill(board, row, found[box].current(election))
    return board


def _empty(election: Election, contest: Contest, directory: Directory) -> Board:
    positions = np.flatnonzero(directory.within(*contest.regions or [()]) & directory.active)
    counts = np.zeros((len(positions), len(contest.choices)), dtype=np.int32)
    return Board(election, contest, directory, positions, counts, np.full(len(positions), _NOTHING))


def _fill(board: Board, row: int, current: Evidence) -> None:
    stands = standing(current)
    count = stands.count
    suspect = order_is_suspect(count)
    board.counts[row] = list(count.by_choice(count.votes, board.contest.choices).values())
    board.facts[row] = (
        SOURCES.index(stands.source),
        count.invalid,
        np.nan if count.size is None else count.size,
        stands.complete,
        stands.received_at or np.nan,
        suspect,
        suspect or may_be_first_pile(count),
        len(current.tallies),
        len(current.sheets),
        current.is_disputed(),
    )
