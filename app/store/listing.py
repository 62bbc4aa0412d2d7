"""Lists that are limited to some boxes, and paged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, LargeBinary, Row, func, literal, true

AnyRow = Row[*tuple[Any, ...]]
Mask = NDArray[np.bool_]
"""Which boxes are wanted, by their position in the directory."""


def among(position: ColumnElement[int], wanted: Mask) -> ColumnElement[bool]:
    """A province has tens of thousands of boxes, too many to list in a query. So the mask itself is sent,
    and each row looks up its own byte."""
    if wanted.all():
        return true()
    return func.substr(literal(wanted.tobytes(), LargeBinary), position + 1, 1) == literal(
        b"\x01", LargeBinary
    )
