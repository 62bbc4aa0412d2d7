"""A region's totals, and those of the regions directly within it."""

import asyncio

import numpy as np
from numpy.typing import NDArray

from app.domain.atlas import Indexes
from app.domain.disclosure import disclosure
from app.schemas.columns import shares_listed
from app.schemas.room import Area, ContestQuery, Totals
from app.services.access import Access
from app.services.board import SOURCES
from app.services.room import swing
from app.services.room.outlines import edition_in_view
from app.services.room.outlook import Outlook
from app.services.room.survey import Part, Survey, survey_of
from app.stats.projection.regions import sum_by

_PUBLIC = ("boxes_counted", "boxes_counting")
_STAFF = ("invalid", "registered", "boxes_observed", "boxes_with_sheet", "alerts")


class _Sums:
    """A row for each region within the one in view, and a last for that one."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        level, atlas = len(survey.path), survey.atlas
        self.codes = atlas.regions_of(level, survey.positions)
        self.rows = len(self.codes) + 1
        self._slots = np.zeros(len(survey.positions), dtype=np.intp)
        if len(self.codes):
            slot_of = np.zeros(self.codes.max() + 1, dtype=np.intp)
            slot_of[self.codes] = np.arange(len(self.codes))
            self._slots = slot_of[atlas.codes[level][survey.positions]]

    def of(self, values: NDArray[np.generic], span: slice = slice(None)) -> NDArray[np.float64]:
        """Sums values, or rows of them, that go with a span of the survey's positions."""
        slots, amounts = self._slots[span], values.astype(float)
        sums = (
            sum_by(slots, self.rows, amounts) if values.ndim > 1 else np.bincount(slots, amounts, self.rows)
        )
        sums[-1] = sums.sum(axis=0)
        return np.asarray(sums, dtype=float)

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
        facts, boxes = part.board.facts, sums.of(np.ones(len(rows)), span)
        its = sums.disclosed(part) if public else np.ones_like(shown)
        complete = facts["complete"][rows]
        shown |= its & (boxes > 0)
        figures["boxes"] += boxes
        figures["boxes_counted"] += sums.of(complete, span) * its
        figures["boxes_counting"] += sums.of((facts["source"][rows] > 0) & ~complete, span) * its
        counts[:, survey.columns(part)] += sums.of(part.board.counts.take(rows, axis=0), span) * its[:, None]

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
        added += [sums.of(values, span) for values in _box_figures(survey, part, rows, swing_of)]
    *plain, ballots, voters, gained, compared = added
    voters[voters == 0] = compared[compared == 0] = np.nan
    return {name: column.astype(int).tolist() for name, column in zip(_STAFF, plain, strict=True)} | {
        "turnout": [*shares_listed(ballots / voters)],
        "swing": [*shares_listed(gained / compared)],
    }


def _box_figures(
    survey: Survey, part: Part, rows: Indexes, swing_of: str | None
) -> list[NDArray[np.generic]]:
    """Those of _STAFF, then the ballots and the voters for the turnout, then the two sides of the swing."""
    facts, positions = part.board.facts, part.board.positions[rows]
    invalid, registered = facts["invalid"][rows], np.fmax(survey.directory.registered[positions], 0)
    turned_out = facts["complete"][rows] & (registered > 0)
    return [
        invalid,
        registered,
        survey.observed[positions],
        facts["sheets"][rows] > 0,
        part.alerts[rows],
        (facts["valid"][rows] + invalid) * turned_out,
        registered * turned_out,
        *swing.gains(part, rows, swing_of),
    ]


def _sources(survey: Survey) -> dict[str, int]:
    sources = np.concatenate([part.board.facts["source"][rows] for part, rows in survey.in_view])
    return dict(zip(SOURCES, np.bincount(sources, minlength=len(SOURCES)).tolist(), strict=True))
