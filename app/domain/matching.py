"""Which box, or which region, each row of a table is about.

A row is matched by its id, by its path and number as written, by other spellings of them, and last by the
shortest key that is unique. A row that could be two boxes matches neither, and no box gets two rows.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from app.domain.election import Path
from app.domain.places import Places, alike, joined
from app.domain.text import fold

UNMATCHED, AMBIGUOUS = -1, -2


@dataclass(frozen=True)
class RowKeys:
    """What the rows of a table say of where they belong."""

    levels: tuple[int, ...]
    """Which of the election's levels the paths hold, from 0 and in order. A table may leave some out."""
    paths: Sequence[Path]
    """A path may stop early: the row is then about a larger area, or names its box by a shorter key."""
    numbers: Sequence[str] | None
    """None where the rows are about areas. An empty number makes one row so."""
    ids: Sequence[str] | None = None

    def name(self, at: int) -> str:
        number = self.numbers[at] if self.numbers else ""
        return " / ".join(filter(None, (*self.paths[at], number))) or (self.ids[at] if self.ids else "")


@dataclass(frozen=True)
class Matches:
    box: NDArray[np.int64]
    """For each row its box's place in the index, or UNMATCHED, or AMBIGUOUS."""
    by_shorter_key: NDArray[np.bool_]
    """Whether the row names another place than its box's."""


def number_key(number: str) -> str:
    """Spreadsheets drop leading zeros, so 0042 is also box 42."""
    return (number if number.isdecimal() else fold(number)).lstrip("0")


