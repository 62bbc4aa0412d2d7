"""A made-up night in which the same voters vote twice, for the tests of screening and drills."""

import numpy as np

from app.stats.night import Night, Previous


def towns(boxes=600, seed=0, choices=2):
    """Five provinces of neighbourhoods with five boxes each. A tenth of the voters change their minds."""
    rng = np.random.default_rng(seed)
    area = np.arange(boxes) // 5
    taste = rng.dirichlet(30 / np.arange(1, choices + 1) ** 1.5, area[-1] + 1)[area]
    registered = rng.integers(250, 380, boxes)
    before = rng.multinomial(rng.binomial(registered, 0.85), taste)
    loyal = rng.binomial(before, 0.9)
    counts = loyal + rng.multinomial(rng.binomial(before.sum(axis=1), 0.1), taste)
    invalid = rng.binomial(counts.sum(axis=1), 0.01)
    return Night(
        regions=np.c_[area % 5, area],
        registered=registered.astype(float),
        previous=Previous(before.astype(float), registered.astype(float), np.full(boxes, 3)),
        counts=counts,
        invalid=invalid,
        size=(counts.sum(axis=1) + invalid).astype(float),
        complete=np.ones(boxes, dtype=bool),
        reported_at=np.full(boxes, np.nan),
    )
