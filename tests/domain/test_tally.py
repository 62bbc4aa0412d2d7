from dataclasses import asdict

import orjson
from hypothesis import given
from hypothesis import strategies as st

from app.domain.tally import Count, recount
from tests.support.recount import CHOICES, EVENTS, plain_recount, summary

UNDO, INVALID, FINISH, RESTART = ({"type": kind} for kind in ("undo", "invalid", "finish", "restart"))


def count_of(*events):
    return recount(
        {"type": "ballot", "choice": event} if isinstance(event, str) else event for event in events
    )


def catch_up(invalid=0, **counts):
    return {"type": "catch_up", "counts": counts, "invalid": invalid}


@given(st.lists(EVENTS, max_size=80))
def test_the_running_count_equals_a_plain_recount_through_storage(events):
    count = Count()
    for event in events:
        count = Count(**orjson.loads(orjson.dumps(asdict(count))))
        count.apply(event)
    assert summary(count) == plain_recount(events)


def test_an_invalid_ballot_neither_extends_nor_breaks_a_run():
    assert count_of("A", INVALID, "A", "B").longest_runs("AB") == {"A": 2, "B": 1}


def test_undo_joins_a_run_up_again():
    count = count_of(*"AAAB", UNDO, "A")
    assert (count.longest_runs("AB"), count.current_run) == ({"A": 4, "B": 0}, 4)


def test_undo_never_crosses_a_catch_up():
    count = count_of("A", catch_up(A=5, B=2), "B", UNDO, UNDO)
    assert count.by_choice(count.votes, CHOICES) == {"A": 5, "B": 2, "C": 0}


def test_runs_start_a_new_block_after_a_catch_up():
    assert count_of(*"AAA", catch_up(A=9), *"AA").longest_runs("A") == {"A": 3}
    assert count_of(*"AAA", catch_up(A=1)).longest_runs("A") == {"A": 1}


def test_a_restart_keeps_only_the_size():
    count = count_of({"type": "size", "ballots": 9}, "A", INVALID, FINISH, RESTART, UNDO)
    assert (count.size, count.ballots, count.finished, count.has_counts) == (9, 0, False, False)


def test_a_ballot_reopens_a_finished_count():
    assert count_of("A", FINISH).finished
    assert not count_of("A", FINISH, "B").finished


def test_the_largest_box_can_be_one_run():
    assert count_of(*"A" * 5000, UNDO).longest_runs("AB") == {"A": 4999, "B": 0}
