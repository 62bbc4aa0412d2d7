"""Lists that are limited to some boxes, and paged.

A province has tens of thousands of boxes, too many to name in a query. So the query gets a byte for each box of the
election, and each row looks up its own.
"""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import (
    JSON,
    Boolean,
    ColumnElement,
    Connection,
    LargeBinary,
    Row,
    Text,
    bindparam,
    cast,
    func,
    literal,
    or_,
    result_tuple,
    select,
)

from app.store import bulk

AnyRow = Row[*tuple[Any, ...]]
Mask = NDArray[np.bool_]
"""Which boxes are wanted, by their position in the directory."""


def among(position: ColumnElement[int]) -> ColumnElement[bool]:
    """To be run with the values of `wanting`."""
    own_byte = func.substr(bindparam("mask", type_=LargeBinary), position + 1, 1)
    return or_(bindparam("everywhere", type_=Boolean), own_byte == literal(b"\x01", LargeBinary))


def wanting(boxes: Mask) -> dict[str, object]:
    everywhere = bool(boxes.all())
    return {"everywhere": everywhere, "mask": b"" if everywhere else boxes.tobytes()}


def one_of(connection: Connection, column: ColumnElement[str], values: Sequence[str]) -> ColumnElement[bool]:
    """`IN`, for more values than a statement may have parameters."""
    text = literal(orjson.dumps(values).decode(), Text)
    is_sqlite = connection.dialect.name == "sqlite"
    each = func.json_each(text) if is_sqlite else func.json_array_elements_text(cast(text, JSON))
    return column.in_(select(each.table_valued("value").c.value))


def fetch_rows(connection: Connection, query: bulk.Query, values: Mapping[str, object]) -> list[AnyRow]:
    """As `bulk.fetch`, but the rows' columns have their names."""
    return list(map(result_tuple(query.selected_columns.keys()), bulk.fetch(connection, query, values)))


def in_key_order(connection: Connection, rows: list[AnyRow], key: str) -> list[AnyRow]:
    """PostgreSQL's rows come in order, which is its locale's. SQLite's order is Python's."""
    return sorted(rows, key=attrgetter(key)) if connection.dialect.name == "sqlite" else rows
