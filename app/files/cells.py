"""Cells as people type them: counts, decimals, box numbers and times. The ambiguous is refused."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import partial
from math import isfinite, nan
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput
from app.domain.limits import MAX_NAME_LENGTH
from app.files.table import Column, Table

MAX_COUNT = 2_000_000_000

_DASHES = ("", "-", "–", "—")
NO_COUNT = (*_DASHES, "x", "X", "×")
"""Tables mark so where a choice does not stand."""
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([., '’])[0-9]{3}(?:\1[0-9]{3})*")
_WHOLE = re.compile(r"(.+)[.,]0+")
_EXPONENT = re.compile(r"[0-9](?:[.,][0-9]+)?[eE][+-][0-9]{1,2}|[0-9][.,][0-9]+[eE][0-9]{1,2}")
_MISSING = re.compile(r"#[A-ZÇĞİÖŞÜ/0]+[!?]?|(?i:nan|n/a|null|none|-?inf|-?infinity)")
_DAY_FIRST = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})(?:,? (\d{1,2})[:.](\d\d)(?:[:.](\d\d))?)?")

T = TypeVar("T")


def whole_number(text: str) -> int | None:
    """`1234`, `1.234`, `1 234` and `1234.0` are one count. None for what is not a count."""
    if len(text) > 30:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text) if text.isdecimal() else text
    if text.isdecimal():
        return int(text)
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number == int(number) else None
    if whole := _WHOLE.fullmatch(text):
        digits = whole[1]
        if digits.isdecimal() or (_GROUPED.fullmatch(digits) and text[len(digits)] not in digits):
            return whole_number(digits)
    return None


def parse(
    table: Table, column: Column, read: Callable[[str], T | None], refusal: Callable[..., BadInput]
) -> list[T]:
    """One result for each distinct text. The first row that `read` gives None for is refused."""
    results = [read(text) for text in column.values]
    if None in results:
        bad = np.array([result is None for result in results])[column.codes]
        raise refusal(**table.place(column, int(bad.argmax())))
    return [result for result in results if result is not None]


def counts(table: Table, column: Column, limit: int = MAX_COUNT) -> NDArray[np.float64]:
    """NaN where the cell is empty."""

    def read(text: str) -> float | None:
        number = nan if text in NO_COUNT else whole_number(text)
        return None if number is None or number > limit else number

    numbers = parse(table, column, read, partial(_not_a_count, limit=limit))
    # Three decimals look like thousands. They give themselves away by being on every figure, or on a 0.
    thousands = [text for text in column.values if text.endswith((".000", ",000"))]
    if thousands and (
        len(thousands) == sum(text not in NO_COUNT for text in column.values) > 9
        or any(text[:-4].isdecimal() and not _GROUPED.fullmatch(text) for text in thousands)
    ):
        parse(table, column, lambda text: None if _GROUPED.fullmatch(text) else text, _ambiguous)
    return np.array(numbers, dtype=float)[column.codes]


def _not_a_count(**place: object) -> BadInput:
    return BadInput(
        "not_a_count",
        "{file}, row {row}, column “{column}”: “{value}” is not a count. Give a whole number from 0 to "
        "{limit}.",
        **place,
    )


def _ambiguous(**place: object) -> BadInput:
    return BadInput(
        "ambiguous_number",
        "{file}, row {row}, column “{column}”: in “{value}” the mark could set off thousands or decimals. "
        "Save the column without thousands marks, and with other than three decimals.",
        **place,
    )


def decimals(table: Table, column: Column, *, small: bool = False) -> NDArray[np.float64]:
    """NaN where the cell is empty. `small` figures, such as degrees, have no thousands."""
    point = _decimal_mark(table, column, small)
    if point == "." and not re.search(r"[^0-9.eE+-]", "".join(column.values)):
        with suppress(ValueError):
            if np.isfinite(clean := np.array(column.values, dtype=float)).all():
                return clean[column.codes]
    group = "," if point == "." else "."
    form = re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE][+-]?\d+)?"
    )
    plain = str.maketrans(point, ".", f"{group} '’")

    def read(text: str) -> float | None:
        text = text.replace("−", "-")
        if text in _DASHES:
            return nan
        try:
            number = float(text.translate(plain)) if form.fullmatch(text) else nan
        except ValueError:
            return None
        return number if isfinite(number) else None

    def refusal(**place: object) -> BadInput:
        return BadInput(
            "not_a_number",
            "{file}, row {row}, column “{column}”: “{value}” is not a number like {example}.",
            example=point.join(("12", "5")),
            **place,
        )

    return np.array(parse(table, column, read, refusal), dtype=float)[column.codes]


def _decimal_mark(table: Table, column: Column, small: bool) -> str:
    """The column's decimal mark, from the first figure that can be read in one way only."""
    unclear = ""
    for text in column.values:
        if marks := re.findall("[.,]", text):
            if small or not _GROUPED.fullmatch(text.lstrip("+-−")):
                return str(marks[-1])
            if len(marks) > 1:
                return "," if marks[0] == "." else "."
            unclear = marks[0]
    usual = "," if table.separator == ";" else "."
    hundreds = any(text.isdecimal() and len(text) == 3 for text in column.values)
    if unclear and (unclear != usual or hundreds):
        parse(table, column, lambda text: None if unclear in text else text, _ambiguous)
    return usual


