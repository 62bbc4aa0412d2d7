"""Counts for tests, written as the ballots are read: a letter for a vote, and a dot for an invalid ballot."""

from app.domain.tally import recount


def taps(ballots):
    return [{"type": "invalid"} if mark == "." else {"type": "ballot", "choice": mark} for mark in ballots]


def tapped(ballots, size=None, then=()):
    return recount([*_sized(size), *taps(ballots), *then])


def caught_up(counts, size=None, invalid=0, then=()):
    return recount([*_sized(size), {"type": "catch_up", "counts": counts, "invalid": invalid}, *then])


def watched(*blocks, size=None, choice="A"):
    """Each block is its ballots and its longest run."""
    runs = [{"type": "run", "choice": choice, "ballots": ballots, "longest": run} for ballots, run in blocks]
    return recount([*_sized(size), *runs])


def shuffled(random, **votes):
    return "".join(random.permutation([choice for choice, count in votes.items() for _ in range(count)]))


def _sized(size):
    return [] if size is None else [{"type": "size", "ballots": size}]
