"""Which columns hold the choices' votes, where nobody has said so.

Any unknown column of numbers does, unless the figures show otherwise. Election offices publish many other
counts beside the votes: ballots issued, envelopes returned, and the sum of the valid votes itself.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput
from app.domain.places import alike
from app.domain.text import mark
from app.files.headers import NOT_VOTES, header_key
from app.files.layout import CHOICE, IGNORE, UNPLACED, Layout, could_be_choice
from app.files.table import list_headers
from app.files.totals import figures, named_like_a_sum, sum_among

_NEARLY_ALL = 0.8
"""Of the rows. The rest may be false sheets."""
_FEWEST_ROWS = 5
"""So many rows that are not alike do not agree by chance."""
_SAMPLE = 200

Figures = NDArray[np.float64]


def place_choices(layout: Layout) -> list[int]:
    """Adds choices to those that are mapped, and gives their columns. Refused where the figures leave it open."""
    return _take(layout, _guess(layout))


def place_awaited_choices(layout: Layout) -> None:
    """Before any box has reported, the choices' columns are all empty."""
    if not layout.choices:
        free = [at for at, role in enumerate(layout.roles) if role == UNPLACED]
        _take(layout, [at for at in free if not any(layout.table.columns[at].values)])


def _take(layout: Layout, places: list[int]) -> list[int]:
    for at in places:
        layout.roles[at] = CHOICE + layout.table.columns[at].header
    return places


def _guess(layout: Layout) -> list[int]:
    table, places = layout.table, _candidates(layout)
    if (total := sum_among([table.columns[at] for at in places])) is not None:
        del places[total]
    if not places:
        return []
    mapped = [at for at, role in enumerate(layout.roles) if role.startswith(CHOICE)]
    sample = _Sample(layout, sorted(places + mapped))
    kept = sample.under_a_known_sum() or sample.beside_their_sum(places) or sample.places
    sample.refuse_excess([at for at in kept if at in places])
    return [at for at in places if at in kept]


def _candidates(layout: Layout) -> list[int]:
    columns = layout.table.columns
    return [at for at, role in enumerate(layout.roles) if role == UNPLACED and could_be_choice(columns[at])]


