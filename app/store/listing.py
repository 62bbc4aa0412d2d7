"""Lists that are limited to some boxes, and paged.

A province has tens of thousands of boxes, too many to name in a query. So the query gets a byte for each box of the
election, and each row looks up its own.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Boolean, ColumnElement, Connection, LargeBinary, Row, bindparam, func, literal, or_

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


def fetch_rows(connection: Connection, query: bulk.Query, values: Mapping[str, object]) -> list[AnyRow]:
    """As `bulk.fetch`, but the rows' columns have their names."""
    return list(map(_row_maker(query), bulk.fetch(connection, query, values)))


def in_key_order(connection: Connection, rows: list[AnyRow], key: str) -> list[AnyRow]:
    """PostgreSQL's rows are in the query's order already, which follows its locale. SQLite orders as Python does."""
    return sorted(rows, key=attrgetter(key)) if connection.dialect.name == "sqlite" else rows


@cache
def _row_maker(query: bulk.Query) -> Callable[[Any], Any]:
    return namedtuple("Row", query.selected_columns.keys())._make  # type: ignore[misc]
