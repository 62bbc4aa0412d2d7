"""What the observers' invites cover between them."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, select

from app.domain.election import Path
from app.store.invites import invites


@dataclass(frozen=True)
class Assigned:
    boxes: set[str]
    regions: dict[str | None, set[Path]]
    """By school, and under None those that are covered whole."""


def load(connection: Connection, election: str) -> Assigned:
    watching = select(invites.c.scope).where(
        invites.c.election == election,
        invites.c.role == "observer",
        invites.c.revoked_at.is_(None),
        ~invites.c.excluded,
    )
    assigned = Assigned(set(), defaultdict(set))
    for scope in connection.scalars(watching):
        assigned.boxes.update(scope["boxes"])
        assigned.regions[scope["school"]].update(map(tuple, scope["regions"]))
    return assigned
