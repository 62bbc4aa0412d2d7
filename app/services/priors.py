"""What is believed of a box before its own ballots are seen."""

from typing import Literal

from app.domain.box import Box
from app.domain.election import Contest
from app.services.access import Access
from app.stats.prior import Prior, flat_prior

PriorName = Literal["default", "flat", "previous"]


async def box_prior(access: Access, contest: Contest, box: Box, name: PriorName = "default") -> Prior:
    return flat_prior(len(contest.choices))
