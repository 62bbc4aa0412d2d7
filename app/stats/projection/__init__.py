"""Projects the whole election from the boxes heard from so far. Start at `model.project`."""

from app.stats.projection.model import project
from app.stats.projection.results import Basis, BoxPredictions, Estimates, Projection

__all__ = ["Basis", "BoxPredictions", "Estimates", "Projection", "project"]
