"""Made-up nights for the tests of the projection. They are not drawn from its model."""

import csv

import numpy as np
from scipy.special import softmax

from app.stats.night import Night, Previous


def country(boxes=1200, *, levels=2, choices=3, seed=0):
    """A finished night. Provinces swing apart, villages vote otherwise than towns, and most vote as before."""
    rng = np.random.default_rng(seed)
    area = np.arange(boxes) // 4
    provinces = min(8, area[-1] + 1)
    province = area % provinces
    columns = [province, *(area % (provinces * 3**level) for level in range(1, levels - 1)), area]
    registered = np.round(rng.uniform(60, 380, area[-1] + 1)[area] * rng.uniform(0.95, 1.05, boxes))

    def effects(groups, spread):
        return rng.normal(0, spread, (groups.max() + 1, choices))[groups]

    taste = -np.log(np.arange(2, choices + 2)) + effects(province, 0.3) + effects(area, 0.3)
    taste[:, 0] -= (registered - 220) / 250
    before = rng.multinomial(rng.binomial(registered.astype(int), 0.8), softmax(taste, axis=1))
    swing = effects(0 * area, 0.3) + effects(province, 0.12) + effects(area, 0.08)
    counts = rng.binomial(before, 0.6)
    counts += rng.multinomial(
        rng.binomial((registered - counts.sum(axis=1)).astype(int), 0.6), softmax(taste + swing, axis=1)
    )
    invalid = rng.binomial((registered - counts.sum(axis=1)).astype(int), 0.06)
    return Night(
        regions=np.column_stack(columns)[:, :levels],
        registered=registered,
        previous=Previous(before.astype(float), registered.copy(), np.full(boxes, levels + 1)),
        counts=counts,
        invalid=invalid,
        size=(counts.sum(axis=1) + invalid).astype(float),
        complete=np.ones(boxes, dtype=bool),
        reported_at=np.full(boxes, np.nan),
    )


def small_first(night, seed=0):
    """An order of arrival in which small boxes tend to come first."""
    return np.argsort(night.registered * np.random.default_rng(seed).lognormal(0, 0.4, len(night.registered)))


def final_shares(night):
    return night.counts.sum(axis=0) / night.counts.sum()


def write_night(folder, night, order, choices=("A", "B", "C")):
    """The files of a two-level night, with results for the boxes in `order`."""

    def write(name, headers, boxes, figures):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [
                [f"İl {night.regions[b, 0]}", f"Köy {night.regions[b, 1]}", b + 1, *figures(b)] for b in boxes
            ]
            csv.writer(file).writerows([["province", "village", "box", *headers], *rows])

    every, voters = range(len(night.registered)), night.registered.astype(int)
    write("boxes", ["registered"], every, lambda b: [voters[b]])
    write(
        "previous",
        ["registered", "X", "Y", "Z"],
        every,
        lambda b: [voters[b], *night.previous.votes[b].astype(int)],
    )
    write("results", ["invalid", *choices], order, lambda b: [night.invalid[b], *night.counts[b]])
