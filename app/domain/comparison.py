"""Where two observers' tallies of one box part. One that merely lags behind the other does not differ."""

from dataclasses import dataclass
from typing import Literal

from app.domain.replay import ballots_in_order, order_begins, rewound
from app.domain.tally import Count

MAX_SLIPS = 10
_LOOK_AHEAD = 40

Ballots = list[str | None]
SlipKind = Literal["other_choice", "only_first", "only_second", "swapped"]

# How far each tally moves on after a slip of each kind.
_STEPS: dict[tuple[int, int], SlipKind] = {
    (2, 2): "swapped",
    (1, 1): "other_choice",
    (1, 0): "only_first",
    (0, 1): "only_second",
}


@dataclass(frozen=True, slots=True)
class Slip:
    """One place where the two orders part, read in the way that makes them agree for longest afterwards."""

    kind: SlipKind
    ballot: int
    """Its number in the first tally, from 1. In a run of one choice, it may be any ballot of that run."""
    first: str | None
    second: str | None
    """What each has there. None is an invalid ballot."""


@dataclass(frozen=True, slots=True)
class Comparison:
    ballots: int | None
    """The ballot at which the totals are compared; None while a catch-up leaves them none in common."""
    votes: dict[str, int]
    """The first's votes less the second's, for the choices where they differ."""
    invalid: int
    slips: list[Slip]
    """The first `MAX_SLIPS`, among the ballots that both tapped."""


def compare(first: Count, second: Count) -> Comparison:
    behind, ahead = sorted((first, second), key=lambda count: (count.ballots, count.finished))
    if _continues(ahead, behind):
        return Comparison(behind.ballots, {}, 0, [])
    slips, open_at = _slips(first, second)
    if not behind.finished:
        # The one ahead is taken back to the ballot that the other has reached, allowing for those skipped.
        skipped = [slip.kind for slip in slips]
        extra = skipped.count("only_first") - skipped.count("only_second")
        reached = min(first.ballots, second.ballots + extra, first.ballots if open_at is None else open_at)
        if min(reached - order_begins(first), reached - extra - order_begins(second)) < 0:
            return Comparison(None, {}, 0, slips)
        first, second = rewound(first, reached), rewound(second, reached - extra)
    choices = dict.fromkeys([*first.choices, *second.choices])
    ours, theirs = (count.by_choice(count.votes, choices) for count in (first, second))
    votes = {choice: ours[choice] - theirs[choice] for choice in choices if ours[choice] != theirs[choice]}
    return Comparison(max(first.ballots, second.ballots), votes, first.invalid - second.invalid, slips)


def _continues(ahead: Count, behind: Count) -> bool:
    """The usual case, which needs no replay: the same taps from the first ballot on."""
    if ahead.caught_up or behind.caught_up or (behind.finished and behind.ballots < ahead.ballots):
        return False
    return ahead.order.startswith(behind.order) and ahead.choices[: len(behind.choices)] == behind.choices


def _slips(first: Count, second: Count) -> tuple[list[Slip], int | None]:
    """And the first's last ballot to compare, if the next tap may show that two were only swapped."""
    start = max(order_begins(first), order_begins(second))
    ours, theirs = (ballots_in_order(count)[start - order_begins(count) :] for count in (first, second))
    slips: list[Slip] = []
    here = there = 0
    while here < len(ours) and there < len(theirs) and len(slips) < MAX_SLIPS:
        step = (1, 1)
        if ours[here] != theirs[there]:
            crossed = (
                _comes_next(theirs[there], ours, here, first),
                _comes_next(ours[here], theirs, there, second),
            )
            if None in crossed and False not in crossed:
                return slips, start + here
            steps = [step for step in _STEPS if step != (2, 2) or all(crossed)]
            step = max(steps, key=lambda step: _agreement(ours, here + step[0], theirs, there + step[1]))
            slips.append(Slip(_STEPS[step], start + here + 1, ours[here], theirs[there]))
        here, there = here + step[0], there + step[1]
    return slips, None


def _comes_next(choice: str | None, ballots: Ballots, at: int, count: Count) -> bool | None:
    """None while the next ballot is yet to be tapped."""
    if at + 1 < len(ballots):
        return ballots[at + 1] == choice
    return False if count.finished or count.ballots == count.size else None


def _agreement(ours: Ballots, here: int, theirs: Ballots, there: int) -> int:
    pairs = zip(ours[here : here + _LOOK_AHEAD], theirs[there : there + _LOOK_AHEAD], strict=False)
    return next((length for length, (one, other) in enumerate(pairs) if one != other), _LOOK_AHEAD)
