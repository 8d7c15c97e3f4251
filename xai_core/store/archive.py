"""A whole project as one file: gzipped JSON lines, a header and then one row a line."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from sqlalchemy import select
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.store import tables
from xai_core.store.database import existing, reading, writing
from xai_core.store.projects import free_project_name
from xai_core.store.tables import Project, Row, Stored

SUFFIX = ".rubriclens"
_HEADER = {"file": "rubric-lens project", "format": 1}
# Parents come before their children. Each table is listed with the one that it is reached by.
_PARENTS: dict[type[Row], type[Row]] = {
    Project: Project,
    tables.RubricVersion: Project,
    tables.ResponseVersion: Project,
    tables.SavedScorer: Project,
    tables.Expert: Project,
    tables.Result: tables.SavedScorer,
    tables.Assignment: tables.Expert,
}
_TABLES = {table.__tablename__: table for table in _PARENTS}
# A link opens one server's queue, and does not travel.
_LEFT_BEHIND = ("link_hash", "applied")
_LONGEST_LINE = 20_000_000


def export_project(project_id: int) -> bytes:
    packed = io.BytesIO()
    with reading() as session, gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as file:
        existing(session, Project, project_id)
        for record in _records(session, project_id):
            file.write(json.dumps(record).encode() + b"\n")
    return packed.getvalue()


def _records(session: Session, project_id: int) -> Iterator[dict[str, Any]]:
    yield _HEADER
    for table, parent in _PARENTS.items():
        query = select(table) if parent in (table, Project) else select(table).join(parent)
        query = query.filter_by(**{"id" if table is Project else "project_id": project_id})
        for row in session.scalars(query.order_by(table.id).execution_options(yield_per=500)):
            cells = {c.name: getattr(row, c.name) for c in table.__table__.columns}
            yield {"table": table.__tablename__} | {
                name: cell.model_dump(mode="json") if isinstance(cell, Frozen) else cell
                for name, cell in cells.items()
                if name not in _LEFT_BEHIND
            }


def import_project(packed: IO[bytes]) -> Project:
    """Always a new project, and all of it or none."""
    damaged = "This is not a whole Rubric Lens project file. Export it again."
    with writing() as session, gzip.GzipFile(fileobj=packed, mode="rb") as file:
        try:
            header = json.loads(file.readline(1000))
            if header["file"] == _HEADER["file"] and header != _HEADER:
                raise XaiError("A newer Rubric Lens made this file. Upgrade to import it.")
            ids: dict[tuple[str, int], int] = {}
            while line := file.readline(_LONGEST_LINE):
                limits.refuse_above(
                    limits.PROJECT_BYTES, file.tell(), "bytes", "Split the project."
                )
                _add(session, json.loads(line), ids)
            (project_id,) = (new for (table, _), new in ids.items() if table == "project")
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, StatementError):
            raise XaiError(damaged) from None
        return existing(session, Project, project_id)


def _add(session: Session, record: dict[str, Any], ids: dict[tuple[str, int], int]) -> None:
    table, cells = _TABLES[record["table"]], {}
    for column in table.__table__.columns:
        if column.name not in ("id", *_LEFT_BEHIND):
            cell = record[column.name]
            if cell is not None and column.foreign_keys:
                cell = ids[column.name.removesuffix("_id"), cell]
            elif cell is not None and isinstance(column.type, Stored):
                cell = column.type.kind.model_validate(cell)
            cells[column.name] = cell
    if table is Project:
        cells["name"] = free_project_name(session, cells["name"])
    session.add(row := table(**cells))
    session.flush()
    ids[record["table"], record["id"]] = row.id
