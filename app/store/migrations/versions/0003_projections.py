"""Stored projections."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create("fits")
    _create(
        "moments",
        sa.Column("rehearsal", sa.Boolean, nullable=False),
        sa.Column("as_of", sa.Double, nullable=False),
        sa.Column("ballots", sa.BigInteger, nullable=False),
        sa.Column("checksum", sa.BigInteger, nullable=False),
    )


def _create(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("election", sa.String(64), sa.ForeignKey("elections.id"), primary_key=True),
        sa.Column("contest", sa.String(64), primary_key=True),
        sa.Column("revision", sa.BigInteger, primary_key=True, autoincrement=False),
        *columns,
        sa.Column("payload", sa.LargeBinary, nullable=False),
    )
