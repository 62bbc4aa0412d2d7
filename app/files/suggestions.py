"""Columns that look like choices, to put to the user."""

from collections.abc import Mapping

import numpy as np

from app.domain.places import alike
from app.files.layout import UNPLACED, Layout, could_be_choice
from app.files.totals import figures, sum_among


def _candidates(layout: Layout) -> list[int]:
    columns = layout.table.columns
    return [at for at, role in enumerate(layout.roles) if role == UNPLACED and could_be_choice(columns[at])]


def suggest_choices(layout: Layout) -> list[tuple[int, str]]:
    """Every unknown column of numbers, or only the last ones, where those add up to the column before them.

    Election offices put their many sums first, and the last of these is that of the valid votes.
    """
    columns, numeric = layout.table.columns, _candidates(layout)
    total = np.zeros(len(layout.table))
    for taken, at in enumerate(reversed(numeric), 1):
        total += figures(columns[at])
        # Small parties agree by having no votes, and the first choice may equal the others by chance.
        if taken < 2 or len(total) < 3 or at - 1 in (-1, numeric[0]):
            continue
        if np.mean((figures(columns[at - 1]) == total) & (total > 0)) > 0.9:
            numeric = numeric[-taken:]
            break
    if (summed := sum_among([columns[at] for at in numeric])) is not None:
        del numeric[summed]
    return [(at, columns[at].header) for at in numeric]


def suggest_namesakes(layout: Layout, names: Mapping[str, str]) -> list[tuple[int, str]]:
    """For choices that have no column, the one column that is named alike, as a full name is to a surname."""
    pairs = {
        (at, choice)
        for at in _candidates(layout)
        for name, choice in names.items()
        if choice not in layout.choices and alike(layout.table.columns[at].header, name)
    }
    return sorted(pair for pair in pairs if sum(pair[0] == at or pair[1] == its for at, its in pairs) == 1)
