"""What goes wrong at a box, as its observer reports it."""

from typing import Literal

Category = Literal["help", "barred", "counting", "sheet", "ballots", "pressure", "other"]
IncidentStatus = Literal["open", "assigned", "closed"]

URGENT: tuple[Category, ...] = ("help", "pressure")
"""Someone is waiting for an answer, so these are listed first."""
