"""Which of a box's tallies and sheets stands for it. They are compared, and never added together."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, TypeVar

from app.domain.election import Election
from app.domain.sheet import Sheet
from app.domain.tally import Count, Tally

Source = Literal["prior", "official", "runs", "live_tally", "finished_tally", "sheet", "accepted_sheet"]
Piece = TypeVar("Piece", Tally, Sheet)

_AGE = attrgetter("started_at", "id")


@dataclass(slots=True)
class Standing:
    source: Source
    count: Count
    id: str | None = None
    """Of the tally or sheet."""
    received_at: float | None = None

    @property
    def complete(self) -> bool:
        """Whether no ballot is left to read."""
        if self.source == "live_tally":
            return bool(self.count.size) and self.count.ballots >= (self.count.size or 0)
        return self.source not in ("prior", "runs")


@dataclass(slots=True)
class Evidence:
    """All that was reported on one contest in one box, whether it counts or not."""

    tallies: list[Tally] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)

    def current(self, election: Election) -> "Evidence":
        """Without what is excluded, rejected, of another phase, or superseded by its sender; oldest first."""
        tallies = _admitted(self.tallies, election)
        if len(tallies) < 2 and not self.sheets:
            return Evidence(tallies, [])
        newest_count = {tally.invite: tally.started_at for tally in tallies if tally.count.has_counts}
        sheets = [sheet for sheet in _admitted(self.sheets, election) if sheet.status != "rejected"]
        newest_sheet = {sheet.invite: sheet.id for sheet in sheets if sheet.figures.counts is not None}
        return Evidence(
            [tally for tally in tallies if tally.started_at >= newest_count.get(tally.invite, 0)],
            [
                sheet
                for sheet in sheets
                if sheet.status == "accepted"
                or sheet.figures.counts is None
                or newest_sheet[sheet.invite] == sheet.id
            ],
        )

    @property
    def size(self) -> int | None:
        """The box's, as the newest tally that has one gives it."""
        for tally in reversed(self.tallies):
            if tally.count.size is not None:
                return tally.count.size
        return None

    def is_disputed(self) -> bool:
        """Whether any sums fail, a count misses its box's size, or two pieces may differ.

        Alerts of fact are looked for in no other box.
        """
        if len(self.tallies) == 1 and not self.sheets:
            count = self.tallies[0].count
            return count.has_counts and _misses(count, count.size)
        if any(sheet.figures.failed_sums() for sheet in self.sheets):
            return True
        if len(self.sheets) == 1 and not self.tallies:
            return False
        counts = [tally.count for tally in self.tallies if tally.count.has_counts]
        if len(counts) > 1 and not all(count.finished for count in counts):
            # While one may lag, equal totals can hide a slip.
            return True
        counts += [sheet.figures.as_count() for sheet in self.sheets if sheet.figures.counts is not None]
        size = self.size
        if any(_misses(count, size) for count in counts):
            return True
        return len(counts) > 1 and len({_totals(count) for count in counts}) > 1


def _misses(count: Count, size: int | None) -> bool:
    return size is not None and (count.ballots > size or (count.finished and count.ballots < size))


def _totals(count: Count) -> tuple[frozenset[tuple[str, int]], int]:
    return frozenset(pair for pair in zip(count.choices, count.votes, strict=True) if pair[1]), count.invalid


def _admitted(pieces: Iterable[Piece], election: Election) -> list[Piece]:
    rehearsing = election.phase == "rehearsal"
    admitted = [piece for piece in pieces if not piece.excluded and piece.rehearsal == rehearsing]
    return sorted(admitted, key=_AGE)


def standing(current: Evidence) -> Standing:
    """The best of `Evidence.current`: sheets, then finished tallies, live ones, longest runs, the prior."""
    if len(current.tallies) == 1 and not current.sheets:
        return _standing_of(current.tallies[0], current.size)
    typed = [sheet for sheet in current.sheets if sheet.figures.counts is not None]
    if accepted := [sheet for sheet in typed if sheet.status == "accepted"]:
        sheet = max(accepted, key=lambda sheet: sheet.decided_at or 0)
        return Standing("accepted_sheet", sheet.figures.as_count(), sheet.id, sheet.received_at)
    if sound := [sheet for sheet in typed if not sheet.figures.failed_sums()]:
        return Standing("sheet", sound[-1].figures.as_count(), sound[-1].id, sound[-1].received_at)

    size = current.size
    candidates = [_standing_of(tally, size) for tally in current.tallies]
    return max(candidates, key=_strength, default=Standing("prior", Count()))


def _standing_of(tally: Tally, box_size: int | None) -> Standing:
    count = tally.count
    if count.size is None and box_size is not None:
        count = replace(count, size=box_size)
    source: Source
    if count.finished and count.size in (None, count.ballots) and (count.has_counts or count.size == 0):
        source = "finished_tally"
    elif count.has_counts:
        source = "live_tally"
    elif count.reported_runs:
        source = "runs"
    else:
        return Standing("prior", Count(size=box_size), None, tally.received_at)
    return Standing(source, count, tally.id, tally.received_at)


_TALLY_SOURCES: tuple[Source, ...] = ("prior", "runs", "live_tally", "finished_tally")


def _strength(candidate: Standing) -> tuple[int, int]:
    count = candidate.count
    seen = count.ballots if count.has_counts else sum(run["ballots"] for run in count.reported_runs)
    return _TALLY_SOURCES.index(candidate.source), seen
