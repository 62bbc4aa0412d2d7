"""What a projection holds. Lists run by depth: 0 is the whole election, with one row, and 1 its top level.

At depth d, row r is the region that `night.regions[:, d - 1]` numbers r. What is undefined is NaN.
"""

from dataclasses import dataclass
from typing import Literal

from app.stats.combinatorics import Floats
from app.stats.projection.regions import Ints

Reason = Literal["few_boxes", "few_ballots", "no_sizes"]


@dataclass(frozen=True)
class Basis:
    """What has been seen in each region."""

    parent: Ints
    """Its row at the depth above."""
    boxes: Ints
    complete: Ints
    partial: Ints
    """Boxes whose count is under way."""
    runs: Ints
    """Boxes known only by longest-run reports."""
    counted: Ints
    """(regions, choices): the raw count."""


@dataclass(frozen=True)
class Estimates:
    """Arrays of (regions, choices), apart from the last four, which have one number for each region."""

    votes: Floats
    share: Floats
    low: Floats
    high: Floats
    win: Floats
    """The chance of strictly the most votes."""
    majority: Floats
    """The chance of more than half of the valid votes."""
    turnout: Floats
    turnout_low: Floats
    turnout_high: Floats
    progress: Floats
    """The part of the expected ballots that has been read."""


@dataclass(frozen=True)
class BoxPredictions:
    """Each box's final result as the other boxes predict it, which is its prior."""

    shares: Floats
    spreads: Floats
    """The standard deviations of the shares."""
    invalid_share: Floats


@dataclass(frozen=True)
class Projection:
    level: float
    basis: list[Basis]
    reason: Reason | None = None
    """Why there are no estimates."""
    estimates: list[Estimates] | None = None
    boxes: BoxPredictions | None = None
    outliers: Ints | None = None
    """Boxes so far from their prediction that the fit all but ignores them. Their votes still count."""

    @property
    def status(self) -> Literal["ready", "insufficient"]:
        return "insufficient" if self.estimates is None else "ready"
