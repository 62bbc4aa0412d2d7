"""Tables of votes: previous results, counts under way and official results."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput
from app.domain.limits import MAX_REGISTERED
from app.domain.matching import BoxIndex, Matches, RowKeys
from app.domain.places import Places
from app.domain.previous import Anchors, anchor
from app.domain.text import mark
from app.files import cells
from app.files.boxes import optional_counts
from app.files.headers import FIELDS, LEVELS, header_key
from app.files.keys import note_matches, note_unmatched, nothing_matched, read_keys
from app.files.layout import CHOICE, IGNORE, UNPLACED, Expect, Kind, Layout, check, could_be_choice

_FIELDS = ("box", "id", "registered", "invalid", "valid", "voted", "ballots", "reported_at")
PREVIOUS = Kind(_FIELDS, has_choices=True)
RESULTS = Kind(_FIELDS, has_choices=True)


@dataclass(frozen=True)
class VoteRows:
    """A row for each of the table's. Figures that are not given are NaN."""

    keys: RowKeys
    choices: list[str]
    votes: NDArray[np.int64]
    reported: NDArray[np.bool_]
    """False for a row with no votes filled in: not yet reported."""
    registered: NDArray[np.float64]
    invalid: NDArray[np.float64]
    valid: NDArray[np.float64]
    voted: NDArray[np.float64]
    ballots: NDArray[np.float64]
    reported_at: NDArray[np.float64]


def previous_rows(layout: Layout, expect: Expect) -> VoteRows:
    check(layout, PREVIOUS)
    layout.table.require_rows()
    # Results for smaller places than the election knows are summed.
    unread = layout.having(UNPLACED) + layout.having(IGNORE)
    finer = [it for it in unread if (key := header_key(it.header)) in LEVELS or FIELDS.get(key) == "box"]
    keys = read_keys(
        layout, expect.levels, finer=finer + [it for it in layout.having(UNPLACED) if not could_be_choice(it)]
    )
    return _vote_rows(layout, keys, UTC, blank_is_zero=True, limit=cells.MAX_COUNT)


def result_rows(layout: Layout, expect: Expect, zone: tzinfo = UTC) -> VoteRows:
    check(layout, Kind(_FIELDS, ("id" if "id" in layout.roles else "box",), has_choices=True))
    keys = read_keys(layout, expect.levels, numbered=True)
    return _vote_rows(layout, keys, zone, expect.blank_is_zero, MAX_REGISTERED)


def match_previous(layout: Layout, rows: VoteRows, index: BoxIndex) -> Anchors:
    """Where each row belongs. Those that were not found are noted."""
    anchors = anchor(index, rows.keys)
    if not anchors.depth.any():
        raise nothing_matched(layout.table, rows.keys, index.name(0))
    note_unmatched(layout.table, rows.keys, ~anchors.found)
    return anchors


def match_results(layout: Layout, rows: VoteRows, index: BoxIndex) -> Matches:
    """The box of each row. Rows that have none are noted."""
    matches = index.match(rows.keys)
    if len(layout.table) and (matches.box < 0).all():
        raise nothing_matched(layout.table, rows.keys, index.name(0))
    note_matches(layout.table, rows.keys, matches, rows.reported)
    return matches


