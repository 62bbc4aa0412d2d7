"""The numbered list of what has changed, from which every worker keeps its caches and viewers up to date.

A transaction takes its number last, by updating one row, and holds that row's lock until it commits.
So numbers become visible in order and without gaps, which PostgreSQL's own sequences do not promise.
"""

from sqlalchemy import JSON, BigInteger, Column, Connection, Integer, Table, bindparam, select

from app.store.schema import Serial, metadata

Topic = tuple[str, ...]
"""What changed, from the general to the particular: ("box", election, contest, box)."""

_KEPT = 20_000

clock = Table(
    "clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
)
changes = Table(
    "changes",
    metadata,
    Column("revision", Serial, primary_key=True, autoincrement=False),
    Column("topics", JSON, nullable=False),
)

_TICK = clock.update().values(revision=clock.c.revision + 1).returning(clock.c.revision)
_INSERT = changes.insert()
_SINCE = select(changes).where(changes.c.revision >= bindparam("seen")).order_by(changes.c.revision)


def announce(connection: Connection, *topics: Topic) -> None:
    """Tells every worker of a change, if and when this write transaction commits."""
    connection.info["topics"].update(topics)


def publish(connection: Connection, topics: set[Topic]) -> None:
    revision = connection.execute(_TICK).scalar_one()
    connection.execute(_INSERT, {"revision": revision, "topics": list(topics)})
    if revision % 100 == 0:
        connection.execute(changes.delete().where(changes.c.revision < revision - _KEPT))


def since(connection: Connection, seen: int | None) -> tuple[int, set[Topic] | None]:
    """The latest revision and the topics after `seen`, or None for them if the list no longer tells."""
    rows = [] if seen is None else connection.execute(_SINCE, {"seen": seen}).all()
    if not rows or rows[0].revision != seen:
        return connection.execute(select(clock.c.revision)).scalar_one(), None
    return rows[-1].revision, {tuple(topic) for row in rows[1:] for topic in row.topics}
