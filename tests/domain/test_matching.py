import numpy as np

from app.domain.matching import AMBIGUOUS, UNMATCHED, BoxIndex, RowKeys
from app.domain.places import unify
from app.domain.previous import anchor, previous_by_box


def split(keys):
    parts = [key.split("/") for key in keys]
    return [tuple(its[:-1]) for its in parts], [its[-1] for its in parts]


def match(boxes, rows, levels=None, **options):
    paths, numbers = split(boxes)
    keys = RowKeys(levels or tuple(range(len(paths[0]))), *split(rows))
    return BoxIndex(len(paths[0]), paths, numbers).match(keys, **options).box.tolist()


def test_the_dotted_and_dotless_i_match_in_any_case():
    for name in ("İSTANBUL", "İstanbul", "istanbul", "ISTANBUL", "İSTANBUL".lower()):
        assert match(["IĞDIR/1", "İSTANBUL/1"], [f"{name}/1", "Iğdır/1"]) == [1, 0]


def test_places_that_differ_only_by_accents_stay_two():
    boxes = ["Lužná/1", "Lužna/1", "KIRAN/1", "KİRAN/1"]
    assert unify(*split(boxes)) == split(boxes)[0]
    assert match(boxes, ["LUŽNA/1", "lužná/1", "Kiran/1", "Kıran/1"]) == [1, 0, 3, 2]
    assert match(boxes, ["Luzna/1"]) == [AMBIGUOUS]


def test_spellings_that_differ_in_case_are_one_place():
    paths = unify(*split(["İSTANBUL/A/1", "İstanbul/a/2", "istanbul/B/1", "ISTANBUL/b/2"]))
    assert paths == [("İSTANBUL", "A")] * 2 + [("İSTANBUL", "B")] * 2


def test_a_renamed_neighbourhood_matches_where_numbers_run_through_the_district():
    assert match(["P/D/Old/1", "P/D/Other/2"], ["P/D/New/1"]) == [0]
    assert match(["P/D/Old/1", "P/D/Old/2", "P/D/Other/1"], ["P/D/New/2"]) == [UNMATCHED]


def test_a_small_teams_box_does_not_take_another_districts_row():
    assert match(["ADANA/SEYHAN/1001"], ["ADANA/CEYHAN/1001"]) == [UNMATCHED]
    assert match(["ADANA/SEYHAN/X/1001"], ["VAN/ERCİŞ/X/1001"]) == [UNMATCHED]
    assert match(["VAN/MERKEZ/X/1001"], ["VAN/VAN MERKEZ/Y/1001"]) == [0]


def test_no_box_gets_two_rows_unless_they_may_share_it():
    rows = ["P/D/New/1", "P/D/Old/1"]
    assert match(["P/D/Old/1"], rows) == [AMBIGUOUS, 0]
    assert match(["P/D/Old/1"], rows, shared=True) == [0, 0]


def test_a_table_may_leave_out_levels_that_are_not_needed():
    boxes = ["P/D/1", "P/Merkez/1", "Q/Merkez/1"]
    assert match(boxes, ["d/1", "Merkez/1"], levels=(1,)) == [0, AMBIGUOUS]


def test_an_areas_own_row_goes_before_the_sum_of_its_boxes():
    index = BoxIndex(2, *split(["P/D/1", "P/D/2", "P/E/1", "P/D/3"]))
    rows = RowKeys((0, 1), *split(["P/D/1", "P/D/", "P/D/3"]))
    anchors, votes = anchor(index, rows), np.array([[1, 2], [30, 40], [0, 0]])
    previous = previous_by_box(index.places.regions, anchors, votes, np.full(3, np.nan))
    assert previous.votes.tolist() == [[1, 2], [30, 40], [30, 40], [30, 40]]
    assert previous.depth.tolist() == [3, 2, 1, 2]
    assert anchors.found.all()


def test_a_district_may_go_by_a_longer_name_but_not_by_another():
    boxes = ["P/EYÜPSULTAN/A/1", "P/MERKEZ/A/1", "P/ŞİŞLİ/A/1"]
    assert match(boxes, ["P/Eyüp/A/1", "P/P Merkez/A Mah./1", "P/FATİH/A/1"]) == [0, 1, UNMATCHED]
