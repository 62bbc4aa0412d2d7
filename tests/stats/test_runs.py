import itertools
import math
from collections import Counter

import numpy as np
import pytest

from app.stats import long_blocks
from app.stats.combinatorics import log_binomials, log_convolve
from app.stats.errors import BadInput
from app.stats.runs import TABLE_BYTES, Block, RunTable, likelihood, log_likelihood, log_orders


def longest_run(order):
    return max(map(len, "".join(order).split("B")))


def orders_within(ballots, votes, longest):
    """Inclusion and exclusion in whole numbers, where nothing is rounded."""
    gaps = ballots - votes + 1
    return sum(
        (-1) ** full * math.comb(gaps, full) * math.comb(ballots - full * (longest + 1), gaps - 1)
        for full in range(min(votes // (longest + 1), gaps) + 1)
    )


@pytest.mark.parametrize("ballots", range(12))
def test_the_table_counts_what_enumeration_finds(ballots):
    found = Counter(
        (longest_run(order), order.count("A")) for order in itertools.product("AB", repeat=ballots)
    )
    for longest in range(ballots + 1):
        exactly = [found[longest, votes] for votes in range(ballots + 1)]
        at_least = [sum(found[run, votes] for run in range(longest, 12)) for votes in range(ballots + 1)]
        assert np.exp(log_orders(Block(ballots, longest))) == pytest.approx(exactly)
        assert np.exp(log_orders(Block(ballots, longest, at_least=True))) == pytest.approx(at_least)


def test_reference_likelihoods():
    assert likelihood(Block(10, 2), [0.2])[0] == pytest.approx(0.220987392, abs=1e-12)
    assert likelihood(Block(100, 30), [0.2])[0] == pytest.approx(4.913442586624e-20, rel=1e-11, abs=0)


def test_likelihoods_at_the_ends():
    rates = [0, 0.3, 1]
    assert likelihood(Block(0, 0), rates) == pytest.approx([1, 1, 1])
    assert likelihood(Block(20, 0), rates) == pytest.approx([1, 0.7**20, 0], rel=1e-12, abs=0)
    assert likelihood(Block(20, 20), rates) == pytest.approx([0, 0.3**20, 1], rel=1e-12, abs=0)


def test_the_likelihoods_of_all_runs_add_up_to_one():
    total = sum(likelihood(Block(120, longest), [0.05, 0.5, 0.97]) for longest in range(121))
    assert total == pytest.approx(1)


def test_a_likelihood_too_small_for_a_float_keeps_its_logarithm():
    assert log_likelihood(Block(5000, 5000), [0.2])[0] == pytest.approx(5000 * math.log(0.2))
    assert log_likelihood(Block(5000, 0), [0.9])[0] == pytest.approx(5000 * math.log(0.1))


@pytest.mark.parametrize("longest", [1, 2, 3, 7, 20, 60, 333, 600, 1000])
@pytest.mark.parametrize("at_least", [False, True])
def test_long_blocks_agree_with_the_table_where_both_apply(longest, at_least):
    table = log_orders(Block(1000, longest, at_least))
    found = long_blocks.log_orders(1000, longest, at_least=at_least)
    chances = table - log_binomials(1000)
    assert (np.isfinite(found) == np.isfinite(table)).all()
    assert found[np.isfinite(table)] == pytest.approx(table[np.isfinite(table)], abs=0.01)
    assert np.exp(found - log_binomials(1000)) == pytest.approx(np.exp(chances), abs=2e-5)


@pytest.mark.parametrize(("votes", "longest"), [(300, 2), (1500, 3), (2500, 11), (2500, 90), (4900, 150)])
def test_a_block_of_5000_agrees_with_whole_numbers(votes, longest):
    exact = orders_within(5000, votes, longest) - orders_within(5000, votes, longest - 1)
    assert log_orders(Block(5000, longest))[votes] == pytest.approx(math.log(exact), abs=1e-4)


def test_a_table_grown_ballot_by_ballot_equals_one_made_at_once():
    grown = RunTable()
    for ballots in range(5, 500):
        row = grown.orders(Block(ballots, 5))
    assert (row == RunTable().orders(Block(499, 5))).all()
    assert row[250] == pytest.approx(orders_within(499, 250, 5) - orders_within(499, 250, 4), rel=1e-12)


def test_the_table_stays_within_its_memory():
    table = RunTable()
    table.precompute()
    for longest in range(20, 900, 150):
        assert table.orders(Block(1000, longest)).any()
        assert table.nbytes <= TABLE_BYTES


@pytest.mark.parametrize("blocks", [[(1500, 1), (1500, 1400)], [(900, 4), (1200, 6), (40, 0)]])
def test_blocks_combine_as_they_would_term_by_term(blocks):
    rows = [log_orders(Block(*block)) for block in blocks]
    expected = rows[0]
    for row in rows[1:]:
        total = np.full(len(expected) + len(row) - 1, -np.inf)
        for votes, value in enumerate(row):
            stretch = total[votes : votes + len(expected)]
            np.logaddexp(stretch, expected + value, out=stretch)
        expected = total
    assert log_convolve(rows) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("ballots", "longest"), [(10, 11), (10, -1), (-1, 0), (10_001, 3)])
def test_an_impossible_block_is_refused(ballots, longest):
    with pytest.raises(BadInput):
        Block(ballots, longest)
