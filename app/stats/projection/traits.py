"""What is known about every box before the count: its electorate, its surroundings and its previous result."""

from dataclasses import dataclass

import numpy as np

from app.stats.combinatorics import Floats
from app.stats.night import Night, Previous
from app.stats.projection.regions import Flags, Regions, row_sums

_MOST_COMPONENTS = 12
_USUAL_TURNOUT = 0.75
_SMOOTHING_VOTES = 2.0


@dataclass(frozen=True)
class Traits:
    voters: Floats
    """The registered voters, or a stand-in for them. At least 1."""
    guessed: Flags
    """Where `voters` is a stand-in."""
    weights: Floats
    """Each box's part of all voters."""
    leanings: Floats
    """(boxes, components): the principal components of the previous shares, the widest first."""
    previous_turnout: Floats
    unknown: Flags
    """Boxes without any previous result."""
    coarse: Flags
    """Boxes whose previous result is that of a larger area than most boxes have."""
    mismatch: Floats
    """From 0 to 1: how far the previous result's electorate differs in size from the box's."""
    settlement: Floats
    """The logarithm of the smallest region's size in boxes. It levels off among villages."""
    oddness: Floats
    """From 0 to 1: how much smaller a box is than its neighbours, as those of prisons and hospitals are."""


def describe(night: Night, regions: Regions) -> Traits | None:
    """None where nothing at all tells how large a box is."""
    voters = _voters(night, regions)
    if voters is None:
        return None
    boxes = len(voters)
    weights = voters / voters.sum()
    previous = night.previous or Previous(
        np.zeros((boxes, 0)), np.full(boxes, np.nan), np.zeros(boxes, np.int64)
    )
    votes = row_sums(previous.votes)
    unknown = (previous.depth == 0) | (votes == 0)

    with_turnout = ~unknown & (previous.registered > 0)
    electorate = np.where(with_turnout, previous.registered, voters)
    turnout = np.clip(votes / electorate, 0.2, 1.1)
    usual = (
        np.average(turnout[with_turnout], weights=voters[with_turnout])
        if with_turnout.any()
        else _USUAL_TURNOUT
    )

    settlement, oddness = np.zeros(boxes), np.zeros(boxes)
    if regions.dividing:
        smallest = regions.dividing[-1]
        settlement = np.log(regions.total(smallest, voters) / (weights @ voters) + 2) / 2
        oddness = np.clip(1 - voters / (0.8 * regions.average(smallest, voters, voters)), 0, 1)
    return Traits(
        voters=voters,
        guessed=np.isnan(night.registered),
        weights=weights,
        leanings=_leanings(previous.votes, np.where(unknown, 0, weights)),
        previous_turnout=np.where(with_turnout, turnout, usual),
        unknown=unknown,
        coarse=unknown | (previous.depth < np.bincount(previous.depth, voters).argmax()),
        mismatch=np.abs(voters - electorate) / np.maximum(voters, electorate),
        settlement=settlement,
        oddness=oddness,
    )


def _voters(night: Night, regions: Regions) -> Floats | None:
    voters = night.registered
    if np.isnan(voters).any() and night.previous is not None:
        previous = night.previous
        before = np.where(
            previous.registered > 0, previous.registered, row_sums(previous.votes) / _USUAL_TURNOUT
        )
        sharing = np.ones(len(voters))
        for level in range(regions.depth):
            sharing = np.where(
                previous.depth == level + 1, regions.total(level, np.ones(len(voters))), sharing
            )
        voters = np.where(np.isnan(voters) & (previous.depth > 0) & (before > 0), before / sharing, voters)
    known = ~np.isnan(voters)
    if not known.any():
        sizes = np.where(night.complete, row_sums(night.counts) + night.invalid, night.size)
        sizes = sizes[sizes > 0]
        return np.full(len(voters), np.median(sizes) / _USUAL_TURNOUT) if len(sizes) else None
    if not known.all():
        nearby = np.full(len(voters), voters[known].mean())
        for level in range(regions.depth):
            mean = regions.average(level, np.nan_to_num(voters), known.astype(float))
            nearby = np.where(mean > 0, mean, nearby)
        voters = np.where(known, voters, nearby)
    return np.maximum(voters, 1.0)


def _leanings(votes: Floats, weights: Floats) -> Floats:
    if not weights.any():
        return np.zeros((len(votes), 0))
    totals = row_sums(votes)[:, None]
    weights = weights / weights.sum()
    overall = (weights / np.maximum(totals[:, 0], 1e-9)) @ votes
    centred = (votes - totals * overall) / (totals + _SMOOTHING_VOTES)
    centred[weights == 0] = 0
    variances, directions = np.linalg.eigh((centred * weights[:, None]).T @ centred)
    return np.asarray(centred @ directions[:, variances > 1e-10][:, ::-1][:, :_MOST_COMPONENTS])
