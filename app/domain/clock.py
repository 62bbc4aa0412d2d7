"""Times from devices whose clocks may be wrong."""

from datetime import UTC, datetime

_LONGEST_WAIT = 7 * 24 * 3600


def happened_at(at: datetime | None, sent_at: datetime | None, now: float) -> float:
    """When something happened by the server's clock. Of the device's clock only the difference is trusted."""
    if at is None or sent_at is None:
        return now
    waited = (_aware(sent_at) - _aware(at)).total_seconds()
    return now - waited if 0 <= waited <= _LONGEST_WAIT else now


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
