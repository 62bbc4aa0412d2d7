"""Alerts, and their life: raised by a finding, decided by a coordinator, cleared with their cause."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from app.domain.election import Path, lies_in
from app.stats.screening import DEFAULT_THRESHOLD

Check = Literal["sums", "sheet_taps", "observers", "official", "envelopes", "quiet", "order", "surprise"]
"""What was tested. A box has at most one alert for each check in each contest."""
Decision = Literal["open", "confirmed", "dismissed"]
Status = Literal["open", "confirmed", "dismissed", "cleared"]


class AlertKey(NamedTuple):
    contest: str
    box: str
    check: Check


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    """Which way the check failed; it picks the wording."""
    stake: int | None
    """The votes in doubt. None where no figure is known to be off."""
    values: dict[str, Any]
    """Plain JSON, with choices by their ids."""
    evidence: str
    """The `fingerprint` of the figures that it rests on. Expectations drift all night, and are left out."""
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Alert:
    finding: Finding
    rehearsal: bool
    raised_at: float
    cleared_at: float | None = None
    decision: Decision = "open"
    reopened: bool = False
    """Whether new evidence undid a decision."""
    assignee: str | None = None
    note: str | None = None

    @property
    def status(self) -> Status:
        return self.decision if self.cleared_at is None else "cleared"

    @property
    def is_pending(self) -> bool:
        return self.status in ("open", "confirmed")


def fingerprint(*figures: object) -> str:
    return hashlib.blake2b(repr(figures).encode(), digest_size=8).hexdigest()


def followed(alert: Alert | None, finding: Finding | None, *, rehearsal: bool, now: float) -> Alert | None:
    """What an alert becomes when its check now gives this finding, or none."""
    if finding is None:
        return alert if alert is None or alert.cleared_at else replace(alert, cleared_at=now)
    if alert is None or alert.rehearsal != rehearsal:
        return Alert(finding, rehearsal, raised_at=now)
    if finding == alert.finding and alert.cleared_at is None:
        return alert
    if finding.evidence == alert.finding.evidence:
        return replace(alert, finding=finding, cleared_at=None)
    reopened = alert.reopened or alert.decision != "open"
    return replace(alert, finding=finding, raised_at=now, cleared_at=None, decision="open", reopened=reopened)


@dataclass(frozen=True)
class Thresholds:
    """The score from which a surprise is raised, by region. The smallest region decides; None raises none."""

    by_region: dict[Path, float | None]

    def at(self, path: Path) -> float | None:
        holding = [region for region in self.by_region if lies_in(path, region)]
        return self.by_region[max(holding, key=len)] if holding else DEFAULT_THRESHOLD

    def setting(self, regions: list[Path], threshold: float | None) -> "Thresholds":
        """What was set for smaller regions within these gives way."""
        kept = {
            path: value
            for path, value in self.by_region.items()
            if not any(lies_in(path, region) for region in regions)
        }
        return Thresholds(kept | dict.fromkeys(regions, threshold))