def names(table: Table, column: Column) -> list[str]:
    """The distinct texts of a column of names, checked."""

    def refusal(**place: object) -> BadInput:
        return BadInput(
            "not_a_name",
            "{file}, row {row}, column “{column}”: “{value}” is a spreadsheet error, or longer than {limit} "
            "characters. Type the name itself.",
            limit=MAX_NAME_LENGTH,
            **place,
        )

    def read(text: str) -> str | None:
        return None if len(text) > MAX_NAME_LENGTH or (text[:1] == "#" and _MISSING.fullmatch(text)) else text

    return parse(table, column, read, refusal)


def labels(table: Table, column: Column) -> list[str]:
    """Box numbers and ids, row by row. They keep their zeros, but a spreadsheet's `1.001` is 1001."""

    def read(text: str) -> str | None:
        if len(text) > 64 or _MISSING.fullmatch(text):
            return None
        if text.isascii() and text.isalnum():
            return text
        number = whole_number(text)
        if number is None:
            return "" if text in _DASHES else text
        # Excel shows a long id as 1.23457E+11, and saves just that.
        return None if number >= 10**11 and _EXPONENT.fullmatch(text) else str(number)

    def refusal(**place: object) -> BadInput:
        return BadInput(
            "not_a_box_number",
            "{file}, row {row}, column “{column}”: “{value}” is not a box's number or id. Format the column "
            "as text, and type it in full, in at most 64 characters.",
            **place,
        )

    return column.spread(parse(table, column, read, refusal))


def times(table: Table, column: Column, zone: tzinfo = UTC) -> NDArray[np.float64]:
    """Seconds since the epoch; NaN where the cell is empty. A time without an offset is in `zone`."""

    def read(text: str) -> float | None:
        if text in _DASHES:
            return nan
        try:
            moment = _moment(text, zone)
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
        except (ValueError, OverflowError):
            return None

    def refusal(**place: object) -> BadInput:
        return BadInput(
            "not_a_time",
            "{file}, row {row}, column “{column}”: “{value}” is not a date and time that can be read in one "
            "way only. Write it like 2023-05-28 18:05 or 28.05.2023 18:05.",
            **place,
        )

    return np.array(parse(table, column, read, refusal), dtype=float)[column.codes]


def _moment(text: str, zone: tzinfo) -> datetime:
    written = _DAY_FIRST.fullmatch(text)
    if not written:
        return datetime.fromisoformat(text.upper().replace("/", "-").replace(" UTC", "Z"))
    day, month, year, hour, minute, second = (int(written[part] or 0) for part in (1, 3, 4, 5, 6, 7))
    if written[2] != ".":
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month:
            raise ValueError(text)
    return datetime(year, month, day, hour, minute, second, tzinfo=zone)
