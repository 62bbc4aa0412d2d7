import numpy as np
import pytest
from scipy import optimize, stats

from app.stats.rate import Beta, BetaMixture
from app.stats.runs import Block, likelihood

WEIGHTS = [1 / 30, 1.0, 1 + 1 / 30, 1.5, 2.0, 3.3, 25.0, 400.0, 9000.0]


@pytest.mark.parametrize("level", [0.5, 0.9, 0.999])
def test_a_betas_hdi_is_its_shortest_interval(level):
    for a, b in [(a, b) for a in WEIGHTS for b in WEIGHTS if max(a, b) > 1]:
        beta, rate = stats.beta(a, b), Beta(a, b).summary(level)
        below = np.linspace(0, 1 - level, 201)
        shortest = (beta.ppf(np.minimum(below + level, 1)) - beta.ppf(below)).min()
        assert rate.interval == pytest.approx(beta.interval(level), abs=1e-9)
        assert rate.hdi[1] - rate.hdi[0] <= shortest + 1e-6
        assert rate.hdi[0] <= rate.mode <= rate.hdi[1]
        if a <= b:
            assert np.diff(beta.cdf(rate.hdi))[0] == pytest.approx(level, abs=1e-5)


def test_a_uniform_rate_has_no_mode():
    assert Beta(1, 1).summary(0.9).mode is None
    assert BetaMixture(1, 1, np.full(11, 1 / 11)).summary(0.9).mode is None


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1 / 15, 29 / 15), (82, 277)])
@pytest.mark.parametrize("ballots", [0, 1, 40, 3000])
def test_a_mixture_over_unseen_votes_is_the_prior_again(a, b, ballots):
    chances = stats.betabinom(ballots, a, b).pmf(np.arange(ballots + 1))
    found, expected = BetaMixture(a, b, chances).summary(0.9), Beta(a, b).summary(0.9)
    assert [found.mean, found.mode, *found.interval, *found.hdi] == pytest.approx(
        [expected.mean, expected.mode, *expected.interval, *expected.hdi], abs=1e-5
    )


@pytest.mark.parametrize(
    ("runs", "prior", "printed"),
    [
        ([2], (0, 0), (6, 29)),
        ([2, 2], (0, 0), (8, 24)),
        ([3, 2], (0, 0), (11, 30)),
        ([2], (81, 276), (19, 25)),
    ],
)
def test_the_articles_intervals_under_its_own_grid_rule(runs, prior, printed):
    rates = np.linspace(0, 1, 101)
    posterior = rates ** prior[0] * (1 - rates) ** prior[1]
    for run in runs:
        posterior *= likelihood(Block(100, run), rates)
    below = posterior.cumsum() / posterior.sum()
    assert (np.flatnonzero(below > 0.05)[0], np.flatnonzero(below < 0.95)[-1]) == printed


def test_a_mixtures_mode_is_its_highest_point():
    mixture = BetaMixture(1, 1, stats.binom(60, 0.3).pmf(np.arange(61)))
    best = optimize.minimize_scalar(lambda rate: -mixture.density(np.array([rate]))[0], bounds=(0.1, 0.6))
    assert mixture.summary(0.9).mode == pytest.approx(best.x, abs=1e-4)