class BoxIndex:
    """The boxes of an election, in any order, ready to be matched against."""

    def __init__(
        self,
        depth: int,
        paths: Sequence[Path],
        numbers: Sequence[str],
        ids: Sequence[str] | None = None,
    ) -> None:
        self.depth, self.paths, self.numbers, self.ids = depth, paths, numbers, ids
        self.places = Places(paths, depth)
        self._numbered: dict[Path, dict[str, list[int]]] = {}
        self._members: dict[int, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}

    def match(self, rows: RowKeys, *, shared: bool = False) -> Matches:
        """With `shared`, several rows may have one box, as volunteers do."""
        if len(rows.levels) < self.depth:
            return self.only(rows.levels).match(rows, shared=shared)
        box = np.full(len(rows.paths), UNMATCHED, dtype=np.int64)
        shorter = np.zeros(len(box), dtype=bool)
        claim = partial(_claim, box, shared)
        if rows.numbers is not None:
            exact = self._exact
            box[:] = [exact.get(key, UNMATCHED) for key in zip(rows.paths, rows.numbers, strict=True)]
            if not shared and (found := box >= 0).any():
                box[found & (np.bincount(box[found])[np.maximum(box, 0)] > 1)] = AMBIGUOUS
        if rows.ids is not None and self.ids is not None:
            by_id = {name: at for at, name in enumerate(self.ids) if name}
            # A file's ids may be another system's, so the path and number go first where they find a box.
            left = np.flatnonzero(box < 0).tolist()
            named = {at: by_id.get(rows.ids[at], UNMATCHED) for at in left}
            claim({at: its for at, its in named.items() if its >= 0 and self._same_number(its, rows, at)})
        if (numbers := rows.numbers) is not None:
            left = [at for at in np.flatnonzero(box == UNMATCHED).tolist() if numbers[at]]
            claim({at: self._by_spelling(rows.paths[at], numbers[at]) for at in left})
            left = [at for at in left if box[at] == UNMATCHED]
            claim({at: self._by_shorter_key(rows.paths[at], numbers[at]) for at in left})
            shorter[left] = box[left] >= 0
        return Matches(box, shorter)

    def locate(self, rows: RowKeys) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each row, the depth of the smallest region that its path surely names, and one box in it."""
        index = self.only(rows.levels)
        found = {}
        for path in dict.fromkeys(rows.paths):
            found[path] = 0, 0
            for length in range(len(path), 0, -1):
                depth = rows.levels[length - 1] + 1
                if len(regions := index.places.find(path[:length])) == 1:
                    boxes = index.boxes_in(regions[0])
                    if index is self or np.ptp(self.places.regions[boxes, depth - 1]) == 0:
                        found[path] = depth, int(boxes[0])
                        break
        located = np.array([found[path] for path in rows.paths], dtype=np.int64).reshape(-1, 2)
        return located[:, 0], located[:, 1]

    def only(self, levels: tuple[int, ...]) -> "BoxIndex":
        """The same boxes, as a table that has just these levels names them."""
        if len(levels) == self.depth:
            return self
        short = {path: tuple(path[level] for level in levels) for path in set(self.paths)}
        return BoxIndex(len(levels), [short[path] for path in self.paths], self.numbers, self.ids)

    def name(self, box: int) -> str:
        return " / ".join((*self.paths[box], self.numbers[box]))

    def boxes_in(self, region: Path) -> NDArray[np.int64]:
        if not region:
            return np.arange(len(self.paths))
        level = len(region) - 1
        if level not in self._members:
            column = self.places.regions[:, level]
            self._members[level] = np.argsort(column, kind="stable"), np.cumsum(np.r_[0, np.bincount(column)])
        order, starts = self._members[level]
        number = self.places.by_depth[level][region]
        return order[starts[number] : starts[number + 1]]

    @cached_property
    def _exact(self) -> dict[tuple[Path, str], int]:
        keys = list(zip(self.paths, self.numbers, strict=True))
        exact = dict(zip(keys, range(len(keys)), strict=True))
        if len(exact) < len(keys):
            exact.update((key, AMBIGUOUS) for key, times in Counter(keys).items() if times > 1)
        return exact

    def _same_number(self, box: int, rows: RowKeys, at: int) -> bool:
        number = rows.numbers[at] if rows.numbers else ""
        return not number or number_key(number) == number_key(self.numbers[box])

    def _by_number(self, region: Path) -> dict[str, list[int]]:
        if region not in self._numbered:
            numbered = defaultdict(list)
            for box in self.boxes_in(region).tolist():
                numbered[number_key(self.numbers[box])].append(box)
            self._numbered[region] = dict(numbered)
        return self._numbered[region]

    def _by_spelling(self, path: Path, number: str) -> int:
        key = number_key(number)
        boxes = [box for region in self.places.find(path) for box in self._by_number(region).get(key, ())]
        if len(boxes) > 1:
            boxes = [box for box in boxes if self.numbers[box] == number] or boxes
        return boxes[0] if len(boxes) == 1 else AMBIGUOUS if boxes else UNMATCHED

    def _by_shorter_key(self, path: Path, number: str) -> int:
        """Looks in the smallest region that the path names, if no two of its boxes share a number.

        A team's few boxes are unique by number alone, and a national file has those numbers in every
        district. So the names passed over must still resemble the box's, but for the last under two others.
        """
        found = (
            regions for length in reversed(range(len(path))) if (regions := self.places.find(path[:length]))
        )
        regions = next(found, [])
        if len(regions) == 1 and self._numbers_run_through(regions[0]):
            checked = range(len(regions[0]), min(len(path), self.depth - 1 if self.depth > 2 else self.depth))
            for box in self._by_number(regions[0]).get(number_key(number), ()):
                if all(alike(path[level], self.paths[box][level]) for level in checked):
                    return box
        return self._by_smallest_place(path, number) if len(path) == self.depth > 1 else UNMATCHED

    def _numbers_run_through(self, region: Path) -> bool:
        size = len(self.boxes_in(region)) if region else len(self.paths)
        return len(self._by_number(region)) == size

    def _by_smallest_place(self, path: Path, number: str) -> int:
        """For a larger region that goes by a longer or a shorter name, as Eyüp does for Eyüpsultan."""

        def related(one: str, other: str) -> bool:
            shorter, longer = sorted((joined(one), joined(other)), key=len)
            return alike(one, other) or (len(shorter) > 3 and longer.startswith(shorter))

        if self.places.find(path[:-1]):
            return UNMATCHED
        namesakes = self._in_smallest_places.get((joined(path[-1]), number_key(number)), ())
        boxes = [box for box in namesakes if all(map(related, path[:-1], self.paths[box]))]
        return boxes[0] if len(boxes) == 1 else UNMATCHED

    @cached_property
    def _in_smallest_places(self) -> dict[tuple[str, str], list[int]]:
        spelt = {name: joined(name) for name in {path[-1] for path in self.paths}}
        boxes = defaultdict(list)
        for box, (path, number) in enumerate(zip(self.paths, self.numbers, strict=True)):
            boxes[spelt[path[-1]], number_key(number)].append(box)
        return dict(boxes)


def _claim(box: NDArray[np.int64], shared: bool, wanted: dict[int, int]) -> None:
    """Gives rows the boxes they want, unless a stricter match, or another of these rows, has the box."""
    if not wanted:
        return
    rows, boxes = np.array(list(wanted)), np.array(list(wanted.values()))
    found = boxes >= 0
    claims = np.bincount(np.r_[box[box >= 0], boxes[found]])
    boxes[found] = np.where(shared | (claims[boxes[found]] == 1), boxes[found], AMBIGUOUS)
    box[rows] = boxes