def _vote_rows(layout: Layout, keys: RowKeys, zone: tzinfo, blank_is_zero: bool, limit: int) -> VoteRows:
    table = layout.table
    columns = [
        (column, at) for at, name in enumerate(layout.choices) for column in layout.having(CHOICE + name)
    ]
    votes = np.zeros((len(table), len(layout.choices)), dtype=np.int64)
    blank = np.zeros((len(table), len(columns)), dtype=bool)
    for place, (column, choice) in enumerate(columns):
        figures = cells.counts(table, column, limit)
        blank[:, place] = np.isnan(figures)
        votes[:, choice] += np.nan_to_num(figures).astype(np.int64)
    reported: NDArray[np.bool_] = ~np.logical_and.reduce(blank, axis=1)
    valid = optional_counts(layout, "valid")
    gaps = blank & reported[:, None]
    if gaps.any():
        unsure = gaps & (votes.sum(axis=1) != valid)[:, None] & _stands(keys, blank)
        if unsure.any() and not blank_is_zero:
            at, place = np.argwhere(unsure)[0]
            raise BadInput(
                "empty_count",
                "{file}, row {row}: the column “{column}” is empty, while other choices have votes. Type 0 "
                "if it got none, or empty the whole row if the box has not reported.",
                **table.place(columns[place][0], at),
            )
        table.note(
            mark("Empty cells were read as no votes: row {rows}."),
            rows=table.list_rows(np.logical_or.reduce(gaps, axis=1)),
        )
    if (off := reported & ~np.isnan(valid) & (votes.sum(axis=1) != valid)).any():
        table.note(
            mark("The choices do not add up to the column “{column}”: row {rows}."),
            column=layout["valid"].header,
            rows=table.list_rows(off),
        )
    invalid, voted, ballots = _invalid(layout), *(optional_counts(layout, it) for it in ("voted", "ballots"))
    if not reported.all():
        table.note(mark("Empty, so not yet reported: row {rows}."), rows=table.list_rows(~reported))
    zeros = reported & ~votes.any(axis=1) & ~(invalid > 0) & ~(voted > 0)
    reported &= ~_waiting(layout, zeros, ballots)
    if (beyond := reported & (ballots < votes.sum(axis=1) + np.nan_to_num(invalid))).any():
        table.note(
            mark(
                "More ballots are counted than “{column}” says, so the count was taken as over: row {rows}."
            ),
            column=layout["ballots"].header,
            rows=table.list_rows(beyond),
        )
    when = layout.column("reported_at")
    return VoteRows(
        keys,
        layout.choices,
        votes,
        reported,
        optional_counts(layout, "registered"),
        invalid,
        valid,
        voted,
        ballots,
        cells.times(table, when, zone) if when else np.full(len(table), np.nan),
    )


def _waiting(layout: Layout, zeros: NDArray[np.bool_], ballots: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which rows of zeros have not reported. Some boxes are truly empty, but files also list the awaited so."""
    table = layout.table
    if "ballots" in layout.roles:
        return zeros & (ballots > 0)
    many = zeros.sum() > max(2, min(5, len(table) / 10), len(table) / 100)
    if zeros.any():
        table.note(
            mark("Only zeros, so not yet reported: row {rows}. An empty box needs 0 in a column “ballots”.")
            if many
            else mark("Only zeros, so taken for empty boxes: row {rows}. Empty a row that has not reported."),
            rows=table.list_rows(zeros),
        )
    return zeros if many else np.zeros_like(zeros)


def _invalid(layout: Layout) -> NDArray[np.float64]:
    """Some offices publish this as envelopes less valid votes, which a stray ballot makes negative."""
    table, column = layout.table, layout.column("invalid")
    if column is None:
        return np.full(len(table), np.nan)
    texts = ["" if re.fullmatch(r"-[1-9]\d?", text) else text for text in column.values]
    if texts != column.values:
        below_zero = column.where(lambda text: text not in texts)
        table.note(
            mark("The column “{column}” is below zero, and was read as not given: row {rows}."),
            column=column.header,
            rows=table.list_rows(below_zero),
        )
    return cells.counts(table, replace(column, values=texts))


def _stands(keys: RowKeys, blank: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each cell, whether its choice may be on the ballot there: it is not, if a whole region is empty."""
    region = Places([path[:1] or ("",) for path in keys.paths], 1).regions[:, 0]
    filled = np.column_stack([np.bincount(region, ~column) for column in blank.T])
    few_rows = np.bincount(region, ~blank.all(axis=1)) < 3
    stands: NDArray[np.bool_] = ((filled > 0) | few_rows[:, None])[region]
    return stands
