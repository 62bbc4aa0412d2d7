import numpy as np
import pytest

from app.stats.carry_over import widened_prior


def test_freed_votes_widen_a_share_as_a_random_split_of_them_would():
    same, runoff = widened_prior([140, 140], 280), widened_prior([98, 98], 280)
    split = 0.3 * np.random.default_rng(0).dirichlet([1, 1], 100_000)[:, 0]
    assert runoff.shares == pytest.approx([0.5, 0.5])
    assert runoff.spreads[0] ** 2 - same.spreads[0] ** 2 == pytest.approx(split.var(), rel=0.02)


def test_a_new_choice_leaves_more_doubt():
    own = widened_prior([180, 120], 300)
    joined = widened_prior([180, 120, None], 300)
    assert sum(joined.shares) == pytest.approx(1)
    assert joined.shares[0] / joined.shares[1] == pytest.approx(1.5)
    assert min(joined.spreads) > max(own.spreads)


@pytest.mark.parametrize(("carried", "votes"), [([0, 0], 0), ([None, None], 300), ([100, None], 300)])
def test_there_is_no_prior_where_most_of_the_previous_vote_has_no_heir(carried, votes):
    assert widened_prior(carried, votes) is None
