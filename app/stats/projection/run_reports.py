"""Longest-run reports, restated as a share and the number of ballots that would tell as much.

A run says little, and its likelihood is skewed, so its own best guess is biased. The share used is therefore one
Newton step on the exact likelihood from the model's prediction for the box. Repeated, that solves the model's
own likelihood equations. Choices without a report keep their predicted proportions.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from app.stats.combinatorics import Floats
from app.stats.night import RunReport
from app.stats.projection.regions import Flags, Ints
from app.stats.runs import Block, log_likelihood

_RATES = np.linspace(0.005, 0.995, 100)


@lru_cache(maxsize=4096)
def _curve(block: Block) -> Floats:
    return log_likelihood(block, _RATES)


class RunEvidence:
    def __init__(self, reports: Sequence[RunReport], choices: int) -> None:
        curves = np.zeros((len(reports), len(_RATES)))
        for curve, report in zip(curves, reports, strict=True):
            for block in report.blocks:
                curve += _curve(block)
        posterior = np.exp(curves - curves.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
        rates = posterior @ _RATES
        variances = posterior @ _RATES**2 - rates**2 + 1e-5
        # A flat prior is worth 3 by this formula.
        ballots = rates * (1 - rates) / variances - 3
        telling = ballots >= 1

        self.boxes: Ints
        self.boxes, self._row = np.unique(
            np.array([r.box for r in reports], np.int64)[telling], return_inverse=True
        )
        self._choice = np.array([report.choice for report in reports], np.int64)[telling]
        self._rates, self._ballots = rates[telling], ballots[telling]
        self._scores = np.gradient(curves[telling], _RATES, axis=1)
        # Runs of several choices may be about the same ballots, so they are not added up.
        self.ballots: Floats = np.bincount(self._row, self._ballots) / np.bincount(self._row)
        self.told: Flags = np.zeros((len(self.boxes), choices), dtype=bool)
        """The choices whose share each box's runs tell. All but one tell the last too."""
        self.told[self._row, self._choice] = True
        self.told[self.told.sum(axis=1) == choices - 1] = True

    def first_guess(self, usual: Floats) -> Floats:
        """`usual` has a row for each of `boxes`, or one for all."""
        return self._fill(np.broadcast_to(usual, self.told.shape), self._rates)

    def refine(self, predicted: Floats) -> Floats:
        rates = np.clip(predicted[self._row, self._choice], _RATES[0], _RATES[-1])
        place = (rates - _RATES[0]) / (_RATES[1] - _RATES[0])
        below = np.minimum(place.astype(np.int64), len(_RATES) - 2)
        low, high = (self._scores[np.arange(len(rates)), below + step] for step in (0, 1))
        score = low + (place - below) * (high - low)
        return self._fill(predicted, rates + np.clip(score * rates * (1 - rates) / self._ballots, -1, 1))

    def _fill(self, predicted: Floats, reported: Floats) -> Floats:
        shares, free = np.zeros(predicted.shape), predicted + 1e-6
        shares[self._row, self._choice], free[self._row, self._choice] = reported, 0
        free[~free.any(axis=1)] = 1
        return np.asarray(shares + (1 - shares.sum(axis=1))[:, None] * free / free.sum(axis=1)[:, None])
