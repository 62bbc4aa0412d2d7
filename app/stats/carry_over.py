"""What a box's previous result says of its next one, while no other box has shown how the vote has moved.

A choice that stood before keeps its share, give or take a swing that is not known yet. The votes of choices that
no longer stand may go to any of today's, in any proportion. A new choice may be of any size. Each share is then
a heavy-tailed distribution, as wide as these doubts together.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from app.stats.prior import Prior, predicted_prior

_SWING = 0.07
"""The standard deviation of the change in a share near one half, from one election to the next."""
_NEW_CHOICE_SPREAD = 0.15
_LEAST_CARRIED = 0.5
USUAL_VOTES = 300


def widened_prior(carried: Sequence[float | None], votes: float) -> Prior | None:
    """`carried` is each choice's previous votes, or None if it is new; `votes` counts those of all choices then.

    There is no prior if most votes were for choices that have gone.
    """
    kept = sum(filter(None, carried))
    if not kept or kept < _LEAST_CARRIED * votes:
        return None
    freed, even = 1 - kept / votes, 1 / len(carried)
    shares = [(even if before is None else before / votes) + freed * even for before in carried]
    total = sum(shares)
    # Any split of the freed votes is as likely as any other, and what new choices take is as doubtful as they.
    moved = freed**2 * (1 - even) / (len(carried) + 1) * even
    taken = _NEW_CHOICE_SPREAD**2 * carried.count(None)
    shares = [share / total for share in shares]
    spreads = [
        _NEW_CHOICE_SPREAD if before is None else math.sqrt(_own_variance(share) + moved + taken * share**2)
        for before, share in zip(carried, shares, strict=True)
    ]
    return replace(predicted_prior(shares, spreads, 0), name="previous_widened")


def _own_variance(share: float) -> float:
    """A small choice swings by less, or a dozen of them would seem to hold a tenth of the vote between them."""
    balance = share * (1 - share)
    return _SWING**2 * math.pow(4 * balance, 1.5) + max(balance, 0.002) / USUAL_VOTES
