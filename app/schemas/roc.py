"""The answer of a ROC analysis, over HTTP and on the command line."""

from typing_extensions import TypedDict


class RocPoint(TypedDict):
    """Counts the scores at or above its threshold."""

    threshold: float | None
    """None raises no alarm."""
    tp: int
    fp: int
    tn: int
    fn: int
    tpr: float
    fpr: float
    precision: float | None


class BestPoint(RocPoint):
    cost: float


class RocAnalysis(TypedDict):
    positives: int
    negatives: int
    auc: float
    auc_interval: tuple[float, float] | None
    level: float
    average_precision: float
    steps: int
    """How many different scores there are. `points` may hold only some of them."""
    points: list[RocPoint]
    best: BestPoint
