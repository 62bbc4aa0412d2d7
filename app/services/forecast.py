"""A box's forecast from its count. This runs on the event loop for every tap."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scipy.special.cython_special import ndtri

from app.domain.blocks import reported_blocks
from app.domain.order import fits_piles, may_be_first_pile, order_is_suspect
from app.domain.tally import Count
from app.schemas.forecast import Caution, ChoiceForecast, FinalForecast, Flag, Forecast
from app.stats.combinatorics import MAX_BALLOTS
from app.stats.posterior import Posterior, after_blocks, after_counts, from_rate
from app.stats.prior import Prior
from app.stats.rate import Beta, Rate
from app.stats.runs import Block
from app.stats.shuffle import chance_of_piles, trust_under_drift
from app.stats.winning import win_chances

__all__ = ["Belief", "believe", "forecast", "may_be_first_pile", "order_is_suspect", "summarise"]

_USUAL_SIZE = 400
_NEVER_SURE = 1e-6
_WITHHOLDING_DOUBT = 0.25


class Belief(NamedTuple):
    """The posteriors behind a forecast. The lists run parallel to the contest's choices."""

    posteriors: list[Posterior]
    """Where one choice's posterior settles the other's, there is only the first."""
    votes: list[int]
    left: int | None
    """The ballots whose choice is not known, invalid ones too."""
    valid_left: int
    invalid: Beta
    flags: list[Flag]
    withheld: Caution | None = None


def forecast(
    choices: Sequence[str], count: Count, prior: Prior, *, level: float = 0.9, plain: bool = False
) -> Forecast:
    """`plain` takes any order for a perfect shuffle: nothing is widened or withheld."""
    return summarise(choices, believe(choices, count, prior, plain=plain), prior, level)


def believe(choices: Sequence[str], count: Count, prior: Prior, *, plain: bool = False) -> Belief:
    if count.reported_runs and (blocks := reported_blocks(count, choices)):
        return _from_blocks([blocks.get(choice, ()) for choice in choices], count.size, prior)
    votes = list(count.by_choice(count.votes, choices).values())
    valid, ballots = sum(votes), count.ballots
    flags: list[Flag] = ["not_shuffled"] if order_is_suspect(count) else []
    if count.size is not None and ballots > count.size:
        flags.append("over_size")
    left = 0 if count.finished else None if count.size is None else max(count.size - ballots, 0)
    invalid = Beta(prior.invalid_weights[0] + count.invalid, prior.invalid_weights[1] + valid)
    valid_left = _valid_among(left, invalid) if left is not None else _unknown_rest(prior, valid)

    trust, doubt, withheld = 1.0, 0.0, None
    if not plain and left != 0:
        trust = trust_under_drift(valid, valid_left)
        doubt, withheld = (1.0, "not_shuffled") if "not_shuffled" in flags else _piles(count, votes, prior)
    # Choices with the same prior and the same votes, as most small parties have, share one posterior.
    known: dict[tuple[float, int], Posterior] = {}
    posteriors = []
    for place, seen in enumerate(votes[:1] if len(votes) == 2 else votes):
        key = (place if prior.shares else prior.weights[place], seen)
        if key not in known:
            known[key] = after_counts(prior, place, seen, valid - seen, valid_left, trust=trust, doubt=doubt)
        posteriors.append(known[key])
    return Belief(posteriors, votes, left, valid_left, invalid, flags, withheld)


def _valid_among(ballots: int, invalid: Beta) -> int:
    return max(round(ballots * invalid.b / (invalid.a + invalid.b)), min(ballots, 1))


def _unknown_rest(prior: Prior, valid: int) -> int:
    """A prediction is of a final share, so it needs some size to speak of the rate."""
    return max(min(max(_USUAL_SIZE - valid, valid), MAX_BALLOTS - valid), 0) if prior.shares else 0


def _piles(count: Count, votes: list[int], prior: Prior) -> tuple[float, Caution | None]:
    largest = max(votes)
    if largest < 3 or not fits_piles(count):
        return 0.0, None
    rate = prior.rough_rate(votes.index(largest))
    doubt = chance_of_piles(rate, largest, sum(votes) - largest, sum(count.runs))
    return doubt, "maybe_piles" if doubt > _WITHHOLDING_DOUBT and may_be_first_pile(count) else None


def _from_blocks(blocks: list[tuple[Block, ...]], size: int | None, prior: Prior) -> Belief:
    watched = max(sum(block.ballots for block in own) for own in blocks)
    invalid = Beta(*prior.invalid_weights)
    unwatched = (
        _unknown_rest(prior, watched) if size is None else _valid_among(max(size - watched, 0), invalid)
    )
    valid = watched + unwatched
    reported = {place: _after_blocks(prior, place, own, valid) for place, own in enumerate(blocks) if own}
    if len(blocks) == 2 and len(reported) == 1:
        posteriors = [reported[0] if 0 in reported else reported[1].mirrored()]
    else:
        posteriors = _with_unreported(reported, prior, valid)
    flags: list[Flag] = ["over_size"] if size is not None and watched > size else []
    left = None if size is None else max(size, watched)
    return Belief(posteriors, [0] * len(blocks), left, valid, invalid, flags)


