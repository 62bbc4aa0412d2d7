"""The previous election's result for each box: its own, or else that of the smallest area that has one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.domain.matching import BoxIndex, RowKeys
from app.stats.night import Previous


@dataclass(frozen=True)
class Anchors:
    """Where each row of a previous result belongs."""

    box: NDArray[np.int64]
    """Its box, or any one box of its region."""
    depth: NDArray[np.int64]
    """Of that region; one more than the levels for a box; 0 where nothing was found."""
    found: NDArray[np.bool_]
    """Whether that is the very box or area that the row names, and not just a region around it."""


def anchor(index: BoxIndex, rows: RowKeys) -> Anchors:
    box = index.match(rows).box
    found = box >= 0
    depth = np.full(len(box), index.depth + 1)
    left = np.flatnonzero(~found).tolist()
    paths = [rows.paths[at] for at in left]
    depth[left], box[left] = index.locate(RowKeys(rows.levels, paths, None))
    named = [
        rows.levels[len(path) - 1] + 1 if path and not (rows.numbers and rows.numbers[at]) else -1
        for at, path in zip(left, paths, strict=True)
    ]
    found[left] = depth[left] == named
    return Anchors(box, depth, found)


def previous_by_box(
    regions: NDArray[np.int64], anchors: Anchors, votes: NDArray[np.int64], registered: NDArray[np.float64]
) -> Previous:
    """`regions` is (boxes, levels).

    A row that found nothing, such as a box that has since been abolished, still counts towards the regions
    around it. An area's own row goes before the sum of the rows within it. A result with no votes is none.
    """
    boxes, levels = regions.shape
    figures = np.column_stack([votes, registered])
    has_votes = votes.any(axis=1)
    result = np.zeros((boxes, figures.shape[1]))
    result[:, -1] = np.nan
    source = np.zeros(boxes, dtype=np.int64)
    own = (anchors.depth > levels) & has_votes
    result[anchors.box[own]], source[anchors.box[own]] = figures[own], levels + 1

    # Sums are passed up the tree a level at a time, each carried by one box of its region.
    carrier, carried = anchors.box[own], figures[own]
    for level in range(levels, 0, -1):
        if source.all():
            break
        region = regions[:, level - 1]
        here = (anchors.depth == level) & has_votes
        stated, within = here & anchors.found, here & ~anchors.found
        sums = _sums(region, np.r_[carrier, anchors.box[within]], np.r_[carried, figures[within]])
        has_own = np.unique(region[anchors.box[stated]])
        sums[has_own] = _sums(region, anchors.box[stated], figures[stated])[has_own]
        known = sums[:, :-1].sum(axis=1) > 0
        takers = (source == 0) & known[region]
        result[takers], source[takers] = sums[region[takers]], level
        carrier, carried = np.unique(region, return_index=True)[1][known], sums[known]
    return Previous(np.ascontiguousarray(result[:, :-1]), result[:, -1].copy(), source)


def _sums(
    region: NDArray[np.int64], boxes: NDArray[np.int64], figures: NDArray[np.float64]
) -> NDArray[np.float64]:
    regions, size = region[boxes], int(region.max()) + 1
    return np.column_stack([np.bincount(regions, column, size) for column in figures.T]).astype(float)
