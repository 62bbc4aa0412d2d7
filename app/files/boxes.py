"""A table of boxes."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.domain.election import Path
from app.domain.errors import BadInput
from app.domain.limits import MAX_REGISTERED
from app.files import cells
from app.files.keys import empty_cell, read_keys, read_texts
from app.files.layout import LEVEL, Expect, Kind, Layout, check

BOXES = Kind(("box", "registered", "id", "school", "address", "lat", "lon"), required=("box",))


@dataclass(frozen=True)
class BoxRows:
    levels: list[str]
    paths: list[Path]
    numbers: list[str]
    registered: NDArray[np.float64]
    """NaN where unknown, as are the coordinates."""
    ids: list[str] | None
    schools: list[str]
    addresses: list[str]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]


def box_rows(layout: Layout, expect: Expect) -> BoxRows:
    table = layout.table
    check(layout, Kind(BOXES.fields, (*BOXES.required, *(LEVEL + level for level in expect.levels or ()))))
    table.require_rows()
    keys = read_keys(layout, expect.levels, whole=True, numbered=True)
    assert keys.numbers is not None
    if ids := layout.column("id"):
        _check_ids(layout, list(keys.ids or ()))
    lat, lon = _degrees(layout, "lat", 90), _degrees(layout, "lon", 180)
    if (half := np.isnan(lat) != np.isnan(lon)).any():
        check(layout, Kind(BOXES.fields, ("lat", "lon")))
        at = int(half.argmax())
        raise empty_cell(table, layout["lat" if np.isnan(lat[at]) else "lon"], at)
    return BoxRows(
        layout.levels,
        list(keys.paths),
        list(keys.numbers),
        optional_counts(layout, "registered", MAX_REGISTERED),
        list(keys.ids or ()) if ids else None,
        read_texts(layout, "school"),
        read_texts(layout, "address"),
        lat,
        lon,
    )


def optional_counts(layout: Layout, role: str, limit: int = cells.MAX_COUNT) -> NDArray[np.float64]:
    column = layout.column(role)
    return np.full(len(layout.table), np.nan) if column is None else cells.counts(layout.table, column, limit)


def _check_ids(layout: Layout, ids: list[str]) -> None:
    allowed = re.compile(r"[A-Za-z0-9_-]{0,64}")
    for at, name in enumerate(ids):
        if not allowed.fullmatch(name):
            raise BadInput(
                "bad_id",
                "{file}, row {row}: the id “{value}” may hold only the letters A to Z, digits, - and _. "
                "Correct it, or leave the column “{column}” out.",
                **layout.table.place(layout["id"], at),
            )


def _degrees(layout: Layout, role: str, limit: int) -> NDArray[np.float64]:
    column = layout.column(role)
    if column is None:
        return np.full(len(layout.table), np.nan)
    degrees = cells.decimals(layout.table, column, small=True)
    if (beyond := np.abs(degrees) > limit).any():
        raise BadInput(
            "bad_coordinate",
            "{file}, row {row}, column “{column}”: “{value}” is not between -{limit} and {limit} degrees.",
            limit=limit,
            **layout.table.place(column, int(beyond.argmax())),
        )
    return degrees
