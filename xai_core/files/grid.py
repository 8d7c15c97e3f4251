"""A table file as rows of text, exactly as typed."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files import nested
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.delimited import delimited_rows, row_count
from xai_core.files.export import as_written
from xai_core.files.plain import read_packed, read_text
from xai_core.files.recordings import with_transcript
from xai_core.text.response import well_formed

# The number that a user would find the row by, and its cells.
Row = tuple[int, list[str]]
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
JSON_FILES = {".json", ".jsonl", ".ndjson"}
_SEPARATORS = ",;\t|"
_OPENING_ROWS = 1_000
_WORKBOOK_READER = Path(__file__).with_name("workbook_reader.py")
_UNREADABLE = 3


class Grid(NamedTuple):
    rows: list[Row]
    # A workbook's sheet, or the path to one of several sets of records in JSON.
    sheet: str = ""
    hidden: bool = False
    # Rows whose quotation marks do not pair up.
    unpaired: tuple[int, ...] = ()
    separator: str = ""
    # Whether these are only the first rows, which are enough to tell the right separator.
    is_opening: bool = False
    # Whether its columns are paths into nested records.
    is_nested: bool = False


def readings(path: Path, separator: str | None = None) -> Iterator[Grid]:
    """Each way to read the file: one a sheet, or one a separator. Empty rows are left out. A long
    file is read whole only once its `separator` is given.
    """
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        grids = _sheets(path)
    elif suffix in JSON_FILES:
        grids = iter(_record_sets(path))
    else:
        text = read_text(path)
        # A table copied from a chat comes between fences.
        if text.startswith("```"):
            text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
        if re.match(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:', text):
            raise XaiError(f"{path} holds JSON, and no table. Name it .json or .jsonl.")
        if separator:
            size = row_count(text, separator) - 1
            limits.refuse_above(limits.ROWS, size, f"rows in {path}", "Split the file.")
            grids = iter([_delimited(text, separator)])
        else:
            grids = (_delimited(text, each, _OPENING_ROWS) for each in _SEPARATORS)
    return (grid._replace(rows=without_empty(grid.rows)) for grid in grids)


def without_empty(rows: list[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if any(map(str.strip, cells))]


def _delimited(text: str, separator: str, most_rows: int | None = None) -> Grid:
    rows = []
    unpaired = []
    # A long file repeats each answer on many rows, which can all share one copy of it.
    read_cell = cache(as_written)
    lines = islice(delimited_rows(text, separator), most_rows)
    for number, (cells, is_stray) in enumerate(lines, 1):
        rows.append((number, list(map(read_cell, cells))))
        if is_stray:
            unpaired.append(number)
    is_opening = len(rows) == most_rows
    return Grid(rows, unpaired=tuple(unpaired), separator=separator, is_opening=is_opening)


def _sheets(path: Path) -> Iterator[Grid]:
    yield from _rows_within_memory(read_packed(path), path)


def _rows_within_memory(content: bytes, path: Path) -> list[Grid]:
    """Two far-apart cells, or one long text used in many, can also unpack to gigabytes."""
    command = [sys.executable, "-P", str(_WORKBOOK_READER), str(limits.WORKBOOK_MEMORY)]
    reader = subprocess.run(command, input=content, capture_output=True, check=False)
    if reader.returncode == _UNREADABLE:
        cause = reader.stderr.decode(errors="replace").strip()
        raise XaiError(f"{path} is not a readable workbook ({cause}). Save it again.")
    if reader.returncode:
        raise XaiError(
            f"{path} needs more than {limits.WORKBOOK_MEMORY / 1e9:g} GB of memory to open. "
            "Delete stray cells far from the table, or save the sheet as CSV."
        )
    return [
        Grid([(n, [as_typed(cell) for cell in row]) for n, row in rows], name, hidden)
        for rows, name, hidden in json.loads(reader.stdout)
    ]


def json_records(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Numbered objects, from JSON lines, a JSON list or a single object."""
    text = read_text(path)
    is_one_value = path.suffix.lower() == ".json"
    records = []
    for number, line in enumerate([text] if is_one_value else text.split("\n"), 1):
        try:
            parsed = json.loads(line) if line.strip() else []
            members = enumerate(parsed if isinstance(parsed, list) else [parsed], number)
            records += [(position, _as_object(record)) for position, record in members]
        except (ValueError, TypeError, RecursionError) as error:
            place = getattr(error, "lineno", 1) + number - 1
            hint = " If it has an object on each line, name it .jsonl." if is_one_value else ""
            raise XaiError(f"Line {place} of {path} is not a JSON object. Mend it.{hint}") from None
        limits.refuse_above(limits.ROWS, len(records), f"records in {path}", "Split the file.")
    return records


def _as_object(record: Any) -> dict[str, Any]:
    """A chat may be saved as pairs of a speaker and their words."""
    if isinstance(record, list) and len(record) == 2 and all(isinstance(v, str) for v in record):
        return {"speaker": record[0], "text": record[1]}
    return {**record}


def _record_sets(path: Path) -> list[Grid]:
    """Those that hold answers. If none does, the one that holds most."""
    records = json_records(path)
    if len(records) != 1:
        return [_grid_of(records)]
    grids = [
        _grid_of(list(enumerate(members, 1)), place)
        for place, members in nested.record_sets(records[0][1]).items()
    ]
    kept = [grid for grid in grids if named(grid.rows[0][1], RESPONSE_NAMES)]
    kept = kept or [max(grids, key=lambda grid: sum(len("".join(c)) for _, c in grid.rows))]
    return kept if len(kept) > 1 else [kept[0]._replace(sheet="")]


def _grid_of(records: list[tuple[int, nested.Record]], place: str = "") -> Grid:
    """Its header is row 0. `place` is the path to the records."""
    if len(records) > 1:
        records = [(number, nested.with_id(record, number)) for number, record in records]
    unfolded = [
        (number, row)
        for number, record in records
        for row in nested.unfolded(
            with_transcript(record) if nested.is_nested([record]) else record
        )
    ]
    names, cells = nested.flattened([row for _, row in unfolded])
    rows = [(0, list(map(as_typed, names)))]
    for (number, _), row in zip(unfolded, cells, strict=True):
        rows.append((number, list(map(as_typed, row))))
    is_nested = bool(place) or nested.is_nested(row for _, row in unfolded)
    return Grid(rows, place, is_nested=is_nested)


def as_typed(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else well_formed(str(cell))
