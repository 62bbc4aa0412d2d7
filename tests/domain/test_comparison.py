from itertools import product

import numpy as np
import pytest

from app.domain.comparison import MAX_SLIPS, Comparison, Slip, compare
from app.domain.replay import rewound
from tests.support.counts import caught_up, shuffled, tapped, taps

FINISH = [{"type": "finish"}]
BALLOTS = "ABBABAAB.ABBBABAABABBAAABAB"


def totals_agree(found):
    return not found.votes and not found.invalid


def test_a_tally_that_lags_does_not_differ():
    for first, second in [(BALLOTS, BALLOTS[:9]), (BALLOTS[:9], BALLOTS)]:
        found = compare(tapped(first), tapped(second))
        assert found == Comparison(9, {}, 0, [])


def test_a_ballot_given_to_another_choice():
    found = compare(tapped(BALLOTS), tapped(BALLOTS[:4] + "A" + BALLOTS[5:20]))
    assert (found.ballots, found.votes, found.slips) == (
        20,
        {"A": -1, "B": 1},
        [Slip("other_choice", 5, "B", "A")],
    )


def test_a_missed_ballot_is_one_slip_and_not_all_that_follow():
    missed = tapped(BALLOTS[:8] + BALLOTS[9:22])
    found = compare(tapped(BALLOTS), missed)
    assert (found.votes, found.invalid, found.slips) == ({}, 1, [Slip("only_first", 9, None, "A")])
    assert compare(missed, tapped(BALLOTS)).slips == [Slip("only_second", 9, "A", None)]


def test_ballots_tapped_the_other_way_round_leave_the_totals_equal():
    found = compare(tapped(BALLOTS), tapped(BALLOTS[:3] + "BA" + BALLOTS[5:]))
    assert found.slips == [Slip("swapped", 4, "A", "B")]
    assert totals_agree(found)


def test_a_swap_is_no_difference_however_far_each_has_got():
    swapped = BALLOTS[:3] + "BA" + BALLOTS[5:]
    for ours, theirs in product(range(1, 10), repeat=2):
        assert totals_agree(compare(tapped(BALLOTS[:ours]), tapped(swapped[:theirs]))), (ours, theirs)


def test_a_last_ballot_that_differs_tells_once_the_box_is_empty():
    assert compare(tapped("ABA", 3), tapped("ABB", 3)).votes == {"A": 1, "B": -1}


def test_a_tally_that_finished_short_differs():
    assert compare(tapped("ABAB", then=FINISH), tapped("ABABB")).votes == {"B": -1}
    assert totals_agree(compare(tapped("ABABB", then=FINISH), tapped("ABAB")))


def test_after_a_catch_up_only_what_both_know_is_compared():
    late = caught_up({"A": 4, "B": 4}, invalid=1, then=taps(BALLOTS[9:]))
    assert totals_agree(compare(tapped(BALLOTS), late))
    assert compare(tapped(BALLOTS[:5]), late).ballots is None
    wrong = compare(tapped(BALLOTS), caught_up({"A": 3, "B": 5}, invalid=1, then=taps(BALLOTS[9:])))
    assert (wrong.votes, wrong.slips) == ({"A": 1, "B": -1}, [])


def test_tallies_of_two_different_boxes_list_only_the_first_slips():
    random = np.random.default_rng(0)
    found = compare(*(tapped(shuffled(random, A=votes, B=300 - votes), then=FINISH) for votes in (100, 200)))
    assert (found.votes, len(found.slips)) == ({"A": -100, "B": 100}, MAX_SLIPS)


@pytest.mark.parametrize("ballots", [0, 1, 9, len(BALLOTS)])
def test_a_rewound_count_is_the_count_as_it_was(ballots):
    assert rewound(tapped(BALLOTS, 50), ballots) == tapped(BALLOTS[:ballots], 50)


def test_a_count_is_not_rewound_past_a_catch_up():
    assert rewound(caught_up({"A": 4}, invalid=2, then=taps("A.A")), 1) == caught_up({"A": 4}, invalid=2)
