"""Points to draw a posterior by: some spread evenly, and more where its mass lies."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtr

from app.stats.combinatorics import Floats
from app.stats.posterior import Posterior

_EVEN = np.linspace(0, 1, 81)
_MASSES = ndtr(np.linspace(-3.8, 3.8, 61))
# A density can be infinite at either end.
_MARGIN = 0.0005


class Density(NamedTuple):
    shares: Floats
    heights: Floats
    mean: float
    interval: tuple[float, float]


def rate_density(posterior: Posterior, level: float) -> Density:
    summary = posterior.rate.summary(level)
    a, b = summary.beta
    rates = np.unique(np.append(_EVEN, betaincinv(a, b, _MASSES)).clip(_MARGIN, 1 - _MARGIN).round(4))
    return Density(rates, posterior.rate.density(rates), summary.mean, summary.interval)


def final_density(posterior: Posterior, level: float, votes: int = 0, others: int = 0) -> Density:
    """Of the final share, where `votes` and `others` are counted and the posterior is of the rest."""
    left = len(posterior.to_come) - 1
    valid = votes + others + left
    where_mass_lies = posterior.to_come.cumsum().searchsorted(_MASSES)
    steps = np.unique(np.append((_EVEN * left).round().astype(np.intp), where_mass_lies.clip(max=left)))
    low, high = posterior.interval(level)
    return Density(
        (votes + steps) / valid,
        posterior.to_come[steps] * valid,
        (votes + posterior.mean) / valid,
        ((votes + low) / valid, (votes + high) / valid),
    )
