import pytest

from app.client import Client
from tests.support.server import ADMIN_TOKEN, Election, expect_status, numbered


@pytest.fixture
def server(sqlite_server):
    return sqlite_server


@pytest.fixture
def client(server):
    with Client(server.url, ADMIN_TOKEN) as opened:
        yield opened


def test_a_small_team_types_its_boxes_as_a_range(server, client):
    election = server.election([], levels=[])
    added = client.add_box_range(election.id, ["Van"], "1001–1040", levels=["province"], registered=350)
    assert (added.added, client.election(election.id).levels) == (40, ("province",))
    again = client.add_box_range(election.id, ["VAN"], "1039-1041")
    assert (again.added, again.total, client.setup(election.id).levels[0].regions) == (1, 41, 1)


def test_no_rehearsal_tap_counts_even_one_that_arrives_late(server, client):
    election = server.election(phase="rehearsal")
    token = election.invite()["token"]
    election.send(numbered("A"), tally="1" * 32, token=token)
    assert election.result()["counts"]["A"] == 1
    client.change_election(election.id, phase="live")
    expect_status(election.send(numbered("A", first=2), tally="1" * 32, token=token), 200)
    expect_status(election.send(numbered("A"), token=token, rehearsal=True), 200)
    assert election.result()["counts"]["A"] == 0
    election.send(numbered("B"), token=token)
    assert election.result()["counts"] == {"A": 0, "B": 1}


def test_going_live_can_be_taken_back_only_until_the_count_begins(election, client):
    assert client.change_election(election.id, phase="rehearsal").phase == "rehearsal"
    client.change_election(election.id, phase="live")
    election.send(numbered("A"))
    assert election.request("PATCH", "", json={"phase": "rehearsal"}).status_code == 409
    client.change_election(election.id, phase="closed")
    election.send(numbered("B"), box="b2")
    assert (election.result()["counts"]["A"], election.result("b2")["counts"]["B"]) == (1, 0)


def test_levels_in_use_can_be_renamed_but_not_added(election, client):
    assert client.change_election(election.id, levels=["İl", "İlçe"]).levels == ("İl", "İlçe")
    assert election.request("PATCH", "", json={"levels": ["İl"]}).status_code == 409


def test_a_choice_in_use_is_retired_and_a_contest_in_use_stays(election, client):
    spare = {"id": "spare", "choices": ["A", "B", "typo"]}
    client.add_contest(election.id, spare)
    client.add_contest(election.id, spare)
    assert election.post("/contests", json=spare | {"choices": ["A", "B"]}).status_code == 409
    assert client.correct_contest(election.id, spare | {"choices": ["A", "B"]}).choices == ("A", "B")
    client.remove_contest(election.id, "spare")

    election.send(numbered("A", "B", "B"))
    corrected = client.correct_contest(election.id, {"id": "president", "choices": ["C", "B"]})
    assert (corrected.choices, corrected.retired) == (("C", "B", "A"), ("A",))
    assert election.result()["counts"] == {"A": 1, "B": 2, "C": 0}
    assert election.request("DELETE", "/contests/president").status_code == 409


def test_contests_of_a_group_cannot_share_a_region(election, client):
    contest = {"id": "one", "choices": ["A", "B"], "group": "mp", "regions": [["ADANA"]]}
    client.add_contest(election.id, contest)
    for regions, code in ([["ADANA", "KOZAN"]], "contests_overlap"), ([["VAN"]], "unknown_region"):
        assert (
            election.post("/contests", json=contest | {"id": "two", "regions": regions}).json()["code"]
            == code
        )


def test_a_box_is_corrected_retired_and_brought_back_with_its_tally(election, client):
    election.send(numbered("A"))
    box = client.change_box(election.id, "b1", number="1003", school=None, retired=True)
    assert (box.number, box.school, box.registered) == ("1003", None, 346)
    assert client.setup(election.id).retired == 1
    assert election.request("PATCH", "/boxes/b1", json={"number": "1002"}).status_code == 409
    client.change_box(election.id, "b1", retired=False)
    assert [box.id for box in client.find_boxes(election.id, number="01003").items] == ["b1"]
    assert election.result()["counts"]["A"] == 1


def test_a_coordinator_changes_boxes_only_within_their_regions(election):
    token = election.invite("coordinator", regions=[["İZMİR"]])["token"]
    for method, path, body in (
        ("PATCH", "/boxes/b1", {"path": ["İZMİR", "BUCA"]}),
        ("PATCH", "/boxes/b4", {"path": ["ADANA", "CEYHAN"]}),
        ("POST", "/box-ranges", {"path": ["ADANA", "KOZAN"], "numbers": "5"}),
    ):
        expect_status(election.request(method, path, json=body, token=token), 403)
    expect_status(
        election.post("/box-ranges", json={"path": ["İZMİR", "BUCA"], "numbers": "5"}, token=token), 201
    )
    assert election.get("/setup/boxes", token=token).json()["total"] == 2


def test_contests_and_links_follow_a_renamed_region(server, client):
    election = server.election(contests=[{"id": "president", "choices": ["A", "B"], "regions": [["ADANA"]]}])
    token = election.invite(regions=[["ADANA", "SEYHAN"]])["token"]
    election.send(numbered("A"), tally="2" * 32, token=token)
    client.rename_region(election.id, ["ADANA"], "Çukurova")
    expect_status(election.send(numbered("A", first=2), tally="2" * 32, token=token), 200)
    assert election.result()["counts"]["A"] == 2
    assert election.get("/boxes/b3").json()["path"] == ["Çukurova", "KOZAN"]


def test_a_runoff_has_the_first_rounds_finished_results_as_its_previous_ones(server, client):
    first = server.election(contests=[{"id": "president", "choices": ["A", "B", "C"]}])
    first.send(numbered("A", "C", {"type": "finish"}))
    first.send(numbered("B"), box="b2")
    client.import_file(first.id, "official", "province,district,box,A,B,C\nİZMİR,KONAK,1001,1,2,3".encode())
    given = {
        "id": f"{first.id}-2",
        "name": "Runoff",
        "contests": {"president": ["C", "A"]},
        "volunteers": True,
    }
    first.invite(name="Observer one")
    client.copy_election(first.id, given)
    runoff = client.copy_election(first.id, given)
    assert (runoff.phase, runoff.contests[0].choices) == ("rehearsal", ("C", "A"))
    assert runoff.contests[0].colours["C"] == client.election(first.id).contests[0].colours["C"]
    previous = client.setup(runoff.id).contests["president"].previous
    assert (previous.choices, previous.by_box, previous.by_area) == (("A", "B", "C"), 2, 2)
    assert Election(server, runoff.id).result()["counts"] == {"C": 0, "A": 0}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('[{"id": "x", "path": ["A", "B"], "number": "1"}, {"id": "y z", "number": "2"}]', "“1.id”"),
        ('{"id": "x"}', "list"),
        ('[{"id": "x", "lat": NaN}]', "column"),
    ],
)
def test_a_bad_list_of_boxes_is_refused_whole_and_says_where(election, body, words):
    assert words in expect_status(election.post("/boxes", content=body.encode()), 422)["detail"]
    assert election.get("/setup").json()["boxes"] == 4
