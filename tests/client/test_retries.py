import httpx
import pytest

from app.client import ApiError, Client
from tests.support.server import ADMIN_TOKEN


@pytest.fixture
def election(sqlite_server):
    return sqlite_server.election()


@pytest.fixture
def client(sqlite_server):
    with Client(sqlite_server.url, ADMIN_TOKEN) as opened:
        yield opened


def lose_replies(client, how_many):
    """The server acts on each request, but the first replies never arrive. Returns the list of all replies."""
    replies = []

    def drop(response):
        replies.append(response)
        if len(replies) <= how_many:
            raise httpx.ReadError("lost")

    client.http.event_hooks["response"].append(drop)
    return replies


def test_taps_count_once_through_lost_replies(election, client):
    replies = lose_replies(client, 2)
    tally = client.tally(election.id, "b1", "president")
    tally.size(10)
    tally.catch_up({"A": 2})
    for choice in "ABB":
        tally.ballot(choice)
    tally.undo()
    tally.invalid()
    assert (tally.send()["counts"], len(replies)) == ({"A": 3, "B": 1}, 3)
    assert client.box_result(election.id, "b1", "president")["invalid"] == 1


def test_a_long_tally_goes_in_several_batches(election, client):
    tally = client.tally(election.id, "b1", "president")
    for choice in "AB" * 1250:
        tally.ballot(choice)
    assert tally.send()["counts"] == {"A": 1250, "B": 1250}


def test_a_server_that_has_lost_events_is_refilled(election, client):
    tally = client.tally(election.id, "b1", "president")
    for choice in "AAB":
        tally.ballot(choice)
    tally.stored = 2  # As acknowledged by a server that was then restored from an older backup.
    assert tally.send()["counts"] == {"A": 2, "B": 1}


def test_an_invite_is_not_made_twice_after_a_lost_reply(election, client):
    replies = lose_replies(client, 1)
    with pytest.raises(httpx.ReadError):
        client.invite(election.id, "viewer")
    assert len(replies) == 1


def test_a_refusal_is_raised_at_once_with_its_cause(election, client):
    replies = lose_replies(client, 0)
    with pytest.raises(ApiError, match="no box “b9”") as refused:
        client.tally(election.id, "b9", "president").send()
    assert (refused.value.code, len(replies)) == ("unknown_box", 1)


def test_a_mistyped_choice_is_raised_once_and_costs_no_other_ballot(election, client):
    tally = client.tally(election.id, "b1", "president")
    for choice in "AZBZ":
        tally.ballot(choice)
    with pytest.raises(ApiError, match="“Z” is not a choice"):
        tally.send()
    assert election.result()["counts"] == {"A": 1, "B": 1}
    assert tally.refused == [{"type": "ballot", "choice": "Z"}] * 2
    tally.undo()
    assert tally.send()["counts"] == {"A": 1, "B": 1}
    tally.undo()
    assert tally.send()["counts"] == {"A": 1, "B": 0}


def test_a_mistyped_choice_that_was_undone_is_no_error(election, client):
    tally = client.tally(election.id, "b1", "president")
    tally.ballot("A")
    tally.ballot("Z")
    tally.undo()
    assert (tally.send()["counts"], tally.refused) == ({"A": 1, "B": 0}, [])


def test_no_other_bad_event_jams_a_tally(election, client):
    tally = client.tally(election.id, "b1", "president")
    tally.ballot("A")
    with pytest.raises(ValueError, match="valid integer"):
        tally.size(float("nan"))
    tally.run("A", 3, 5)
    tally.catch_up({"Z": 4})
    tally.undo()
    tally.ballot("B")
    with pytest.raises(ApiError, match="longer than its block"):
        tally.send()
    assert (tally.send()["counts"], len(tally.refused)) == ({"A": 1, "B": 1}, 2)
