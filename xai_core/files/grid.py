"""A table file as rows of text, exactly as typed."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files.plain import read_bytes, read_text

# The number that a user would find the row by, and its cells.
Row = tuple[int, list[str]]
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_SEPARATORS = ",;\t|"
_WORKBOOK_READER = Path(__file__).with_name("workbook_reader.py")
_UNREADABLE = 3


class Grid(NamedTuple):
    rows: list[Row]
    # In a workbook.
    sheet: str = ""
    hidden: bool = False


def readings(path: Path) -> Iterator[Grid]:
    """Each way to read the file: one a sheet, or one a separator. Empty rows are left out."""
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        grids = _sheets(path)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        grids = iter([Grid(_records(path))])
    else:
        text = read_text(path)
        grids = (Grid(_delimited(text, separator)) for separator in _SEPARATORS)
    return (grid._replace(rows=without_empty(grid.rows)) for grid in grids)


def without_empty(rows: list[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]


def _delimited(text: str, separator: str) -> list[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    return list(enumerate(reader, 1))


def _sheets(path: Path) -> Iterator[Grid]:
    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
            what = f"bytes in {path} once unpacked"
            limits.refuse_above(limits.UNPACKED_BYTES, unpacked, what, "Save the sheet as CSV.")
        yield from _rows_within_memory(content.getvalue(), path)
    except zipfile.BadZipFile as error:
        raise XaiError(f"{path} is not a readable workbook ({error}). Save it again.") from None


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
    return [(0, names), *rows]


def as_typed(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
