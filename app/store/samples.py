"""The samples that have been drawn for quick counts. They are editions, of a kind for each contest and region."""

from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from app.store import editions


def latest(connection: Connection, election: str) -> Iterator[tuple[str, editions.Edition]]:
    """Each sample that stands, with its contest."""
    table = editions.editions
    query = (
        select(table.c.kind, func.max(table.c.number))
        .where(table.c.election == election, table.c.kind.startswith("sample "))
        .group_by(table.c.kind)
        .order_by(table.c.kind)
    )
    for kind, number in connection.execute(query).all():
        if edition := editions.get(connection, election, kind, number):
            yield kind.split()[1], edition
