"""A contest's official results, as all the uploads so far leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FACTS = np.dtype(
    [
        ("invalid", np.float64),  # NaN where the file did not give it, as are the next three.
        ("valid", np.float64),
        ("voted", np.float64),
        ("registered", np.float64),
        ("version", np.int32),  # Of the upload that last changed the figures.
        ("received_at", np.float64),
    ]
)
FIGURES = ("invalid", "valid", "voted", "registered")
_NOTHING = np.array((np.nan, np.nan, np.nan, np.nan, 0, np.nan), dtype=FACTS)


class OfficialRows(NamedTuple):
    reported: NDArray[np.bool_]
    counts: NDArray[np.int32]
    facts: NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Official:
    """A row per box that has reported. It never changes, so threads may share it."""

    choices: tuple[str, ...] = ()
    positions: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """In the directory, ascending."""
    counts: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    facts: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, FACTS))

    def at(self, positions: NDArray[np.int64] | Sequence[int], choices: Sequence[str]) -> OfficialRows:
        """A row for each of these boxes, and a column for each of these choices. Zero where there is none."""
        wanted = np.asarray(positions, dtype=np.int64)
        rows = self.positions.searchsorted(wanted)
        reported = rows < len(self.positions)
        reported[reported] = self.positions[rows[reported]] == wanted[reported]
        rows = rows[reported]
        counts, facts = np.zeros((len(wanted), len(choices)), np.int32), np.full(len(wanted), _NOTHING)
        for column, choice in enumerate(choices):
            if choice in self.choices:
                counts[reported, column] = self.counts[rows, self.choices.index(choice)]
        facts[reported] = self.facts[rows]
        return OfficialRows(reported, counts, facts)

    def changed_by(self, upload: "Official") -> NDArray[np.bool_]:
        """Which of an upload's rows are news. A figure that it does not give is none."""
        before = self.at(upload.positions, upload.choices)
        changed: NDArray[np.bool_] = ~before.reported | (before.counts != upload.counts).any(axis=1)
        for name in FIGURES:
            changed |= ~np.isnan(upload.facts[name]) & (upload.facts[name] != before.facts[name])
        return changed

    def updated(self, upload: "Official") -> "Official":
        """Boxes and choices that the upload leaves out stay as they were."""
        choices = tuple(dict.fromkeys((*self.choices, *upload.choices)))
        positions = np.union1d(self.positions, upload.positions)
        _, counts, facts = self.at(positions, choices)
        news = self.changed_by(upload)
        rows, given = positions.searchsorted(upload.positions[news]), upload.facts[news]
        counts[rows[:, None], [choices.index(choice) for choice in upload.choices]] = upload.counts[news]
        # Old sums would contradict new votes, so those two are not carried over.
        for name in ("invalid", "registered"):
            given[name] = np.where(np.isnan(given[name]), facts[name][rows], given[name])
        facts[rows] = given
        return Official(choices, positions, counts, facts)
