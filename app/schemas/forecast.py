"""A box's forecast. Shares are fractions of the valid votes, and `interval` is equal-tailed."""

from typing import Literal

from typing_extensions import TypedDict

Flag = Literal["not_shuffled", "over_size", "separate_runs"]
Caution = Literal["not_shuffled", "maybe_piles"]


class RateForecast(TypedDict):
    """A choice's chance of getting any one valid ballot.

    `beta` is the two weights of its Beta distribution, to draw it by; after longest runs, the nearest one.
    """

    mean: float
    mode: float | None
    interval: list[float]
    hdi: list[float]
    beta: list[float]


class FinalForecast(TypedDict):
    """What the box will end on. The shares are null in a finished box with no valid vote."""

    votes: float
    votes_interval: list[int]
    share: float | None
    interval: list[float] | None
    win: float | None


class ChoiceForecast(TypedDict):
    """`final` is null while the box's size is unknown."""

    rate: RateForecast
    final: FinalForecast | None


class Forecast(TypedDict):
    """While `withheld` gives a reason, `final` spans all that can still happen, and an open `win` is null.

    The flag `separate_runs` says that several choices were each forecast from their own longest runs, so that
    their shares and chances need not add up.
    """

    choices: dict[str, ChoiceForecast]
    prior: str
    flags: list[Flag]
    withheld: Caution | None
