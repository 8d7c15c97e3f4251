"""A table file as rows of text, exactly as typed."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from xai_core import limits
from xai_core.errors import XaiError
from xai_core.files.plain import read_bytes, read_text

# The number that a user would find the row by, and its cells.
Row = tuple[int, list[str]]
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_SEPARATORS = ",;\t|"


def readings(path: Path) -> Iterator[list[Row]]:
    """Each way to read the file: one a sheet, or one a separator. Empty rows are left out."""
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        grids = _sheets(path)
    elif suffix in (".jsonl", ".ndjson"):
        grids = iter([_records(path)])
    else:
        text = read_text(path)
        grids = (_delimited(text, separator) for separator in _SEPARATORS)
    for grid in grids:
        yield [(number, cells) for number, cells in grid if any(cell.strip() for cell in cells)]


def _delimited(text: str, separator: str) -> list[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    return list(enumerate(reader, 1))


def _sheets(path: Path) -> Iterator[list[Row]]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield [(n, [_as_typed(cell) for cell in row]) for n, row in enumerate(rows, 1)]
    except CalamineError as error:
        raise XaiError(f"{path} is not a readable workbook ({error}). Save it again.") from None


def _records(path: Path) -> list[Row]:
    records = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            records[number] = {**json.loads(line)} if line.strip() else {}
        except (ValueError, TypeError):
            raise XaiError(f"Line {number} of {path} is not a JSON object. Mend it.") from None
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    rows = [(n, [_as_typed(record.get(name)) for name in names]) for n, record in records.items()]
    return [(0, names), *rows]


def _as_typed(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
