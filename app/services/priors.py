"""What is believed of a box before its own ballots are seen. It is asked on every tap, so it reads only memory."""

from typing import Literal

from app.domain.box import Box
from app.domain.election import Contest
from app.domain.succession import predecessors
from app.services import results
from app.services.access import Access
from app.services.projections.fits import Fits
from app.stats.carry_over import widened_prior
from app.stats.prior import Prior, flat_prior, previous_prior

PriorName = Literal["default", "flat", "previous"]

_USUAL_VOTES = 300


async def box_prior(access: Access, contest: Contest, box: Box, name: PriorName = "default") -> Prior:
    """The default is the projection's prediction, or else the previous result widened, or else flat."""
    position, prior = access.directory.positions[box.id], None
    if name == "default" and (fit := access.hub.part(Fits).at_hand(access.election, contest)):
        prior = fit.prior(position)
    if prior is None and name != "flat":
        previous = await results.previous(access.hub, access.election, contest)
        prior = _from_previous(previous, contest, position, name) if previous else None
    return prior or flat_prior(len(contest.choices))


def _from_previous(
    previous: results.PreviousResults, contest: Contest, position: int, name: PriorName
) -> Prior | None:
    votes: list[float] = previous.by_position.votes[position].tolist()
    levels_up = previous.directory.depth + 1 - previous.by_position.depth.item(position)
    carried = [None if place is None else votes[place] for place in predecessors(contest, previous.choices)]
    if name == "default":
        return widened_prior(carried, sum(votes), levels_up)
    if not any(carried):
        return None
    # An area's result is worth one box's ballots here, not all of the area's.
    weight = min(_USUAL_VOTES / sum(votes), 1) if levels_up else 1
    return previous_prior([(before or 0) * weight for before in carried])
