"""Named columns of numbers from any table."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput
from app.domain.text import fold
from app.files import cells
from app.files.keys import empty_cell
from app.files.layout import UNPLACED, Expect, Kind, Layout, check, read_layout
from app.files.source import Source

_YES_OR_NO = dict.fromkeys(("true", "yes", "evet", "dogru"), 1) | dict.fromkeys(
    ("false", "no", "hayir", "yanlis"), 0
)


def read_numbers(
    source: Source,
    names: Sequence[str],
    *,
    binary: Collection[str] = (),
    mapping: Mapping[str, str] | None = None,
) -> tuple[list[NDArray[np.float64]], Layout]:
    """The columns, in the order asked for, with no cell empty. Those that are `binary` hold only 0 and 1."""
    kind = Kind(tuple(names), required=tuple(names))
    layout = read_layout(source, kind, Expect(levels=(), mapping=mapping or {}))
    _place_unheaded(layout, names, binary)
    check(layout, kind)
    table = layout.table
    table.require_rows()
    columns = []
    for name in names:
        column = layout[name]
        if name in binary:
            figures = np.array(cells.parse(table, column, _zero_or_one, _not_binary), dtype=float)[
                column.codes
            ]
        else:
            figures = cells.decimals(table, column)
        if (empty := np.isnan(figures)).any():
            raise empty_cell(table, column, int(empty.argmax()))
        columns.append(figures)
    return columns, layout


def _place_unheaded(layout: Layout, names: Sequence[str], binary: Collection[str]) -> None:
    """Columns that are pasted without headers are told apart by which one holds only 0 and 1."""
    columns = layout.table.columns
    if len(columns) != len(names) or any(it.header != f"({at + 1})" for at, it in enumerate(columns)):
        return
    kinds = [all(_zero_or_one(text) is not None for text in column.values) for column in columns]
    by_kind = {name in binary: name for name in names}
    if len(set(kinds)) == len(by_kind) == len(names) and set(layout.roles) == {UNPLACED}:
        layout.roles[:] = [by_kind[kind] for kind in kinds]


def _zero_or_one(text: str) -> int | None:
    number = _YES_OR_NO.get(fold(text), cells.whole_number(text))
    return number if number in (0, 1) else None


def _not_binary(**place: object) -> BadInput:
    return BadInput("not_binary", "{file}, row {row}, column “{column}”: “{value}” must be 0 or 1.", **place)
