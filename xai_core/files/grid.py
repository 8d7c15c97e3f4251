"""A table file as rows of text, exactly as typed."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files.delimited import delimited_rows
from xai_core.files.export import as_written
from xai_core.files.plain import read_packed, read_text
from xai_core.text.response import well_formed

# The number that a user would find the row by, and its cells.
Row = tuple[int, list[str]]
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
JSON_FILES = {".json", ".jsonl", ".ndjson"}
_SEPARATORS = ",;\t|"
_WORKBOOK_READER = Path(__file__).with_name("workbook_reader.py")
_UNREADABLE = 3


class Grid(NamedTuple):
    rows: list[Row]
    # In a workbook.
    sheet: str = ""
    hidden: bool = False
    # Rows whose quotation marks do not pair up.
    unpaired: tuple[int, ...] = ()


def readings(path: Path) -> Iterator[Grid]:
    """Each way to read the file: one a sheet, or one a separator. Empty rows are left out."""
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        grids = _sheets(path)
    elif suffix in JSON_FILES:
        grids = iter([Grid(_records(path))])
    else:
        text = read_text(path)
        grids = (_delimited(text, separator) for separator in _SEPARATORS)
    return (grid._replace(rows=without_empty(grid.rows)) for grid in grids)


def without_empty(rows: list[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]


def _delimited(text: str, separator: str) -> Grid:
    read = list(enumerate(delimited_rows(text, separator), 1))
    rows = [(number, list(map(as_written, cells))) for number, (cells, _) in read]
    return Grid(rows, unpaired=tuple(number for number, (_, is_stray) in read if is_stray))


def _sheets(path: Path) -> Iterator[Grid]:
    yield from _rows_within_memory(read_packed(path), path)


def _rows_within_memory(content: bytes, path: Path) -> list[Grid]:
    """Two far-apart cells, or one long text used in many, can also unpack to gigabytes."""
    command = [sys.executable, "-I", str(_WORKBOOK_READER), str(limits.WORKBOOK_MEMORY)]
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
    whole = path.suffix.lower() == ".json"
    records = []
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        try:
            parsed = json.loads(line) if line.strip() else []
            listed = enumerate(parsed if isinstance(parsed, list) else [parsed], number)
            records += [(position, {**record}) for position, record in listed]
        except (ValueError, TypeError, RecursionError) as error:
            place = getattr(error, "lineno", 1) + number - 1
            hint = " If it has an object on each line, name it .jsonl." * whole
            raise XaiError(f"Line {place} of {path} is not a JSON object. Mend it.{hint}") from None
    return records


def _records(path: Path) -> list[Row]:
    records = json_records(path)
    names = list(dict.fromkeys(name for _, record in records for name in record))
    rows = [(n, [as_typed(record.get(name)) for name in names]) for n, record in records]
    return [(0, list(map(as_typed, names))), *rows]


def as_typed(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else well_formed(str(cell))
