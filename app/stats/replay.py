"""A finished night as it stood at an earlier moment."""

from dataclasses import replace

import numpy as np

from app.stats.night import Night, Previous
from app.stats.projection.regions import Flags, Ints


def part_of(night: Night, order: Ints, kept: Flags) -> tuple[Night, Ints]:
    """Some of the boxes as an election of their own, and the order in which they arrived."""
    previous = night.previous
    part = Night(
        night.regions[kept],
        night.registered[kept],
        previous and Previous(previous.votes[kept], previous.registered[kept], previous.depth[kept]),
        night.counts[kept],
        night.invalid[kept],
        night.size[kept],
        night.complete[kept],
        night.reported_at[kept],
        predecessors=night.predecessors,
    )
    return part, (np.cumsum(kept) - 1)[order[kept[order]]]


def with_finished(night: Night, boxes: Ints) -> Night:
    """Only these boxes have reported. Nothing is known of the others, not even their size."""
    reported = np.zeros(len(night.complete), dtype=bool)
    reported[boxes] = True
    return replace(
        night,
        counts=night.counts * reported[:, None],
        invalid=night.invalid * reported,
        size=np.where(reported, night.size, np.nan),
        complete=night.complete & reported,
        reported_at=np.where(reported, night.reported_at, np.nan),
    )


def with_first_ballots(night: Night, boxes: Ints, ballots: int, rng: np.random.Generator) -> Night:
    """Only these boxes have begun, each with its size known and some ballots read, in a simulated random order.

    None is finished: a small box keeps one ballot back.
    """
    begun = with_finished(night, boxes)
    piles = np.column_stack([begun.counts, begun.invalid])
    held = piles[boxes].sum(axis=1)
    to_read = np.clip(held - 1, 0, ballots)
    for column in range(piles.shape[1]):
        pile = piles[boxes, column]
        held = held - pile
        piles[boxes, column] = rng.hypergeometric(pile, held, to_read)
        to_read = to_read - piles[boxes, column]
    return replace(begun, counts=piles[:, :-1], invalid=piles[:, -1], complete=np.zeros_like(night.complete))
