"""A whole project as one file: gzipped JSON lines, a header and then one row a line."""

import gzip
import io
import json
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from sqlalchemy import JSON, MetaData, Select, Table, insert, select
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.names import unused_name
from xai_core.projects.part import ProjectPart
from xai_core.store import tables
from xai_core.store.database import existing, migrate, new_engine, reading, writing
from xai_core.store.tables import ProjectRow, Row, StoredValue

Record = dict[str, Any]
PROJECT_SUFFIX = ".rubriclens"
_FILE = "rubric-lens project"
_FORMAT = 6
# The database revision whose tables each earlier format holds.
_EARLIER = {1: "0001", 2: "0002", 3: "0003", 4: "0004", 5: "0005"}
# Parents come before their children. Each table is listed with the one that it is reached by.
_PARENTS: dict[type[Row], type[Row]] = {
    ProjectRow: ProjectRow,
    tables.ImportRow: ProjectRow,
    tables.CandidateRow: ProjectRow,
    tables.ItemRow: ProjectRow,
    tables.DimensionRow: tables.ItemRow,
    tables.RubricRow: tables.ItemRow,
    tables.WordingRow: tables.RubricRow,
    tables.ResponseRow: tables.ItemRow,
    tables.UnansweredRow: tables.ItemRow,
    tables.SourceRow: ProjectRow,
    tables.RatingRow: tables.SourceRow,
    tables.EarlierRatingRow: tables.SourceRow,
    tables.EarlierGroupsRow: tables.CandidateRow,
    tables.FinalScoreRow: tables.CandidateRow,
    tables.PinRow: tables.CandidateRow,
    tables.SampledRow: tables.CandidateRow,
    tables.ScorerRow: ProjectRow,
    tables.ExpertRow: ProjectRow,
    tables.ResultRow: tables.ScorerRow,
    tables.AssignmentRow: tables.ExpertRow,
}
_TABLES = {table.__tablename__: table for table in _PARENTS}
# These mean something on one server only: a link opens its queue, and an id names its row.
_LEFT_BEHIND = ("link_hash", "applied", "stamp", "former_id")
_LONGEST_LINE = 20_000_000
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, StatementError)


class ProjectFile(ProjectPart):
    """A project as a file that another server can open."""

    def export(self) -> bytes:
        packed = io.BytesIO()
        with reading() as session, gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as file:
            existing(session, ProjectRow, self.project_id)
            file.write(json.dumps({"file": _FILE, "format": _FORMAT}).encode() + b"\n")
            for record in _records(session, self.project_id):
                file.write(json.dumps(record).encode() + b"\n")
        return packed.getvalue()


def _records(session: Session, project_id: int) -> Iterator[Record]:
    for table in _PARENTS:
        query: Select[Any] = select(table)
        step = table
        while step is not ProjectRow:
            parent = _PARENTS[step]
            query = query.join(parent, getattr(step, f"{parent.__tablename__}_id") == parent.id)
            step = parent
        query = query.where(ProjectRow.id == project_id).order_by(table.id)
        for row in session.scalars(query.execution_options(yield_per=500)):
            cells = {c.name: getattr(row, c.name) for c in table.__table__.columns}
            yield {"table": table.__tablename__} | {
                name: cell.model_dump(mode="json") if isinstance(cell, Frozen) else cell
                for name, cell in cells.items()
                if name not in _LEFT_BEHIND
            }


def import_project(packed: IO[bytes]) -> int:
    """Always a new project, and all of it or none. Returns its id."""
    with writing() as session, gzip.GzipFile(fileobj=packed, mode="rb") as file:
        try:
            header = json.loads(file.readline(1000))
            if header["file"] == _FILE and header["format"] > _FORMAT:
                raise XaiError("A newer Rubric Lens made this file. Upgrade to import it.")
            records = _lines(file)
            if header["format"] != _FORMAT:
                records = _upgraded(records, _EARLIER[header["format"]])
            ids: dict[tuple[str, int], int] = {}
            for record in records:
                _add(session, record, ids)
            (project_id,) = (new for (table, _), new in ids.items() if table == "project")
        except _DAMAGE:
            raise XaiError(
                "This is not a whole Rubric Lens project file. Export it again."
            ) from None
        return project_id


def _lines(file: gzip.GzipFile) -> Iterator[Record]:
    while line := file.readline(_LONGEST_LINE):
        limits.refuse_above(limits.PROJECT_BYTES, file.tell(), "bytes", "Split the project.")
        yield json.loads(line)


def _upgraded(records: Iterable[Record], revision: str) -> Iterator[Record]:
    """Through a database of their own time, so that one set of migrations serves both."""
    with tempfile.TemporaryDirectory() as folder:
        engine = new_engine(Path(folder) / "earlier.sqlite")
        schema = MetaData()
        try:
            migrate(engine, revision)
            schema.reflect(engine)
            with engine.begin() as connection:
                connection.exec_driver_sql("BEGIN")
                for record in records:
                    table = schema.tables[record["table"]]
                    connection.execute(insert(table), _earlier_cells(table, record))
            migrate(engine)
            with Session(engine) as session:
                (project_id,) = session.scalars(select(ProjectRow.id))
                yield from _records(session, project_id)
        finally:
            engine.dispose()


def _earlier_cells(table: Table, record: Record) -> Record:
    """As a database of that time held them."""
    whole = {"link_hash": None, "applied": [], "stamp": "", "former_id": None, **record}
    cells = {}
    for column in table.columns:
        cell = whole[column.name]
        is_kept_as_text = isinstance(cell, dict | list) and not isinstance(column.type, JSON)
        cells[column.name] = json.dumps(cell) if is_kept_as_text else cell
    return cells


def _add(session: Session, record: Record, ids: dict[tuple[str, int], int]) -> None:
    """`ids` holds each row's new id, by its table and its id in the file."""
    table = _TABLES[record["table"]]
    cells = {}
    for column in table.__table__.columns:
        if column.name in ("id", *_LEFT_BEHIND):
            continue
        cell = record[column.name]
        if cell is not None and column.foreign_keys:
            (key,) = column.foreign_keys
            cell = ids[key.column.table.name, cell]
        elif cell is not None and isinstance(column.type, StoredValue):
            cell = column.type.kind.model_validate(cell)
        cells[column.name] = cell
    if table is ProjectRow:
        cells["name"] = unused_name(cells["name"], set(session.scalars(select(ProjectRow.name))))
    ids[record["table"], record["id"]] = (
        session.connection().execute(insert(table), cells).lastrowid
    )
