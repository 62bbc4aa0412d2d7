from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from app.stats.errors import BadInput
from app.stats.planning import plan_sample, quick_count
from app.stats.replay import with_finished
from tests.support.nights import country, final_shares


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize("volunteers", [2, 7, 101, 399, 400, 1000])
def test_each_volunteer_gets_a_box_of_their_own(volunteers, levels):
    night = country(400, levels=levels)
    for known in (night, replace(night, previous=None, registered=np.full(400, np.nan))):
        plan = plan_sample(known, volunteers)
        assert len(set(plan.boxes)) == len(plan.boxes) == min(volunteers, 400)
        assert np.bincount(plan.strata).min() >= 2
        assert (plan.margin == 0) == (volunteers >= 400)


def test_the_seed_fixes_the_sample_and_every_box_has_the_same_chance():
    night = country(80)
    assert plan_sample(night, 20, seed=1).boxes.tolist() == plan_sample(night, 20, seed=1).boxes.tolist()
    drawn = np.concatenate([plan_sample(night, 20, seed).boxes for seed in range(200)])
    assert stats.chisquare(np.bincount(drawn, minlength=80)).pvalue > 0.01


def test_a_large_sample_reaches_every_region_in_proportion():
    night = country(1600)
    assert set(np.bincount(night.regions[plan_sample(night, 160).boxes, 0])) == {20}


@pytest.mark.parametrize("finished", [1, 0.4])
def test_the_quick_count_is_unbiased_and_its_margin_holds(finished):
    night, errors, margins = country(), [], []
    for seed in range(200):
        plan = plan_sample(night, 80, seed)
        heard = plan.boxes[np.random.default_rng(seed).random(80) < finished]
        count = quick_count(with_finished(night, heard), plan.boxes)
        assert count.boxes == len(heard)
        errors.append(count.shares[0] - final_shares(night)[0])
        margins.append(count.margins[0])
    assert abs(np.mean(errors)) < 0.002
    assert 0.84 < np.mean(np.abs(errors) < margins) < 0.96
    assert finished < 1 or plan.margin == pytest.approx(np.mean(margins), rel=0.3)


def test_one_stratum_gives_the_textbook_ratio_estimate():
    night = country(50)
    boxes = plan_sample(night, 7).boxes
    votes, valid = night.counts[boxes, 0], night.counts[boxes].sum(axis=1)
    ratio = votes.sum() / valid.sum()
    error = np.sqrt((1 - 7 / 50) / 7) * np.std(votes - ratio * valid, ddof=1) / valid.mean()
    count = quick_count(night, boxes)
    assert count.shares[0] == pytest.approx(ratio)
    assert count.margins[0] == pytest.approx(stats.t.ppf(0.95, 6) * error)


def test_there_is_no_quick_count_from_one_box_and_no_sample_for_one_volunteer():
    night = country(50)
    assert quick_count(with_finished(night, [3, 20]), np.array([3, 4, 5])) is None
    with pytest.raises(BadInput, match="two volunteers"):
        plan_sample(night, 1)
