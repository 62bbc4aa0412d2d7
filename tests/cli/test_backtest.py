import json

import numpy as np
import pytest

from app.stats.projection import project
from app.stats.replay import with_finished
from tests.support.command import sandik
from tests.support.nights import country, small_first, write_night


def test_it_scores_the_first_rows_of_the_results(tmp_path):
    night = country(1000)
    order = small_first(night)
    write_night(tmp_path, night, order)
    done = sandik("backtest", tmp_path, "--json", "--report", tmp_path / "report.html")
    result = json.loads(done.stdout)

    second, first = np.argsort(night.counts.sum(axis=0))[-2:]

    def lead(votes):
        return 100 * votes[first] / (votes[first] + votes[second])

    moments = [with_finished(night, order[:boxes]) for boxes in (10, 20, 50, 100)]
    errors = [lead(project(m).estimates[0].votes[0]) - lead(night.counts.sum(axis=0)) for m in moments]
    assert result["winner"] == "ABC"[first]
    assert result["summary"]["error"] == pytest.approx(np.abs(errors).mean())
    assert result["summary"]["error"] < result["summary"]["raw_error"]
    assert result["checkpoints"][0] == {"part": 0.005, "status": "insufficient"}
    assert "Replaying" in done.stderr
    assert (tmp_path / "report.html").exists()


def test_a_tiny_night_with_boxes_that_never_reported(tmp_path):
    write_night(tmp_path, country(8), range(5))
    done = sandik("backtest", tmp_path, "--report", tmp_path / "report.html")
    assert done.returncode == 0
    assert "lack of a final result: 3" in done.stdout
    assert "too little evidence" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_folder_that_holds_no_night_is_refused(tmp_path):
    done = sandik("backtest", tmp_path)
    assert done.returncode
    assert "must hold the files boxes and results" in done.stderr
