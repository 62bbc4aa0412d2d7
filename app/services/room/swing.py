"""A choice's change of share since the previous election, comparing the same boxes."""

import numpy as np
from numpy.typing import NDArray

from app.domain.atlas import Indexes
from app.domain.succession import predecessors
from app.services.room.survey import Part, Survey


def _predecessors(part: Part) -> dict[str, int]:
    if part.previous is None:
        return {}
    contest = part.board.contest
    places = zip(contest.choices, predecessors(contest, part.previous.choices), strict=True)
    return {choice: place for choice, place in places if place is not None}


def comparable(survey: Survey) -> list[str]:
    known = {choice for part, _ in survey.in_view for choice in _predecessors(part)}
    return [choice.id for choice in survey.choices if choice.id in known]


def gains(part: Part, rows: Indexes, choice: str | None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each box's votes for the choice beyond its previous share, and the valid votes that were compared."""
    board, place = part.board, _predecessors(part).get(choice or "")
    if part.previous is None or choice is None or place is None:
        return np.zeros(len(rows)), np.zeros(len(rows))
    before = part.previous.by_position.votes.take(board.positions[rows], axis=0)
    votes = before @ np.ones(before.shape[1])
    # A sorted box's first pile would show as a landslide.
    is_sample = board.facts["complete"][rows] | ~board.facts["unshuffled"][rows]
    compared = (votes > 0) & is_sample
    valid = board.facts["valid"][rows] * compared.astype(float)
    now = board.counts[:, board.contest.choices.index(choice)][rows] * compared
    return now - valid * before[:, place] / np.maximum(votes, 1), valid
