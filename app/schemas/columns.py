"""Arrays as JSON lists."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def shares_listed(shares: NDArray[np.floating[Any]]) -> list[float | None]:
    """To five places, which is more than a page shows, and with None for NaN."""
    return [None if math.isnan(share) else share for share in shares.astype(float).round(5).tolist()]
