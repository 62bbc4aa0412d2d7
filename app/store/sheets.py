"""Result sheets. A row is one version; only a coordinator's decisions about it ever change."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, String, Table

from app.store.schema import metadata

sheets = Table(
    "sheets",
    metadata,
    Column("election", String(64), ForeignKey("elections.id"), primary_key=True),
    Column("id", String(64), primary_key=True),
    Column("contest", String(64), nullable=False),
    Column("box", String(64), nullable=False),
    Column("reported_box", String(64), nullable=False),
    Column("invite", String(64), ForeignKey("invites.id"), nullable=False, index=True),
    Column("figures", JSON, nullable=False),
    Column("status", String(16), nullable=False),
    Column("decided_at", Double),
    Column("rehearsal", Boolean, nullable=False),
    Column("excluded", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("received_at", Double, nullable=False),
    Index(None, "election", "contest", "box"),
)
