"""The error that all uncounted boxes share, because the boxes heard from are no random sample.

It does not shrink as more boxes of the same kind report, only as they come to resemble the rest. The model takes
two signs of it. Boxes of another size than the rest are also other places, in ways that matter the more the less
the previous result explains. And boxes that lean to one side in what can be predicted probably lean in what cannot.
Neither sign tells the error's direction reliably, so they widen the intervals and leave the projection alone.
"""

import numpy as np

from app.stats.combinatorics import Floats
from app.stats.projection.features import Design
from app.stats.projection.regions import Ints
from app.stats.projection.regression import Fit
from app.stats.projection.settings import Settings


def size_gap(fit: Fit, heard: Ints, size: Floats, at_stake: Floats) -> float:
    """How far the typical size of the boxes learned from is from that of the rest, as a logarithm."""
    if not len(heard) or not at_stake.any():
        return 0.0
    sample, rest = np.average(size[heard], weights=fit.precision), np.average(size, weights=at_stake)
    return abs(float(np.log((sample + 1) / (rest + 1))))


def shared_variance(
    design: Design,
    fit: Fit,
    heard: Ints,
    predicted: Floats,
    noise: Floats,
    size: Floats,
    at_stake: Floats,
    settings: Settings,
) -> float:
    """Of the shares, summed over the choices. The last four arrays have a row for every box."""
    if not at_stake.any():
        return 0.0
    rest, sample = at_stake / at_stake.sum(), fit.precision / fit.precision.sum()
    unexplained = float(rest @ noise)
    unforeseen = unexplained + fit.spreads.regional

    plain = design.relative == 0
    from_previous = design.features @ (fit.regression.coefficients * plain[:, None])
    surprise = unforeseen / (unforeseen + _variance(from_previous, rest))
    gap = size_gap(fit, heard, size, at_stake)

    # Villages lean one way and report first; that much of the lean is the first sign's.
    sizes = design.features[:, design.size_columns]
    sizes -= rest @ sizes
    weighted = sizes.T * rest
    slopes = np.linalg.solve(weighted @ sizes + 1e-4 * np.eye(sizes.shape[1]), weighted @ predicted)
    lean = sample @ predicted[heard] - rest @ predicted - sample @ sizes[heard] @ slopes
    hidden_lean = np.linalg.norm(lean) * unexplained / (unforeseen + _variance(predicted, rest))
    # Across a wide gap in size, the two signs cannot be told apart, and the first stands for both.
    hidden_lean *= np.exp(-2 * gap)

    return float(
        (settings.size_bias * gap * surprise) ** 2 * unexplained + (settings.lean_bias * hidden_lean) ** 2
    )


def _variance(values: Floats, weights: Floats) -> float:
    mean = weights @ values
    return max(float(weights @ np.einsum("ij,ij->i", values, values) - mean @ mean), 0.0)
