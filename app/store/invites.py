"""Invites. A token is kept only as its hash; names and phone numbers are kept only here, to be erasable."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Row,
    String,
    Table,
    Text,
    bindparam,
    func,
    select,
)

from app.domain.roles import Invite, Scope
from app.store.changes import announce
from app.store.schema import metadata

invites = Table(
    "invites",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("election", String(64), ForeignKey("elections.id"), index=True),
    Column("role", String(16), nullable=False),
    Column("scope", JSON, nullable=False),
    Column("token_hash", String(64), nullable=False, unique=True),
    Column("name", Text),
    Column("phone", Text),
    Column("created_at", Double, nullable=False),
    Column("created_by", String(64)),
    Column("opened_at", Double),
    Column("revoked_at", Double),
    Column("excluded", Boolean, nullable=False),
)
# A token cannot be read back, so sharing a link again adds another, and the phone that is counting goes on.
links = Table(
    "links",
    metadata,
    Column("token_hash", String(64), primary_key=True),
    Column("invite", String(64), ForeignKey("invites.id"), nullable=False, index=True),
)

_SCOPE = TypeAdapter(Scope)
_OLDEST_FIRST = select(invites).order_by(invites.c.created_at, invites.c.id)
_LIVE = select(invites).where(invites.c.revoked_at.is_(None))
_BY_TOKEN = _LIVE.where(invites.c.token_hash == bindparam("hash"))
_BY_LINK = _LIVE.join(links, links.c.invite == invites.c.id).where(links.c.token_hash == bindparam("hash"))
_AT_ONCE = 2_000


def from_row(row: Row[*tuple[Any, ...]]) -> Invite:
    fields = row._asdict()
    del fields["token_hash"]
    return Invite(scope=_SCOPE.validate_python(fields.pop("scope")), **fields)


def find(connection: Connection, invite_id: str) -> Invite | None:
    row = connection.execute(select(invites).where(invites.c.id == invite_id)).first()
    return None if row is None else from_row(row)


def find_by_token(connection: Connection, token_hash: str) -> Invite | None:
    for query in (_BY_TOKEN, _BY_LINK):
        if row := connection.execute(query, {"hash": token_hash}).first():
            return from_row(row)
    return None


def of_election(connection: Connection, election: str) -> list[Invite]:
    return list(map(from_row, connection.execute(_OLDEST_FIRST.where(invites.c.election == election))))


def by_id(connection: Connection, ids: Collection[str]) -> list[Invite]:
    return list(map(from_row, connection.execute(_OLDEST_FIRST.where(invites.c.id.in_(ids)))))


def names_besides(connection: Connection, election: str, known: Collection[str]) -> set[str | None]:
    """Of the election's invites whose ids are not among these."""
    rows = connection.execute(select(invites.c.id, invites.c.name).where(invites.c.election == election))
    return {name for invite, name in rows if invite not in known}


def add(connection: Connection, issued: Iterable[tuple[Invite, str]]) -> None:
    """Stores invites, each with its token's hash."""
    rows = [
        vars(invite) | {"scope": _SCOPE.dump_python(invite.scope, mode="json"), "token_hash": token_hash}
        for invite, token_hash in issued
    ]
    connection.execute(invites.insert(), rows)
    for row in rows:
        election = row["election"] or ""
        # Without an id, the topic stands for each of the election's invites.
        which = (row["id"],) if len(rows) <= _AT_ONCE else ()
        announce(connection, ("invites", election), ("invite", election, *which))


def update(connection: Connection, invite_id: str, **values: object) -> None:
    """Changes some columns, and has every worker forget what it knew of the invite's tokens.

    A new `token_hash` ends all of its other links.
    """
    if isinstance(scope := values.get("scope"), Scope):
        values["scope"] = _SCOPE.dump_python(scope, mode="json")
    this, its = invites.c.id == invite_id, links.c.invite == invite_id
    before = connection.execute(
        select(invites.c.token_hash, invites.c.election).where(this).with_for_update(key_share=True)
    ).one()
    connection.execute(invites.update().where(this).values(values))
    hashes = [before.token_hash, *connection.scalars(select(links.c.token_hash).where(its))]
    if "token_hash" in values:
        connection.execute(links.delete().where(its))
    announce(connection, ("invite", before.election or "", invite_id), *(("token", each) for each in hashes))
    if values.keys() != {"opened_at"}:
        announce(connection, ("invites", before.election or ""))


def add_links(connection: Connection, hashes: dict[str, str]) -> None:
    """A further token's hash for each of these invites."""
    connection.execute(links.insert(), [{"invite": each, "token_hash": hashes[each]} for each in hashes])


def most_links(connection: Connection, ids: Sequence[str]) -> int:
    """Of any one of these invites."""
    counted = select(func.count()).select_from(links).group_by(links.c.invite)
    return max(
        (
            held
            for start in range(0, len(ids), _AT_ONCE)
            for held in connection.scalars(counted.where(links.c.invite.in_(ids[start : start + _AT_ONCE])))
        ),
        default=0,
    )
