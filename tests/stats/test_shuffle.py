import itertools

import pytest

from app.stats.shuffle import longest_run_tails


def test_reference_values():
    assert longest_run_tails(352, 83, 2).at_most == pytest.approx(0.0160010776, abs=1e-10)
    assert longest_run_tails(352, 83, 12).at_least == pytest.approx(4.18432e-6, rel=1e-5)


@pytest.mark.parametrize("votes", range(10))
def test_the_tails_are_those_of_all_shuffles(votes):
    orders = ["".join(order) for order in itertools.product("AB", repeat=9) if order.count("A") == votes]
    runs = [max(map(len, order.split("B"))) for order in orders]
    for longest in range(votes + 1):
        expected = sum(run <= longest for run in runs), sum(run >= longest for run in runs)
        assert longest_run_tails(9, votes, longest) == pytest.approx([ways / len(runs) for ways in expected])


def test_the_tails_of_a_box_of_5000_meet():
    assert longest_run_tails(5000, 2500, 11).at_most + longest_run_tails(
        5000, 2500, 12
    ).at_least == pytest.approx(1)
