import numpy as np
import pytest

from app.domain.order import may_be_first_pile, order_is_suspect
from app.domain.tally import Count
from tests.support.counts import caught_up, shuffled, tapped, taps


def ever_suspect(ballots):
    count = Count()
    return any(count.apply(event) or order_is_suspect(count) for event in taps(ballots))


def test_shuffled_boxes_are_left_alone_at_every_ballot():
    random = np.random.default_rng(1)
    boxes = [shuffled(random, A=votes, B=200 - votes) for votes in random.integers(0, 201, 250)]
    boxes += [shuffled(random, A=90, B=70, C=20, D=5, E=1) for _ in range(50)]
    assert sum(map(ever_suspect, boxes)) <= 1


@pytest.mark.parametrize(("first", "second"), [(5, 20), (20, 5), (150, 5), (150, 20), (4000, 3)])
def test_sorted_piles_are_caught(first, second):
    assert order_is_suspect(tapped("A" * first + "B" * second))


def test_invalid_ballots_do_not_hide_piles():
    assert order_is_suspect(tapped("A." * 30 + "B." * 10))


def test_a_box_with_one_choice_only_is_not_suspect_but_may_be_a_pile():
    assert not order_is_suspect(tapped("A" * 200))
    assert may_be_first_pile(tapped("A" * 40, size=200))
    assert not may_be_first_pile(tapped("A" * 5, size=200))
    assert not may_be_first_pile(tapped("A" * 200, size=200))
    assert not may_be_first_pile(tapped("A" * 20 + "B" + "A" * 20, size=200))


def test_a_pile_after_a_catch_up_is_caught():
    assert order_is_suspect(caught_up({"A": 40, "B": 40}, then=taps("A" * 25)))
    assert not order_is_suspect(caught_up({"A": 79, "B": 1}, then=taps("A" * 25)))


def test_a_catch_up_does_not_clear_piles_read_before_it():
    catch_up = {"type": "catch_up", "counts": {"A": 100, "B": 45}, "invalid": 0}
    assert order_is_suspect(tapped("A" * 100 + "B" * 30, then=[catch_up]))
    assert not order_is_suspect(tapped(shuffled(np.random.default_rng(2), A=100, B=30), then=[catch_up]))
