"""A count as it stood at an earlier ballot."""

from collections.abc import Iterator

from app.domain.tally import INVALID, Count


def ballots_in_order(count: Count) -> list[str | None]:
    """The choice of each ballot since the last catch-up; None for an invalid one."""
    return [None if place == INVALID else count.choices[place] for place in count.sequence()]


def order_begins(count: Count) -> int:
    """How many ballots came before those whose order is known."""
    return count.ballots - len(count.order)


def replay(count: Count) -> Iterator[Count]:
    """One count, which grows from `order_begins` to the last ballot. Use it before asking for the next."""
    ballots = ballots_in_order(count)
    earlier = Count(size=count.size)
    if count.caught_up:
        before = [votes - tapped for votes, tapped in zip(count.votes, count.ordered, strict=True)]
        invalid = count.invalid - ballots.count(None)
        earlier.apply(
            {"type": "catch_up", "counts": count.by_choice(before, count.choices), "invalid": invalid}
        )
        earlier.closed_blocks = count.closed_blocks
    for choice in ballots:
        yield earlier
        earlier.apply({"type": "invalid"} if choice is None else {"type": "ballot", "choice": choice})
    yield count


def rewound(count: Count, ballots: int) -> Count:
    """The count after so many ballots, or the nearest to that which is known."""
    if ballots >= count.ballots:
        return count
    return next(earlier for earlier in replay(count) if earlier.ballots >= ballots)
