"""A board and the previous election's results, as the input of the projection and of screening."""

import asyncio

import numpy as np

from app.services.board import Board
from app.services.hub import Hub
from app.stats.night import Night, Previous


async def night_of(hub: Hub, board: Board) -> Night:
    """Its rows are the board's, and its region codes the directory's."""
    return await asyncio.to_thread(_night, board, None)


def _night(board: Board, previous: Previous | None) -> Night:
    facts, positions = board.facts, board.positions
    shuffled = facts["complete"] | ~facts["unshuffled"]
    return Night(
        regions=board.directory.region_codes[positions],
        registered=board.directory.registered[positions],
        previous=previous,
        counts=board.counts.astype(np.int64) * shuffled[:, None],
        invalid=facts["invalid"].astype(np.int64) * shuffled,
        size=facts["size"].astype(np.float64),
        complete=facts["complete"].copy(),
        reported_at=facts["received_at"].copy(),
    )
