"""A region's totals, and those of the regions directly within it."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.domain.atlas import Indexes, run_starts
from app.domain.disclosure import disclosure
from app.schemas.columns import shares_listed
from app.schemas.room import Area, ContestQuery, Totals
from app.services.access import Access
from app.services.board import SOURCES
from app.services.room import swing
from app.services.room.outlines import edition_in_view
from app.services.room.outlook import Outlook
from app.services.room.survey import Part, Survey, survey_of

_PUBLIC = ("boxes_counted", "boxes_counting")
_STAFF = ("invalid", "registered", "boxes_observed", "boxes_with_sheet", "alerts")


class _Sums:
    """A row for each region within the one in view, and a last for that one."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        level, atlas = len(survey.path), survey.atlas
        self.codes = atlas.regions_of(level, survey.positions)
        self.rows = len(self.codes) + 1
        self._places = np.zeros(self.codes.max(initial=0) + 1, dtype=np.intp)
        self._places[self.codes] = np.arange(len(self.codes))

    def adder(self, span: slice) -> Callable[[NDArray[Any]], NDArray[np.float64]]:
        """What sums values, or rows of them, that go with one contest's span of the survey's positions."""
        survey, boxes = self._survey, self._survey.positions[span]
        codes = survey.atlas.codes[len(survey.path)][boxes] if len(self.codes) else np.zeros_like(boxes)
        # A region's boxes mostly follow one another, and such a run is summed fastest in one step.
        starts = run_starts(codes)
        places = self._places[codes[starts]]

        def add(values: NDArray[Any]) -> NDArray[np.float64]:
            sums = np.zeros((self.rows, *values.shape[1:]))
            np.add.at(sums, places, np.add.reduceat(values, starts).astype(float))
            sums[-1] = sums.sum(axis=0)
            return sums

        return add

    def disclosed(self, part: Part) -> NDArray[np.bool_]:
        survey, board = self._survey, part.board
        ballots = board.facts["valid"] + board.facts["invalid"]
        shown = disclosure(survey.atlas, board.positions, ballots, survey.path)
        return np.append(np.isin(self.codes, shown.regions), shown.total)


async def totals_of(
    access: Access, contest_id: str, query: ContestQuery, swing_of: str | None = None
) -> Totals:
    public = access.invite.role == "press"
    if public:
        # Figures over a part of a region could be subtracted from those over all of it.
        access.region(query.path)
    view = await survey_of(access, contest_id, query, hurried=public)
    return await asyncio.to_thread(totals, view, swing_of=swing_of, public=public)


def totals(survey: Survey, *, swing_of: str | None = None, public: bool = False) -> Totals:
    """In public, a sum of contests takes from each only what that one shows by itself, or the rest would tell."""
    sums, path = _Sums(survey), survey.path
    counts = np.zeros((sums.rows, len(survey.choices)))
    figures = {name: np.zeros(sums.rows) for name in ("boxes", *_PUBLIC)}
    shown = np.zeros(sums.rows, dtype=np.bool_)
    for part, rows, span in survey.spans():
        facts, add = part.board.facts, sums.adder(span)
        boxes = add(np.ones(len(rows), dtype=np.bool_))
        its = sums.disclosed(part) if public else np.ones_like(shown)
        complete = facts["complete"][rows]
        shown |= its & (boxes > 0)
        figures["boxes"] += boxes
        figures["boxes_counted"] += add(complete) * its
        figures["boxes_counting"] += add((facts["source"][rows] > 0) & ~complete) * its
        counts[:, survey.columns(part)] += add(part.board.counts.take(rows, axis=0)) * its[:, None]

    ids, outlook = [choice.id for choice in survey.choices], Outlook(survey, sums.codes, public=public)
    columns: dict[str, list[object]] = {name: figures[name].astype(int).tolist() for name in _PUBLIC}
    columns["counts"] = [dict(zip(ids, row, strict=True)) for row in counts.astype(int).tolist()]
    columns["projected"] = [*outlook.leaders()]
    for_staff = {}
    if not public:
        compared = swing.comparable(survey)
        if swing_of not in compared:
            swing_of = max(compared, key=lambda choice: counts[-1, ids.index(choice)], default=None)
        columns |= _staff_columns(survey, sums, swing_of)
        for_staff = {"sources": _sources(survey), "swing_of": swing_of, "swing_choices": compared}

    paths = [*(survey.atlas.paths[len(path)][code] for code in sums.codes.tolist()), path]
    *regions, total = (
        Area(path=paths[row], boxes=boxes, **{name: columns[name][row] for name in columns})
        if shown[row] or not boxes
        else Area(path=paths[row], boxes=boxes)
        for row, boxes in enumerate(figures["boxes"].astype(int).tolist())
    )
    return Totals(
        path=path,
        level=survey.election.levels[len(path)] if regions else None,
        phase=survey.election.phase,
        choices=survey.choices,
        total=total,
        regions=regions,
        projection=outlook.shares() if shown[-1] else None,
        projected_at=outlook.as_of if total.projected else None,
        outlines=edition_in_view(survey.outlines, survey.directory, paths),
        **for_staff,
    )


def _staff_columns(survey: Survey, sums: _Sums, swing_of: str | None) -> dict[str, list[object]]:
    added = np.zeros((len(_STAFF) + 4, sums.rows))
    for part, rows, span in survey.spans():
        added += list(map(sums.adder(span), _box_figures(survey, part, rows, swing_of)))
    *plain, ballots, voters, gained, compared = added
    voters[voters == 0] = compared[compared == 0] = np.nan
    return {name: column.astype(int).tolist() for name, column in zip(_STAFF, plain, strict=True)} | {
        "turnout": [*shares_listed(ballots / voters)],
        "swing": [*shares_listed(gained / compared)],
    }


def _box_figures(survey: Survey, part: Part, rows: Indexes, swing_of: str | None) -> Iterator[NDArray[Any]]:
    """Those of _STAFF, then the ballots and the voters for the turnout, then the two sides of the swing."""
    facts, positions = part.board.facts, part.board.positions[rows]
    yield (invalid := facts["invalid"][rows])
    yield (registered := np.fmax(survey.directory.registered[positions], 0).astype(np.int32))
    yield survey.observed[positions]
    yield facts["sheets"][rows] > 0
    yield part.alerts[rows]
    turned_out = facts["complete"][rows] & (registered > 0)
    yield (facts["valid"][rows] + invalid) * turned_out
    yield registered * turned_out
    yield from swing.gains(part, rows, swing_of)


def _sources(survey: Survey) -> dict[str, int]:
    sources = np.concatenate([part.board.facts["source"][rows] for part, rows in survey.in_view])
    return dict(zip(SOURCES, np.bincount(sources, minlength=len(SOURCES)).tolist(), strict=True))
