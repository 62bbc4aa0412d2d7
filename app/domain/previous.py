"""The previous election's result for each box: its own, or else that of the smallest area that has one."""

import numpy as np
from numpy.typing import NDArray

from app.domain.matching import BoxIndex, RowKeys
from app.stats.night import Previous


def previous_by_box(
    index: BoxIndex, rows: RowKeys, votes: NDArray[np.int64], registered: NDArray[np.float64]
) -> tuple[Previous, NDArray[np.bool_]]:
    """Also says which rows found the very box or area that they name.

    A row that found nothing, such as a box that has since been abolished, still counts towards the regions
    around it. An area's own row goes before the sum of the rows within it. A result with no votes is none.
    """
    own = index.depth + 1
    box = index.match(rows).box
    matched = box >= 0
    depth, inside = np.full(len(box), own), box.copy()
    left = np.flatnonzero(~matched)
    paths = [rows.paths[at] for at in left.tolist()]
    depth[left], inside[left] = index.locate(RowKeys(rows.levels, paths, None))
    is_area = np.zeros(len(box), dtype=bool)
    is_area[left] = [not (rows.numbers and rows.numbers[at]) for at in left.tolist()]
    matched[left] = is_area[left] & (depth[left] == [rows.levels[len(p) - 1] + 1 if p else -1 for p in paths])

    figures = np.column_stack([votes, registered])
    has_votes = votes.any(axis=1)
    result = np.zeros((len(index.paths), figures.shape[1]))
    result[:, -1] = np.nan
    source = np.zeros(len(index.paths), dtype=np.int64)
    mine = (box >= 0) & has_votes
    result[box[mine]], source[box[mine]] = figures[mine], own

    # Sums are passed up the tree a level at a time, each carried by one box of its region.
    carrier, carried = inside[mine], figures[mine]
    for level in range(index.depth, 0, -1):
        if source.all():
            break
        region = index.places.regions[:, level - 1]
        here = (depth == level) & has_votes
        stated = here & matched
        sums = _sums(region, np.r_[carrier, inside[here & ~stated]], np.r_[carried, figures[here & ~stated]])
        has_own = np.unique(region[inside[stated]])
        sums[has_own] = _sums(region, inside[stated], figures[stated])[has_own]
        known = sums[:, :-1].any(axis=1)
        takers = (source == 0) & known[region]
        result[takers], source[takers] = sums[region[takers]], level
        carrier, carried = np.unique(region, return_index=True)[1][known], sums[known]
    return Previous(np.ascontiguousarray(result[:, :-1]), result[:, -1].copy(), source), matched


def _sums(
    region: NDArray[np.int64], boxes: NDArray[np.int64], figures: NDArray[np.float64]
) -> NDArray[np.float64]:
    regions, size = region[boxes], int(region.max()) + 1
    return np.column_stack([np.bincount(regions, column, size) for column in figures.T]).astype(float)