_after_blocks = lru_cache(maxsize=64)(after_blocks)


def _with_unreported(reported: dict[int, Posterior], prior: Prior, valid: int) -> list[Posterior]:
    """The choices that nobody watched divide the rest among themselves as the prior says."""
    moments = [posterior.rate.moments() for posterior in reported.values()]
    rest = max(1 - sum(mean for mean, _ in moments), 0.01)
    rest_square = rest**2 + sum(variance for _, variance in moments)
    rates = {place: prior.rough_rate(place) for place in range(len(prior.weights)) if place not in reported}
    share = sum(rate.moments()[0] for rate in rates.values())
    posteriors = dict(reported)
    for place, rate in rates.items():
        part = rate.moments()[0] / share
        part_square = part**2 + part * (1 - part) / (share * (rate.a + rate.b) + 1)
        mean = min(rest * part, 0.999)
        posteriors[place] = from_rate(
            Beta.matching(mean, max(rest_square * part_square - mean**2, 1e-9)), valid
        )
    return [posteriors[place] for place in range(len(posteriors))]


def summarise(choices: Sequence[str], belief: Belief, prior: Prior, level: float) -> Forecast:
    known: dict[int, Rate] = {}
    for posterior in belief.posteriors:
        if id(posterior) not in known:
            known[id(posterior)] = posterior.rate.summary(level)
    rates = [known[id(posterior)] for posterior in belief.posteriors]
    if len(rates) < len(choices):
        rates.append(rates[0].mirrored())
    finals = [None] * len(choices) if belief.left is None else _finals(belief, belief.left, level)
    summaries: dict[str, ChoiceForecast] = {
        choice: {"rate": {"mean": mean, "mode": mode, "interval": [*interval], "hdi": [*hdi]}, "final": final}
        for choice, (mean, mode, interval, hdi), final in zip(choices, rates, finals, strict=True)
    }
    return {"choices": summaries, "prior": prior.name, "flags": belief.flags, "withheld": belief.withheld}


def _finals(belief: Belief, left: int, level: float) -> list[FinalForecast]:
    posteriors, votes, valid_left = belief.posteriors, belief.votes, belief.valid_left
    valid = sum(votes) + valid_left
    means = [posterior.mean for posterior in posteriors]
    bounds = [(0, valid_left) if belief.withheld else posterior.interval(level) for posterior in posteriors]
    if len(posteriors) < len(votes):
        means.append(valid_left - means[0])
        bounds.append((valid_left - bounds[0][1], valid_left - bounds[0][0]))
    elif any(votes) or not any(posterior.from_blocks for posterior in posteriors):
        # Each choice was forecast against the rest. Only a plain Dirichlet makes those add up by themselves.
        scale = valid_left / (sum(means) or 1)
        means = [mean * scale for mean in means]

    # The shares take the invalid ballots to come at their expected number. The votes allow for its error.
    share, variance = belief.invalid.moments()
    invalid_error = ndtri((1 + level) / 2) * math.sqrt(left * (share * (1 - share) + (left - 1) * variance))
    finals: list[FinalForecast] = []
    for seen, mean, (low, high), win in zip(votes, means, bounds, _wins(belief, means, left), strict=True):
        fewest, most = (0, left) if belief.withheld else (low, high)
        if invalid_error and not belief.withheld:
            error = invalid_error * mean / valid_left
            fewest = max(min(round(mean - math.hypot(mean - low, error)), low), 0)
            most = min(max(round(mean + math.hypot(high - mean, error)), high), left)
        finals.append(
            {
                "votes": seen + mean,
                "votes_interval": [seen + fewest, seen + most],
                "share": (seen + mean) / valid if valid else None,
                "interval": [(seen + low) / valid, (seen + high) / valid] if valid else None,
                "win": win,
            }
        )
    return finals


def _wins(belief: Belief, means: list[float], left: int) -> list[float | None]:
    """Only what is counted and what is left can make a win certain, or impossible."""
    posteriors, votes, valid_left = belief.posteriors, belief.votes, belief.valid_left
    *_, second, first = sorted([0, *votes])
    if first > second + left or not left:
        return [float(seen == first > second) for seen in votes]
    if len(votes) == 2:
        tie = (votes[1] - votes[0] + valid_left) / 2
        other = (
            posteriors[1].chance_above(valid_left / 2) if posteriors[1:] else posteriors[0].chance_below(tie)
        )
        chances = [posteriors[0].chance_above(tie), other]
    else:
        chances = win_chances(votes, means, [posterior.variance for posterior in posteriors], valid_left)
    return [
        0.0 if seen + left <= first else None if belief.withheld else min(chance, 1 - _NEVER_SURE)
        for seen, chance in zip(votes, chances, strict=True)
    ]
