"""Made-up nights for the tests of screening, drills and alerts."""

import numpy as np

from app.stats.night import Night, Previous
from tests.support.reports import send_sheet


def towns(boxes=600, seed=0, choices=2):
    """Five provinces of five-box neighbourhoods, where nine in ten vote as they did last time."""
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


def counted_election(server, boxes=40):
    """An election of like boxes in two provinces, all counted. In box b7 the columns are swapped."""
    rng = np.random.default_rng(0)
    listed = [
        {
            "id": f"b{n}",
            "path": ["ADANA" if n % 2 else "İZMİR", "MERKEZ"],
            "number": str(1000 + n),
            "registered": 350,
        }
        for n in range(boxes)
    ]
    election = server.election(listed)
    for n, a in enumerate(rng.binomial(300, 0.75, boxes).tolist()):
        counts = {"A": 75, "B": 225} if n == 7 else {"A": a, "B": 300 - a}
        send_sheet(election, f"b{n}", counts=counts)
    return election
