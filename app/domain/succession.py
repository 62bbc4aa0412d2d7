"""Which of the previous election's choices each of today's continues. They are matched by name."""

from functools import lru_cache

from app.domain.election import Contest
from app.domain.text import fold


def predecessors(contest: Contest, previous: tuple[str, ...]) -> tuple[int | None, ...]:
    """For each choice, its place among the previous ones, or None if it is new."""
    return by_name(contest.choices, previous, tuple(contest.labels.items()))


@lru_cache(maxsize=4096)
def by_name(
    choices: tuple[str, ...], previous: tuple[str, ...], labels: tuple[tuple[str, str], ...] = ()
) -> tuple[int | None, ...]:
    free = {fold(name): place for place, name in enumerate(previous)}
    by_id = [free.pop(fold(choice), None) for choice in choices]
    label = dict(labels)
    return tuple(
        free.pop(fold(label.get(choice, choice)), None) if place is None else place
        for choice, place in zip(choices, by_id, strict=True)
    )
