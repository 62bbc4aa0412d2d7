import numpy as np
import pytest

from app.stats.drill import ERRORS, Drill, Error, plant, run_drill
from app.stats.errors import BadInput
from app.stats.screening import screen
from tests.support.towns import towns


@pytest.mark.parametrize(
    ("kind", "valid", "invalid"), [("shift", 0, 0), ("added", 1, 0), ("lost", -1, 0), ("invalidated", -1, 1)]
)
def test_errors_have_their_size_and_leave_the_original_alone(kind, valid, invalid):
    night = towns(200)
    copy, planted = plant(night, [Error(kind, 0.1)], np.arange(100), np.random.default_rng(0))
    votes = np.rint(0.1 * night.counts.sum(axis=1)) * (planted == 0)
    change = copy.counts - night.counts
    assert (night.counts == towns(200).counts).all()
    assert (np.abs(change).max(axis=1) == votes).all()
    assert (change.sum(axis=1) == valid * votes).all()
    assert (copy.invalid - night.invalid == invalid * votes).all()
    assert (copy.size == copy.counts.sum(axis=1) + copy.invalid).all()
    assert copy.counts.min() >= 0
    assert 30 < np.count_nonzero(change[:, 0] > change[:, 1]) < 70


def test_only_columns_that_differ_enough_are_swapped():
    night = towns(200)
    copy, planted = plant(night, [Error("swap", 0.4)], np.arange(200), np.random.default_rng(0))
    differ = np.abs(night.counts @ [1, -1]) >= 0.4 * night.counts.sum(axis=1)
    assert ((planted == 0) == differ).all()
    assert (copy.counts == np.where(differ[:, None], night.counts[:, ::-1], night.counts)).all()


def test_expected_catches_are_close_to_those_made_on_hidden_errors():
    rng = np.random.default_rng(4)
    night, hidden = plant(towns(6000), ERRORS, rng.choice(6000, 120, replace=False), rng)
    scores = screen(night).score
    outlook = Drill(scores, run_drill(night, seed=1)[0]).outlook(error_rate=0.02)
    for step in (outlook.within(40), outlook.within(300), outlook.cheapest(20, 1)):
        listed = scores >= outlook.thresholds[step]
        assert outlook.tp[step] + outlook.fp[step] == pytest.approx(listed.sum())
        assert outlook.tp[step] == pytest.approx((hidden[listed] >= 0).sum(), rel=0.15)


def test_a_clean_night_does_not_promise_the_errors_that_were_assumed():
    night = towns(3000)
    outlook = Drill(screen(night).score, run_drill(night, seed=1)[0]).outlook(error_rate=0.05)
    assert outlook.tp[outlook.within(40)] < 5
    assert np.diff(outlook.tp).min() > -1e-9
    assert np.diff(outlook.fp).min() > -1e-9


def test_a_drill_needs_finished_boxes():
    with pytest.raises(BadInput, match="at least 20 finished boxes, and there are 10"):
        run_drill(towns(10), seed=1)
