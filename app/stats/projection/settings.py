"""One set of settings for every election. docs/benchmarks/projection.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # How far one unit of each feature is expected to move a box's shares. The unit of these scales is the spread
    # that the previous result leaves unexplained between regions, so they suit calm and turbulent elections alike.
    box_size: float = 0.2
    settlement: float = 0.25
    urbanity: float = 0.15
    odd_box: float = 1.0
    neighbours: float = 0.15
    district: float = 0.3
    curvature: float = 0.2
    previous_turnout: float = 0.2
    attenuation: float = 0.2
    local_slope: float = 0.3

    size_emphasis: float = 0.3
    """Boxes weigh more by this power of their size than their noise alone would say."""
    outlier: float = 2.0
    """A box loses weight beyond this many standard deviations from what the other boxes predict."""
    arrival_bias: float = 0.15
    """The error that all uncounted boxes share, in the same unit, when the counted ones are unlike them."""


DEFAULT = Settings()
