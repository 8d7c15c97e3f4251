"""Format 3: pinned cases, and candidates who are set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "candidate", sa.Column("set_aside", sa.Boolean, nullable=False, server_default="0")
    )
    owners = ("candidate", "dimension")
    op.create_table(
        "pin",
        sa.Column("id", sa.Integer, primary_key=True),
        *(
            sa.Column(
                f"{owner}_id",
                sa.Integer,
                sa.ForeignKey(f"{owner}.id", name=f"fk_pin_{owner}_id", ondelete="CASCADE"),
                nullable=False,
            )
            for owner in owners
        ),
        sa.Column("created", sa.String, nullable=False),
        sa.Column("demand", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    for owner in owners:
        op.create_index(f"ix_pin_{owner}_id", "pin", [f"{owner}_id"])
