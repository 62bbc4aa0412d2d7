"""The samples that have been drawn for quick counts. They are editions, of a kind for each contest and region."""

import hashlib
from collections.abc import Iterator

import orjson
from sqlalchemy import Connection, func, select

from app.domain.election import Path
from app.store import editions


def kind(contest: str, path: Path) -> str:
    return f"sample {contest} {hashlib.sha256(orjson.dumps(path)).hexdigest()[:16]}"


def latest(connection: Connection, election: str) -> Iterator[tuple[str, editions.Edition]]:
    """Each sample that stands, with its contest."""
    table = editions.editions
    query = (
        select(table.c.kind, func.max(table.c.number))
        .where(table.c.election == election, table.c.kind.startswith("sample "))
        .group_by(table.c.kind)
        .order_by(table.c.kind)
    )
    for its_kind, number in connection.execute(query).all():
        if edition := editions.get(connection, election, its_kind, number):
            yield its_kind.split()[1], edition
