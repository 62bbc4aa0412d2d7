"""Invites. A token is kept only as its hash; names and phone numbers are kept only here, to be erasable."""

from collections.abc import Iterable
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

_SCOPE = TypeAdapter(Scope)
_BY_TOKEN = select(invites).where(invites.c.token_hash == bindparam("hash"), invites.c.revoked_at.is_(None))


def from_row(row: Row[*tuple[Any, ...]]) -> Invite:
    fields = row._asdict()
    del fields["token_hash"]
    return Invite(scope=_SCOPE.validate_python(fields.pop("scope")), **fields)


def find(connection: Connection, invite_id: str) -> Invite | None:
    row = connection.execute(select(invites).where(invites.c.id == invite_id)).first()
    return None if row is None else from_row(row)


def find_by_token(connection: Connection, token_hash: str) -> Invite | None:
    row = connection.execute(_BY_TOKEN, {"hash": token_hash}).first()
    return None if row is None else from_row(row)


def add(connection: Connection, issued: Iterable[tuple[Invite, str]]) -> None:
    """Stores invites, each with its token's hash."""
    rows = [
        vars(invite) | {"scope": _SCOPE.dump_python(invite.scope, mode="json"), "token_hash": token_hash}
        for invite, token_hash in issued
    ]
    connection.execute(invites.insert(), rows)
    announce(connection, *{("invites", row["election"] or "") for row in rows})


def update(connection: Connection, invite_id: str, **values: object) -> None:
    """Changes some columns, and has every worker forget what it knew of the invite's token."""
    if isinstance(scope := values.get("scope"), Scope):
        values["scope"] = _SCOPE.dump_python(scope, mode="json")
    this = invites.c.id == invite_id
    before = connection.execute(
        select(invites.c.token_hash, invites.c.election).where(this).with_for_update(key_share=True)
    ).one()
    connection.execute(invites.update().where(this).values(values))
    announce(connection, ("token", before.token_hash), ("invites", before.election or ""))
