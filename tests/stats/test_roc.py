import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn import metrics

from app.stats.errors import BadInput
from app.stats.roc import roc_curve

LESSON = [97, 93, 90, 86, 83, 80, 77, 75, *range(70, 10, -5)], [0, 1, 0, 0, 1, 0, 0, 1] + [0] * 12


def tied_cases(seed):
    rng = np.random.default_rng(seed)
    outcomes = np.r_[0, 0, 1, 1, rng.random(rng.integers(10, 300)) < rng.uniform(0.1, 0.9)]
    return np.round(rng.normal(outcomes * 0.8), seed % 3), outcomes


def test_the_lessons_example():
    curve = roc_curve(*LESSON)
    best = curve.cheapest(miss_cost=3, false_alarm_cost=1)
    assert curve.auc == pytest.approx(42 / 51)
    assert [column[best] for column in (curve.thresholds, curve.tp, curve.fp, curve.tn, curve.fn)] == [
        75,
        3,
        5,
        12,
        0,
    ]
    assert curve.costs(3, 1)[best] == 5


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_scikit_learn_on_ties(seed):
    scores, outcomes = tied_cases(seed)
    curve = roc_curve(scores, outcomes)
    fpr, tpr, thresholds = metrics.roc_curve(outcomes, scores, drop_intermediate=False)
    np.testing.assert_allclose([curve.fpr, curve.tpr, curve.thresholds], [fpr, tpr, thresholds])
    assert curve.auc == pytest.approx(metrics.roc_auc_score(outcomes, scores))
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(outcomes, scores))
    step = curve.step_at(0.25)
    matrix = metrics.confusion_matrix(outcomes, scores >= 0.25)
    assert [[curve.tn[step], curve.fp[step]], [curve.fn[step], curve.tp[step]]] == matrix.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_is_delongs_computed_pair_by_pair(seed):
    scores, outcomes = tied_cases(seed)
    wins = (np.sign(scores[outcomes == 1, None] - scores[outcomes == 0]) + 1) / 2
    variance = sum(wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    auc = wins.mean()
    expected = expit(norm.interval(0.95, logit(auc), np.sqrt(variance) / (auc * (1 - auc))))
    assert roc_curve(scores, outcomes).auc_interval(0.95) == pytest.approx(expected)


def test_classes_that_do_not_overlap_have_no_interval():
    assert roc_curve([1, 2, 3, 4], [0, 0, 1, 1]).auc_interval() is None


def test_equal_costs_pick_the_highest_threshold_even_if_that_is_no_alarm():
    assert roc_curve(*LESSON).cheapest(1, 1) == 0
    assert roc_curve([1, 1, 1, 1], [1, 1, 1, 0]).cheapest(0.1, 0.3) == 0


def test_teams_never_split_a_tie():
    curve = roc_curve([5, 4, 4, 4, 1], [1, 1, 0, 1, 0])
    assert [curve.thresholds[curve.within(teams)] for teams in (0, 1, 3, 4, 99)] == [np.inf, 5, 5, 4, 1]


def test_the_outline_keeps_both_ends_and_nearly_the_area():
    rng = np.random.default_rng(1)
    outcomes = rng.random(20_000) < 0.1
    curve = roc_curve(rng.normal(outcomes * 1.0), outcomes)
    steps = curve.outline(200)
    assert len(steps) <= 200
    assert (steps[0], steps[-1]) == (0, 20_000)
    assert np.trapezoid(curve.tpr[steps], curve.fpr[steps]) == pytest.approx(curve.auc, abs=1e-3)


@pytest.mark.parametrize(
    ("scores", "outcomes", "message"),
    [
        ([1, 2], [1, 1], "no row has the outcome 0"),
        ([1, 2], [0, 0], "no row has the outcome 1"),
        ([1, np.nan], [0, 1], "finite number"),
        ([1, 2], [0, 2], "0 or 1"),
        ([1, 2], [0], "exactly one outcome"),
    ],
)
def test_bad_cases_are_refused(scores, outcomes, message):
    with pytest.raises(BadInput, match=message):
        roc_curve(scores, outcomes)


@pytest.mark.parametrize("cost", [-1, np.nan, np.inf])
def test_bad_costs_are_refused(cost):
    with pytest.raises(BadInput, match="A cost must be"):
        roc_curve(*LESSON).cheapest(cost, 1)
