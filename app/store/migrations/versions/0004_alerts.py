"""Alerts with what coordinators decided about them, thresholds and drills."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _by_contest(table: str, *columns: sa.Column[Any], key: tuple[str, ...] = ()) -> None:
    op.create_table(
        table,
        sa.Column("election", sa.String(64), nullable=False),
        sa.Column("contest", sa.String(64), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["election"], ["elections.id"], name=op.f(f"fk_{table}_election")),
        sa.PrimaryKeyConstraint("election", "contest", *key),
    )


def upgrade() -> None:
    _by_contest(
        "alerts",
        sa.Column("box", sa.String(64), nullable=False),
        sa.Column("check_name", sa.String(16), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("finding", sa.JSON(), nullable=False),
        sa.Column("rehearsal", sa.Boolean(), nullable=False),
        sa.Column("raised_at", sa.Double(), nullable=False),
        sa.Column("cleared_at", sa.Double()),
        sa.Column("decision", sa.String(16), nullable=False),
        sa.Column("reopened", sa.Boolean(), nullable=False),
        sa.Column("assignee", sa.Text()),
        sa.Column("note", sa.Text()),
        key=("box", "check_name"),
    )
    op.create_index(op.f("ix_alerts_election_revision"), "alerts", ["election", "revision"])
    _by_contest("alert_thresholds", sa.Column("by_region", sa.JSON(), nullable=False))
    _by_contest("drills", sa.Column("payload", sa.LargeBinary(), nullable=False))
