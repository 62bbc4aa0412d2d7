import csv
import json

import numpy as np
import pytest

from tests.support.command import sandik
from tests.support.towns import towns


@pytest.fixture
def files(tmp_path):
    """Boxes 0 to 189 are counted, and box 4's columns are swapped."""
    night = towns(200)
    night.counts[4] = night.counts[4, ::-1]
    keys = np.c_[night.regions, np.arange(200)]
    tables = {
        "boxes": ("registered", np.c_[keys, night.registered]),
        "previous": ("registered,X,Y", np.c_[keys, night.registered, night.previous.votes]),
        "counts": ("invalid,Ak,Kara", np.c_[keys, night.invalid, night.counts][:190]),
    }
    for name, (headers, rows) in tables.items():
        pattern = "İl %d,Mahalle %d" + ",%d" * (rows.shape[1] - 2)
        np.savetxt(
            tmp_path / f"{name}.csv",
            rows,
            pattern,
            header=f"il,mahalle,box,{headers}",
            comments="",
            encoding="utf-8",
        )
    return ["--boxes", tmp_path / "boxes.csv", "--counts", tmp_path / "counts.csv"]


def test_each_counted_box_is_written_with_its_score_and_reason(files, tmp_path):
    done = sandik(
        "screen", *files, "--previous", tmp_path / "previous.csv", "--out", tmp_path / "out.csv", "--ranked"
    )
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()))
    assert "Weak evidence" not in done.stderr
    assert len(rows) == 190
    assert (
        rows[0].items()
        >= {"il": "İl 0", "mahalle": "Mahalle 0", "box": "4", "kind": "swap", "more_for": "Kara"}.items()
    )
    assert float(rows[0]["score"]) > 4.6 > float(rows[1]["score"])


def test_without_a_previous_result_it_says_that_the_evidence_is_weak(files, tmp_path):
    done = sandik("screen", *files, "--out", tmp_path / "out.csv", "--json")
    assert json.loads(done.stdout)["weaknesses"] == ["no_previous"]
    assert "Weak evidence: There is no previous result" in done.stderr


def test_an_input_is_never_overwritten(files):
    before = files[3].read_bytes()
    assert "is one of the inputs" in sandik("screen", *files, "--out", files[3]).stderr
    assert files[3].read_bytes() == before


def test_a_lone_box_gets_a_neutral_score_and_no_invented_reason(files, tmp_path):
    files[3].write_bytes(b"\n".join(files[3].read_bytes().splitlines()[:2]))
    out = tmp_path / "out.csv"
    done = sandik("screen", *files, "--previous", tmp_path / "previous.csv", "--out", out, "--json")
    assert json.loads(done.stdout).items() >= {"weaknesses": ["few_boxes"], "blur": None}.items()
    assert out.read_text(encoding="utf-8").splitlines()[1] == "İl 0,Mahalle 0,0,0.0,,,,,,,box"
