"""Further links, sheets, photos, incidents and objections."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _election(table: str) -> sa.Column[str]:
    owner = sa.ForeignKey("elections.id", name=op.f(f"fk_{table}_election"))
    return sa.Column("election", sa.String(64), owner, primary_key=True)


def _invite(table: str) -> sa.Column[str]:
    owner = sa.ForeignKey("invites.id", name=op.f(f"fk_{table}_invite"))
    return sa.Column("invite", sa.String(64), owner, nullable=False)


def _report(table: str) -> list[sa.Column[Any]]:
    return [
        _election(table),
        sa.Column("id", sa.String(64), primary_key=True),
        _invite(table),
        sa.Column("rehearsal", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
    ]


def upgrade() -> None:
    op.create_table("links", sa.Column("token_hash", sa.String(64), primary_key=True), _invite("links"))
    op.create_table(
        "sheets",
        *_report("sheets"),
        sa.Column("contest", sa.String(64), nullable=False),
        sa.Column("box", sa.String(64), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("reported_box", sa.String(64), nullable=False),
        sa.Column("typed_by", sa.String(64)),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.Column("photos", sa.JSON(), nullable=False),
        sa.Column("replaces", sa.String(64)),
        sa.Column("note", sa.Text()),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("decided_at", sa.Double()),
        sa.Column("queue", sa.String(16), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "photos",
        *_report("photos"),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("cleaned_sha256", sa.String(64)),
        sa.Column("media_type", sa.String(32), nullable=False),
        sa.Column("bytes", sa.Integer(), nullable=False),
        sa.Column("thumbnail", sa.LargeBinary(), nullable=False),
        sa.Column("original", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "incidents",
        *_report("incidents"),
        sa.Column("box", sa.String(64)),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("category", sa.String(16), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("photos", sa.JSON(), nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("assignee", sa.Text()),
        sa.Column("outcome", sa.Text()),
        sa.Column("changed_at", sa.Double()),
    )
    op.create_table(
        "objections",
        _election("objections"),
        sa.Column("contest", sa.String(64), primary_key=True),
        sa.Column("rehearsal", sa.Boolean(), primary_key=True),
        sa.Column("box", sa.String(64), primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("owner", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("changed_at", sa.Double(), nullable=False),
    )
    for table in ("links", "sheets", "incidents"):
        op.create_index(f"ix_{table}_invite", table, ["invite"])
    op.create_index("ix_sheets_election_contest_box", "sheets", ["election", "contest", "box"])
    op.create_index(
        "ix_sheets_queue", "sheets", ["election", "rehearsal", "queue", "received_at", "position"]
    )
    for column in ("box", "invite"):
        op.create_index(f"ix_audit_election_{column}_id", "audit", ["election", column, "id"])
    op.create_index("ix_photos_invite_bytes", "photos", ["invite", "bytes"])
    op.create_index("ix_incidents_status", "incidents", ["election", "rehearsal", "status", "position"])