class _Sample:
    """The figures of some rows that have votes, from all over the table."""

    def __init__(self, layout: Layout, places: list[int]) -> None:
        self.layout, self.table, self.places = layout, layout.table, places
        filled = np.zeros(len(self.table), dtype=bool)
        for at in places:
            filled |= figures(self.table.columns[at]) > 0
        self.rows = _spread(filled)
        self.votes = np.column_stack([self.of(at) for at in places])

    def of(self, at: int) -> Figures:
        return figures(self.table.columns[at])[self.rows]

    def headers(self, places: list[int]) -> str:
        return list_headers([self.table.columns[at] for at in places])

    def under_a_known_sum(self) -> list[int]:
        """The neighbouring columns that add up to the valid votes, or to a column that is headed as a total."""
        roles = self.layout.roles
        totals = [at for at, role in enumerate(roles) if role == "valid"] or [
            at
            for at, column in enumerate(self.table.columns)
            if roles[at] == IGNORE and NOT_VOTES.get(header_key(column.header)) == "total"
        ]
        for at in totals:
            if parts := self._parts_of(at):
                return self._noted(at, parts) if parts != self.places else parts
        return []

    def beside_their_sum(self, unmapped: list[int]) -> list[int]:
        """The parts of a column that is the sum of all the others, whatever its header."""
        for at in unmapped[::-1]:
            if not (parts := self._parts_of(at)):
                continue
            if len(parts) + 1 == len(self.places):
                return self._noted(at, parts)
            # It may as well be an alliance's subtotal, and the others its rivals. A preview shows what is sure.
            _take(self.layout, [part for part in parts if part in unmapped])
            raise BadInput(
                "sum_among_choices",
                "{file}: the column “{column}” is the sum of {parts}, so it is no choice. If it holds all the "
                "valid votes, map it as “valid”, and only those are choices. If {others} are choices too, map "
                "it as “ignore”.",
                file=self.table.name,
                column=self.table.columns[at].header,
                parts=self.headers(parts),
                others=self.headers([other for other in self.places if other not in (at, *parts)]),
            )
        return []

    def refuse_excess(self, guessed: list[int]) -> None:
        """Votes cannot outnumber the ballots in box after box."""
        roles = self.layout.roles
        limit = next((roles.index(role) for role in ("valid", "voted") if role in roles), None)
        if limit is None or not guessed:
            return
        most = self.of(limit)
        votes, most = np.sum([self.of(at) for at in guessed], axis=0)[most > 0], most[most > 0]
        if _nearly_all(votes > most * (1 if len(most) >= _FEWEST_ROWS else 2)):
            raise BadInput(
                "too_many_votes",
                "{file}: in most rows the columns {columns} add up to more than “{column}”, so they cannot all "
                "be choices. Map those that are not as “ignore”, or delete them.",
                file=self.table.name,
                columns=self.headers(guessed),
                column=self.table.columns[limit].header,
            )

    def _parts_of(self, total: int) -> list[int]:
        """The longest run of neighbouring columns that adds up to this one in nearly all rows."""
        whole = self.of(total)
        others = [at for at in self.places if at != total]
        votes = self.votes[whole > 0][:, np.not_equal(self.places, total)]
        whole = whole[whole > 0]
        fewest = 3 if named_like_a_sum(self.table.columns[total]) else _FEWEST_ROWS
        if len(whole) < fewest:
            return []
        running = np.cumsum(np.c_[np.zeros(len(whole)), votes], axis=1).T
        for first in range(len(others) - 1):
            agree = (running[first + 2 :] - running[first] == whole).mean(axis=1) >= _NEARLY_ALL
            for last in np.flatnonzero(agree)[::-1] + first + 2:
                # Rows in the same proportions are one piece of evidence, however many they are.
                if len(np.unique(votes[:, first:last] / whole[:, None], axis=0)) >= fewest:
                    return self._on_one_side(total, others[first:last])
        return []

    def _on_one_side(self, total: int, parts: list[int]) -> list[int]:
        """A sum stands beside its parts. Columns of zeros beyond it fit the sum, but are not of it."""
        sides = [at for at in parts if at < total], [at for at in parts if at > total]
        filled = [side for side in sides if any(figures(self.table.columns[at]).any() for at in side)]
        return filled[0] if len(filled) == 1 else parts

    def _noted(self, total: int, parts: list[int]) -> list[int]:
        self.table.note(
            mark("Only the columns that add up to “{column}” were taken for choices."),
            column=self.table.columns[total].header,
        )
        return parts


def _spread(which: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(which)
    return rows[:: len(rows) // _SAMPLE + 1]


def _nearly_all(holds: NDArray[np.bool_]) -> bool:
    return len(holds) > 0 and bool(holds.mean() >= _NEARLY_ALL)


def refuse_voters(layout: Layout, guessed: list[int], registered: Figures) -> None:
    """Refuses a supposed choice that is the registered voters, or the voters who came.

    More votes than voters are lawful in a box, so that alone shows nothing.
    """
    columns = layout.table.columns
    if len(guessed) < 3 or len(guessed) < len(layout.choices):
        return
    rows = _spread(registered > 0)
    votes = np.column_stack([figures(columns[at])[rows] for at in guessed])
    votes, registered = votes[votes.any(axis=1)], registered[rows][votes.any(axis=1)]
    if len(np.unique(votes / votes.sum(axis=1, keepdims=True), axis=0)) < _FEWEST_ROWS:
        return
    if not _nearly_all(votes.sum(axis=1) > registered):
        return
    largest = int(votes.sum(axis=0).argmax())
    own = votes[:, largest]
    rest = votes.sum(axis=1) - own
    if _nearly_all(own == registered) or _nearly_all((rest <= own) & (own <= rest * 1.1)):
        raise BadInput(
            "voters_among_choices",
            "{file}: the column “{column}” seems to count voters, not votes: with it, most boxes have more votes "
            "than registered voters. Map it as “registered”, “voted” or “ignore”, or as “choice” if it is one.",
            file=layout.table.name,
            column=columns[guessed[largest]].header,
        )


def suggest_namesakes(layout: Layout, names: Mapping[str, str]) -> list[tuple[int, str]]:
    """For choices that have no column, the one column that is named alike, as a full name is to a surname."""
    pairs = {
        (at, choice)
        for at in _candidates(layout)
        for name, choice in names.items()
        if choice not in layout.choices and alike(layout.table.columns[at].header, name)
    }
    return sorted(pair for pair in pairs if sum(pair[0] == at or pair[1] == its for at, its in pairs) == 1)
