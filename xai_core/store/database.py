"""Opening and migrating the database."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Engine, create_engine, event, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.base.home import data_folder
from xai_core.store.tables import Row

FILE_NAME = "projects.sqlite"
# A commit is on the disk before it is acknowledged, and deleted text is overwritten.
_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_opening = threading.Lock()
# SQLite makes a waiting writer sleep and try again, which starves some when many write.
_one_writer = threading.RLock()
SomeRow = TypeVar("SomeRow", bound=Row)


@cache
def _engine_for(path: Path) -> Engine:
    from alembic import command, config, util

    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 30, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, record: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    with engine.begin() as connection:
        # A migration that rebuilds a table must not set off its cascades.
        connection.execute(text("PRAGMA foreign_keys = OFF"))
        connection.execute(text("BEGIN IMMEDIATE"))
        migrations = config.Config(attributes={"connection": connection})
        migrations.set_main_option("script_location", "xai_core.store:migrations")
        try:
            command.upgrade(migrations, "head")
        except util.CommandError:
            raise XaiError(
                f"{path} was saved by a newer Rubric Lens. Upgrade to open it."
            ) from None
    engine.dispose()
    return engine


@contextmanager
def _session(begin: str | None) -> Iterator[Session]:
    path = data_folder() / FILE_NAME
    try:
        with _opening:
            engine = _engine_for(path)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            if begin:
                session.execute(text(begin))
            yield session
    except DatabaseError as error:
        raise XaiError(
            f"The database cannot be used ({error.orig}), so this step was not saved. Free some "
            f"disk space and try again. If {path} is damaged, put a backup in its place."
        ) from None


@contextmanager
def reading() -> Iterator[Session]:
    with _session("BEGIN") as session:
        yield session


@contextmanager
def writing() -> Iterator[Session]:
    """Takes the write lock first, so that what is read cannot change before it is written."""
    with _one_writer, _session("BEGIN IMMEDIATE") as session:
        yield session


def existing(session: Session, table: type[SomeRow], row_id: int) -> SomeRow:
    if (row := session.get(table, row_id)) is None:
        raise XaiError(f"That {table.__tablename__} no longer exists. It may have been deleted.")
    return row


def empty_log() -> None:
    """The write-ahead log still holds rows that were deleted."""
    with _one_writer, _session(None) as session:
        session.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))
