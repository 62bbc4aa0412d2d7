"""One choice against the rest in one box: the posterior of its final count, and of its rate.

Model: the box holds a fixed number of valid ballots, read in random order. The prior gives each final count a
chance, and the ballots read are a sample without replacement. With taps the counts are sufficient, and under
a Dirichlet prior the result is the Beta-binomial. With longest runs the votes seen are unknown, and summed
over.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.stats.combinatorics import (
    LOG_FACTORIAL,
    WHOLE_NUMBERS,
    Floats,
    log_binomials,
    log_convolve,
    normalised,
)
from app.stats.prior import Prior, log_beta_binomial
from app.stats.rate import Beta, BetaMixture
from app.stats.runs import Block, log_orders

_SQUARES = WHOLE_NUMBERS**2
_NONE_TO_COME = np.ones(1)


class Posterior(NamedTuple):
    rate: Beta | BetaMixture
    to_come: Floats
    """The chance of each number of votes beyond those known to be counted, from none upwards."""
    mean: float
    variance: float
    """These two are of `to_come`."""

    def interval(self, level: float) -> tuple[int, int]:
        """Equal-tailed, and holding at least `level` of the votes to come."""
        below, tail = self.to_come.cumsum(), (1 - level) / 2 - 1e-12
        return int(below.searchsorted(tail)), min(int(below.searchsorted(1 - tail)), len(below) - 1)

    def chance_above(self, votes: float) -> float:
        return min(float(self.to_come[max(math.floor(votes) + 1, 0) :].sum()), 1.0)

    def chance_below(self, votes: float) -> float:
        return min(float(self.to_come[: max(math.ceil(votes), 0)].sum()), 1.0)

    @property
    def from_blocks(self) -> bool:
        return isinstance(self.rate, BetaMixture)

    def mirrored(self) -> "Posterior":
        """That of all the other choices together."""
        return Posterior(
            self.rate.mirrored(), self.to_come[::-1], len(self.to_come) - 1 - self.mean, self.variance
        )


def after_counts(
    prior: Prior, choice: int, votes: int, others: int, left: int, *, trust: float = 1.0, doubt: float = 0.0
) -> Posterior:
    """After `votes` for the choice and `others` against it, with `left` valid ballots to come.

    `trust` is what a ballot is worth beside one from a perfect shuffle. `doubt` is the chance that the order
    tells nothing, so that the votes counted only rule out the final counts that they exceed.
    """
    a, b = prior.beta(choice)
    if not left:
        worth = trust * (1 - doubt) ** 4
        return Posterior(Beta(a + worth * votes, b + worth * others), _NONE_TO_COME, 0.0, 0.0)
    valid, f = votes + others + left, LOG_FACTORIAL
    log_prior = prior.log_final(choice, valid, votes, votes + left + 1)
    log_chances = f[votes : votes + left + 1] - f[: left + 1]
    log_chances += (f[others : others + left + 1] - f[: left + 1])[::-1]
    if trust != 1:
        log_chances *= trust
    log_chances += log_prior
    to_come = normalised(log_chances)
    if doubt:
        to_come = (1 - doubt) * to_come + doubt * normalised(log_prior)
    mean, variance = _moments(to_come)
    if not prior.shares and not doubt:
        return Posterior(Beta(a + trust * votes, b + trust * others), to_come, mean, variance)
    # The rate is what the whole box would tell of it, averaged over the final counts.
    weight = a + b + valid
    rate = (a + votes + mean) / weight
    spread = (rate * (1 - rate) + variance / weight) / (weight + 1)
    return Posterior(Beta.matching(rate, spread), to_come, mean, variance)


def after_blocks(prior: Prior, choice: int, blocks: Sequence[Block], valid: int) -> Posterior:
    """After separate blocks, whose likelihoods multiply, in a box of `valid` votes that includes them."""
    unseen = valid - sum(block.ballots for block in blocks)
    orders = log_convolve([*map(log_orders, blocks), log_binomials(unseen)])
    final = normalised(orders - log_binomials(valid) + prior.log_final(choice, valid, 0, valid + 1))
    return Posterior(BetaMixture(*prior.beta(choice), final), final, *_moments(final))


def from_rate(rate: Beta, valid: int) -> Posterior:
    """Where all that is known of a choice is its rate."""
    final = normalised(log_beta_binomial(*rate, valid))
    return Posterior(rate, final, *_moments(final))


def _moments(chances: Floats) -> tuple[float, float]:
    mean = float(np.dot(chances, WHOLE_NUMBERS[: len(chances)]))
    return mean, max(float(np.dot(chances, _SQUARES[: len(chances)])) - mean * mean, 0.0)
