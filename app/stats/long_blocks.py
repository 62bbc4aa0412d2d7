"""Counting the orders with a given longest run, in blocks too long for the table.

The other choices' votes cut a block into gaps, and each gap holds a run, perhaps empty. Where few runs are
expected to reach the length, inclusion and exclusion over the gaps is exact and its terms fall fast. Where
many are, those terms cancel, and a saddle-point expansion takes over; there the chance is below 2%. Both take
time in proportion to the block, where the table would take its square.
"""

import numpy as np
from numpy.typing import NDArray

from app.stats.combinatorics import LOG_FACTORIAL, Floats, log_binomials

_FEW_RUNS = 4.0
_TERMS = 30


def log_orders(ballots: int, longest: int, *, at_least: bool) -> Floats:
    """As `runs.log_orders`, for a run of at least 1."""
    log_reaches, log_short = log_chances(ballots, longest)
    if at_least:
        return log_reaches + log_binomials(ballots)
    log_passes, log_within = log_chances(ballots, longest + 1)
    # P(= k) is P(>= k) - P(>= k + 1), and P(< k + 1) - P(< k). The pair of smaller chances loses no digits.
    rare = log_reaches < log_within
    larger, smaller = np.where(rare, log_reaches, log_within), np.where(rare, log_passes, log_short)
    with np.errstate(divide="ignore", invalid="ignore"):
        exact = larger + np.log(-np.expm1(np.minimum(smaller - larger, 0)))
    return np.where(np.isfinite(larger), exact, -np.inf) + log_binomials(ballots)


def log_chances(ballots: int, length: int) -> tuple[Floats, Floats]:
    """log P(some run reaches the length) and log P(none does), for each number of votes."""
    reaches, short = np.full(ballots + 1, -np.inf), np.zeros(ballots + 1)
    votes = np.arange(length, ballots + 1)
    room = (ballots - votes + 1) * (length - 1) - votes
    reaches[votes[room < 0]], short[votes[room < 0]] = 0, -np.inf
    votes, room = votes[room >= 0], room[room >= 0]
    if not len(votes):
        return reaches, short
    gaps = ballots - votes + 1
    log_all = log_binomials(ballots)[votes]

    few = _log_term(gaps, votes, length, 1) < np.log(_FEW_RUNS)
    reaches[votes[few]] = _log_some_reach(gaps[few], votes[few], length)
    with np.errstate(divide="ignore"):
        short[votes[few]] = np.log1p(-np.exp(reaches[votes[few]]))

    # Counting the room left in each gap, in place of its votes, gives the same number from the nearer end.
    many = ~few | (short[votes] < -2 * _FEW_RUNS)
    short[votes[many]] = _log_fillings(gaps[many], np.minimum(votes, room)[many], length) - log_all[many]
    reaches[votes[many]] = np.log1p(-np.exp(short[votes[many]]))
    return reaches, short


def _log_term(gaps: NDArray[np.intp], votes: NDArray[np.intp], length: int, full: int) -> Floats:
    """log of the expected number of sets of `full` gaps that all reach the length."""
    rest = votes - full * length
    possible = (rest >= 0) & (gaps >= full)
    rest, f = np.maximum(rest, 0), LOG_FACTORIAL
    sets = f[gaps] - f[full] - f[np.maximum(gaps - full, 0)]
    return np.where(possible, sets + f[rest + gaps - 1] - f[rest] - f[votes + gaps - 1] + f[votes], -np.inf)


def _log_some_reach(gaps: NDArray[np.intp], votes: NDArray[np.intp], length: int) -> Floats:
    first = _log_term(gaps, votes, length, 1)
    total, live = np.ones(len(gaps)), np.isfinite(first).nonzero()[0]
    for full in range(2, _TERMS):
        term = np.exp(_log_term(gaps[live], votes[live], length, full) - first[live])
        total[live] -= (-1) ** full * term
        live = live[term > 1e-15]
        if not len(live):
            break
    return np.minimum(first + np.log(total), 0)


def _log_fillings(gaps: NDArray[np.intp], votes: NDArray[np.intp], length: int) -> Floats:
    """log of the ways to put votes in gaps that each hold fewer than `length`, when at most half full."""
    f = LOG_FACTORIAL
    result = f[votes + gaps - 1] - f[votes] - f[gaps - 1]
    few = _log_term(gaps, votes, length, 1) < np.log(_FEW_RUNS)
    result[few] += np.log1p(-np.exp(_log_some_reach(gaps[few], votes[few], length)))
    result[~few] = _saddle_point(gaps[~few].astype(np.float64), votes[~few].astype(np.float64), length)
    return result


def _saddle_point(gaps: Floats, votes: Floats, length: int) -> Floats:
    """Each gap is given a geometric length, cut off at `length`, whose decay makes `votes` the mean total."""
    mean = votes / gaps
    decay = np.log1p(1 / mean)
    for _ in range(8):
        first, second, _, _ = _cumulants(decay, length)
        # The cumulants are 0/0 at no decay. The expansion allows for the little that this floor misses by.
        decay = np.maximum(decay + (first - mean) / second, np.maximum(decay / 8, 0.004 / length))
    first, second, third, fourth = (gaps * cumulant for cumulant in _cumulants(decay, length))
    miss, skew = (votes - first) / np.sqrt(second), third / second**1.5
    log_density = -0.5 * (np.log(2 * np.pi * second) + miss * (miss + skew))
    correction = np.log1p(fourth / (8 * second**2) - 5 * skew**2 / 24)
    result: Floats = gaps * np.log(np.expm1(-length * decay) / np.expm1(-decay)) + votes * decay
    return result + log_density + correction


def _cumulants(decay: Floats, length: int) -> tuple[Floats, Floats, Floats, Floats]:
    whole, cut = 1 / np.expm1(decay), 1 / np.expm1(np.minimum(length * decay, 700))
    whole2, cut2 = whole * (1 + whole), cut * (1 + cut)
    return (
        whole - length * cut,
        whole2 - length**2 * cut2,
        whole2 * (1 + 2 * whole) - length**3 * cut2 * (1 + 2 * cut),
        whole2 * (1 + 6 * whole2) - float(length) ** 4 * cut2 * (1 + 6 * cut2),
    )
