"""Rows and columns of totals, which must not be counted a second time."""

import re

import numpy as np
from numpy.typing import NDArray

from app.domain.text import mark
from app.files.cells import whole_number
from app.files.headers import header_key
from app.files.table import Column, Table

_TOTAL = re.compile(
    r"(?:(?:grand|sub|genel|ara|.+ genel) ?)?(?:totals?|toplam)|sum|razem|ogolem|celkem"
    r"|.+ (?:toplami?|totals?)"
)
_SUM_WORDS = {"sum", "total", "all", "votes", "toplam", "toplami", "oy", "oylar"}
_TOTAL_STEMS = ("tota", "topla", "sum", "razem", "celkem", "ogółem")
_TOTAL_STEM = re.compile("|".join(_TOTAL_STEMS), re.IGNORECASE)


def drop_totals(table: Table, box: Column | None) -> None:
    if not len(table):
        return
    labelled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        if words := _totals_among(column.values):
            labelled |= column.where(words.__contains__)
    boxless = (
        np.ones(len(table), dtype=bool)
        if box is None
        else box.blank() | box.where(_totals_among(box.values).__contains__)
    )
    totals = labelled & boxless
    nameless = not table.columns[0].cell(-1) or (box is not None and boxless[-1])
    if not totals[-1] and (labelled[-1] or nameless):
        totals[-1] = _last_row_is_sum(table, ~totals)
    totals |= _sums_by_any_name(table, box, totals)
    table.drop(totals, mark("Left out, as totals: row {rows}."))


def _totals_among(texts: list[str]) -> set[str]:
    together = "".join(texts).lower()
    likely = filter(_TOTAL_STEM.search, texts) if any(stem in together for stem in _TOTAL_STEMS) else ()
    return {text for text in likely if _TOTAL.fullmatch(header_key(text))}


def _last_row_is_sum(table: Table, counted: NDArray[np.bool_]) -> bool:
    agree = []
    for column in table.columns:
        if last := whole_number(column.cell(-1)):
            agree.append(figures(column)[counted].sum() == 2 * last)
    return len(table) > 2 and sum(agree) * 2 >= len(agree) > 0


def _sums_by_any_name(table: Table, box: Column | None, known: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Totals in any language: a word for a box's number, and the sum of all rows or of those just above."""
    if box is None:
        suspect = np.arange(len(table)) == len(table) - 1
    else:
        suspect = box.where(lambda text: text and not text.isdecimal() and not re.search(r"\d", text))
    suspect &= ~known
    plain = ~suspect & ~known
    if not suspect.any() or plain.sum() <= max(2, suspect.sum()):
        return known
    rows, breaks = np.flatnonzero(suspect), np.flatnonzero(~plain)
    starts = np.r_[0, breaks + 1][np.searchsorted(breaks, rows)]
    of_all, of_above, given = np.ones(len(rows), dtype=bool), rows - starts > 2, np.zeros(len(rows))
    for column in table.columns:
        own = np.array([whole_number(column.cell(at)) or 0 for at in rows.tolist()])
        if own.any() and (of_all | of_above).any():
            running = np.cumsum(np.r_[0, figures(column) * plain])
            of_all &= (own == 0) | (own == running[-1])
            of_above &= (own == 0) | (own == running[rows] - running[starts])
            given += own > 1
    sums = rows[(of_all | of_above) & (given > (1 if box is None else 0))]
    # The word is now known, also where it follows too few rows to prove itself.
    found: NDArray[np.bool_] = suspect & (np.isin(box.codes, box.codes[sums]) if box else len(sums) > 0)
    return found


def named_like_a_sum(column: Column) -> bool:
    return not _SUM_WORDS.isdisjoint(header_key(column.header).split())


def sum_among(columns: list[Column]) -> int | None:
    """The place of a column that is named like a sum, and is the sum of the others in every row."""
    for at, column in enumerate(columns):
        if len(columns) > 2 and named_like_a_sum(column):
            own = figures(column)
            if own.any() and (2 * own == np.sum([figures(each) for each in columns], axis=0)).all():
                return at
    return None


def figures(column: Column) -> NDArray[np.float64]:
    """With 0 for whatever is not a count."""
    return np.array([whole_number(text) or 0 for text in column.values], dtype=float)[column.codes]
