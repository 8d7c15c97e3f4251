"""The table inside a file: its header found, and its rows made as wide as the header."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import listed, one_named, plain_name, unused_name
from xai_core.data.intake import Problem
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.grid import Grid, Row, as_typed, readings, without_empty
from xai_core.files.plain import read_text

if TYPE_CHECKING:
    import pandas as pd

_TITLE_ROWS = 30


class FileTable(NamedTuple):
    header: list[str]
    # Each row's cells, after what a user would find it by: its number, and its sheet.
    rows: list[tuple[str, list[str]]]
    # Rows that are left out.
    problems: list[Problem]
    # In a Qualtrics export, the question that each column holds the answers to.
    questions: dict[str, str] | None = None
    # Where sheets are stacked, the column that is added to say which each row is from.
    sheet_column: str | None = None
    # All of a workbook's sheets that hold anything, and what was done with them.
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def column(self, name: str) -> list[str]:
        index = self.header.index(name)
        return [cells[index] for _, cells in self.rows]


def read_table(
    path: Path,
    wanted: Sequence[str],
    needs: str | None,
    sheet: str | None = None,
    *,
    related: bool = False,
) -> FileTable:
    """The reading whose header has a wanted name; of several, the widest.

    Without one it raises that the file `needs` such a column, or if that is None, guesses.
    Other sheets with the same header join it. With `related`, so do those on the same people.
    """
    every = [grid for grid in readings(path) if grid.rows]
    sheets = {grid.sheet: grid for grid in every if grid.sheet}
    grids = [one_named(sheet, sheets, "sheet")] if sheet else [g for g in every if not g.hidden]
    found = [(g, start) for g in grids if (start := _header_in(g.rows, wanted)) is not None]
    if not found and grids and needs is None:
        found = [(grid, _widest_row(grid.rows)) for grid in grids]
    if not found:
        seen = ", ".join(filter(None, grids[0].rows[0][1] if grids else []))[:200] or "nothing"
        raise XaiError(
            f"{path} has no column named {needs or 'response'}. Its first row holds: {seen}."
        )

    def promise(reading: tuple[Grid, int]) -> tuple[bool, bool, int]:
        rows, header = reading[0].rows, reading[0].rows[reading[1]][1]
        has_answers = bool(reading[0].sheet and named(header, RESPONSE_NAMES))
        return not reading[0].sheet or len(rows) > reading[1] + 1, has_answers, _filled(header)

    main, start = max(found, key=promise)
    first = _table_of(path, main, start)
    parts = {
        grid.sheet: table
        for grid in grids
        if grid.sheet and (table := first if grid is main else _joining(path, grid, first, related))
    }
    table, notes = _stacked(parts) if len(parts) > 1 else first, []
    if len(parts) > 1:
        notes.append(f"These sheets were read together: {listed(parts)}.")
    if not sheet and (
        left := [n + " (hidden)" * g.hidden for n, g in sheets.items() if n not in parts]
    ):
        notes.append(f"These sheets were left out: {listed(left)}. One can be chosen by itself.")
    limits.refuse_above(limits.ROWS, len(table.rows), f"rows in {path}", "Split the file.")
    return table._replace(sheets=tuple(sheets), notes=tuple(notes))


def table_from(frame: "pd.DataFrame") -> FileTable:
    """Rows count from 1."""
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    limits.refuse_above(limits.ROWS, len(frame), "rows in the table", "Split it.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    cells = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = without_empty([(n, [*map(as_typed, row)]) for n, row in enumerate(cells, 1)])
    if not rows:
        raise XaiError("The table has no rows.")
    return FileTable(_distinct(names), [(str(number), row) for number, row in rows], [])


def _table_of(path: Path, grid: Grid, start: int) -> FileTable:
    header, rows, questions = _without_qualtrics_rows(grid.rows[start][1], grid.rows[start + 1 :])
    if not rows:
        raise XaiError(f"{path} has a header but no rows.")
    _refuse_open_quote(path, rows)
    if len(header) == 1:
        rows = [(number, [",".join(cells)]) for number, cells in rows]
    width = len(header)
    too_wide = {number for number, cells in rows if _filled(cells[width:])}
    rows = [(n, (cells + [""] * width)[:width]) for n, cells in rows if n not in too_wide]
    kept = [i for i in range(width) if header[i].strip() or any(cells[i] for _, cells in rows)]
    names = _distinct(header)
    problem = "It has more cells than the header. Put text with the separator in quotation marks."
    return FileTable(
        [names[i] for i in kept],
        [(str(n), cells if len(kept) == width else [cells[i] for i in kept]) for n, cells in rows],
        [Problem(f"Row {number}", problem) for number in sorted(too_wide)],
        None if questions is None else dict(zip(names, questions, strict=False)),
    )


def _joining(path: Path, grid: Grid, main: FileTable, related: bool) -> FileTable | None:
    """A sheet that only describes the columns has their names too, but none of their values."""
    theirs = {plain_name(name): name for name in main.header}
    start = _header_in(grid.rows, list(theirs))
    if start is None or start + 1 == len(grid.rows):
        return None
    table = _table_of(path, grid, start)
    shared = [name for name in table.header if plain_name(name) in theirs]
    if len(shared) == len(theirs) == len(table.header):
        return table
    overlaps = any(
        {*table.column(name)} & {*main.column(theirs[plain_name(name)])} - {""} for name in shared
    )
    return table if related and (len(shared) > 1 or overlaps) else None


def _stacked(parts: dict[str, FileTable]) -> FileTable:
    names: dict[str, str] = {}
    for table in parts.values():
        names |= {plain_name(n): n for n in table.header if plain_name(n) not in names}
    rows, problems = [], []
    for sheet, table in parts.items():
        for number, cells in table.rows:
            own = dict(zip(map(plain_name, table.header), cells, strict=True))
            rows.append((f"{number} of {sheet}", [*(own.get(name, "") for name in names), sheet]))
        problems += [Problem(f"{row} of {sheet}", what) for row, what in table.problems]
    added = unused_name("Sheet", names.values())
    return FileTable([*names.values(), added], rows, problems, sheet_column=added)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_in(grid: list[Row], wanted: Sequence[str]) -> int | None:
    top = [cells for _, cells in grid[:_TITLE_ROWS]]
    for index, cells in enumerate(top):
        if _is_qualtrics(cells, top[index + 1 : index + 3]):
            return index
    headers = [index for index, cells in enumerate(top) if named(cells, wanted)]
    # A title such as "Responses" stands alone on its row, above the real header.
    return next(iter([i for i in headers if _filled(top[i]) > 1] + headers), None)


def _widest_row(grid: list[Row]) -> int:
    """Prose splits at commas by chance, so a header must be as wide as the row below it."""
    top = [cells for _, cells in grid[:_TITLE_ROWS]]
    even = [
        i for i in range(len(top) - 1) if _filled(top[i]) > 1 and len(top[i]) >= len(top[i + 1])
    ]
    return even[0] if even and all(len(cell) < 200 for cell in top[even[0]]) else 0


def _is_qualtrics(header: list[str], below: list[list[str]]) -> bool:
    names = [plain_name(name) for name in header]
    legacy = names[:2] == ["v1", "v2"] and bool(below) and plain_name(below[0][0]) == "responseid"
    return legacy or {"startdate", "responseid"} <= set(names)


def _without_qualtrics_rows(
    header: list[str], rows: list[Row]
) -> tuple[list[str], list[Row], list[str] | None]:
    """Below its header Qualtrics puts the questions, and in CSV its own ids."""
    if not rows or not _is_qualtrics(header, [cells for _, cells in rows[:2]]):
        return header, rows, None
    questions = rows[0][1]
    # People often delete those rows themselves.
    if any(cell.startswith("R_") for cell in questions):
        return header, rows, header
    if plain_name(header[0]) == "v1":
        header = [
            q if name[:1] in "Vv" else name for name, q in zip(header, questions, strict=False)
        ]
    return header, [row for row in rows[1:] if "ImportId" not in row[1][0]], questions


def _refuse_open_quote(path: Path, rows: list[Row]) -> None:
    """A quotation mark that never closes swallows every later row into one cell."""
    number, cells = rows[-1]
    suspect = path.suffix.lower() in (".csv", ".tsv", ".txt") and cells[-1].count("\n") > 1
    if suspect and read_text(path).endswith('"' + cells[-1]):
        raise XaiError(f"Row {number} of {path} opens a quotation mark that never closes.")


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for position, name in enumerate(map(str.strip, header), 1):
        names.append(name if name and name not in names else f"{name or 'column'} {position}")
    return names
