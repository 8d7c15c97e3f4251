"""Format 3: pinned cases, candidates who are set aside, and the design of an expert study."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table, name, kind, default in (
        ("candidate", "set_aside", sa.Boolean(), "0"),
        ("expert", "left_out", sa.Boolean(), "0"),
        ("expert", "batch", sa.String(), ""),
        ("expert", "seat", sa.Integer(), "0"),
        ("assignment", "practice", sa.Boolean(), "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    _on_a_response("pin", sa.Column("demand", sa.Text, nullable=False))
    _on_a_response("sampled", sa.Column("seat", sa.Integer, nullable=False))


def _on_a_response(table: str, own: sa.Column[Any]) -> None:
    owners = ("candidate", "dimension")
    op.create_table(
        table,
        sa.Column("id", sa.Integer, primary_key=True),
        *(
            sa.Column(
                f"{owner}_id",
                sa.Integer,
                sa.ForeignKey(f"{owner}.id", name=f"fk_{table}_{owner}_id", ondelete="CASCADE"),
                nullable=False,
            )
            for owner in owners
        ),
        sa.Column("created", sa.String, nullable=False),
        own,
        sqlite_autoincrement=True,
    )
    for owner in owners:
        op.create_index(f"ix_{table}_{owner}_id", table, [f"{owner}_id"])
