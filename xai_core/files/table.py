"""The table inside a file: its header found, and its rows made as wide as the header."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import listed, one_named, plain_name, unused_name
from xai_core.data.intake import Problem
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.delimited import different_rows
from xai_core.files.forms import Form, as_form, is_qualtrics
from xai_core.files.grid import JSON_FILES, Grid, Row, as_typed, readings, without_empty
from xai_core.files.header_rows import header_and_rows
from xai_core.files.plain import read_text
from xai_core.files.unnamed import TITLE_ROWS, with_header

if TYPE_CHECKING:
    import pandas as pd

_ITEM_HEADERS = ("question", "questiontext", "rubric", "criteria")


class FileTable(NamedTuple):
    header: list[str]
    # Each row's cells, after what a user would find it by: its number, and its sheet.
    rows: list[tuple[str, list[str]]]
    # Rows that are left out.
    problems: list[Problem]
    # In a form's export, as in `Form`.
    questions: Mapping[str, str] = {}
    bookkeeping: frozenset[str] = frozenset()
    points: Mapping[str, str | None] = {}
    # Where sheets are stacked, the column that is added to say which each row is from.
    sheet_column: str | None = None
    # All of a workbook's sheets that hold anything, and what was done with them.
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Whether each row is a file, and the columns that transcripts were split into.
    of_interviews: bool = False
    answers: tuple[str, ...] = ()
    # Whether its columns are paths into nested records.
    is_nested: bool = False
    # What reading the file left open about a column. The user's word on its role settles it.
    doubts: Mapping[str, str] = {}

    def column(self, name: str) -> list[str]:
        index = self.header.index(name)
        return [cells[index] for _, cells in self.rows]


def read_table(
    path: Path,
    wanted: Sequence[str],
    needs: str | None,
    sheet: str | None = None,
    *,
    for_project: bool = False,
) -> FileTable:
    """The reading whose header has a wanted name; of several, the widest.

    Without one it raises that the file `needs` such a column, or if that is None, guesses.
    Other sheets with the same header join it. `for_project`, so do those on the same people.
    """
    every = [grid for grid in readings(path) if grid.rows]
    sheets = {grid.sheet: grid for grid in every if grid.sheet}
    grids = [one_named(sheet, sheets, "sheet")] if sheet else [g for g in every if not g.hidden]
    main, start = _main_reading(path, grids, wanted, needs)
    if main.is_opening:
        if for_project:
            _refuse_too_many_answers(path, main, start, wanted)
        main, start = _main_reading(path, list(readings(path, main.separator)), wanted, needs)
    first = _table_of(path, main, start)
    # Beside a tool's records stand its settings, which share their names by chance.
    related = for_project and path.suffix.lower() not in JSON_FILES
    parts = {}
    for grid in grids if main.sheet else ():
        part = first if grid.sheet == main.sheet else _joining(path, grid, first, related)
        if part:
            parts[grid.sheet] = part
    table = _stacked(parts) if len(parts) > 1 else first
    notes = list(first.notes)
    if len(parts) > 1:
        notes.append(f"These sheets were read together: {listed(parts)}.")
    left_out = [f"{n} (hidden)" if g.hidden else n for n, g in sheets.items() if n not in parts]
    if left_out and not sheet:
        notes.append(
            f"These sheets were left out: {listed(left_out)}. One can be chosen by itself."
        )
    limits.refuse_above(limits.ROWS, len(table.rows), f"rows in {path}", "Split the file.")
    return table._replace(sheets=tuple(sheets), notes=tuple(notes), is_nested=main.is_nested)


def _refuse_too_many_answers(path: Path, opening: Grid, start: int, wanted: Sequence[str]) -> None:
    """Before the whole file is read, where its header plainly names the answers."""
    header = opening.rows[start][1]
    answers = named(header, RESPONSE_NAMES)
    ids = named(header, [name for name in wanted if name not in RESPONSE_NAMES])
    text = read_text(path)
    if answers and text.count("\n") > limits.RESPONSES:
        places = [header.index(name) for name in (answers, ids) if name]
        count = different_rows(text, opening.separator, places) - 1
        limits.refuse_above(limits.RESPONSES, count, "responses for one project", "Split the file.")


def _main_reading(
    path: Path, grids: list[Grid], wanted: Sequence[str], needs: str | None
) -> tuple[Grid, int]:
    """With the place of its header."""
    headed = [(g, start) for g in grids if (start := _header_in(g.rows, wanted)) is not None]
    if not headed and grids and needs is None:
        headed = _headed_as_items(grids) or with_header(grids)
    if not headed:
        seen = ", ".join(filter(None, grids[0].rows[0][1] if grids else []))[:200] or "nothing"
        raise XaiError(
            f"{path} has no column named {needs or 'response'}. Its first row holds: {seen}."
        )

    def promise(reading: tuple[Grid, int]) -> tuple[bool, bool, int]:
        grid, start = reading
        header = grid.rows[start][1]
        has_rows = not grid.sheet or len(grid.rows) > start + 1
        has_answers = bool(grid.sheet and named(header, RESPONSE_NAMES))
        return has_rows, has_answers, _filled(header)

    return max(headed, key=promise)


def _headed_as_items(grids: list[Grid]) -> list[tuple[Grid, int]]:
    """A table of items has none of the names that a table of responses is known by."""
    starts = ((grid, _header_in(grid.rows, _ITEM_HEADERS)) for grid in grids)
    return [
        (g, start) for g, start in starts if start is not None and _filled(g.rows[start][1]) > 1
    ]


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
    header_row = grid.rows[start][0]
    header, rows = header_and_rows(grid.rows, start)
    if len(header) == 1:
        rows = [(number, [",".join(cells)]) for number, cells in rows]
    width = len(header)
    notes = _on_unpaired_quotes(path, grid, rows, width)
    if header_row == 0 and path.suffix.lower() not in JSON_FILES:
        notes.append(f"The file has no header, so its columns are called {listed(header)}.")
    too_wide = {number for number, cells in rows if len(cells) > width and _filled(cells[width:])}
    problem = "It has more cells than the header. Put text with the separator in quotation marks."
    if len(too_wide) > max(2, len(rows) / 4):
        raise XaiError(
            f"{len(too_wide):,} rows of {path} have more cells than the header, such as row "
            f"{min(too_wide)}. Name every column, and put each text in quotation marks."
        )
    problems = [Problem(f"Row {number}", problem) for number in sorted(too_wide)]
    rows = [(n, _as_wide(cells, width)) for n, cells in rows if n not in too_wide]
    header, rows, form = as_form(header, rows) if rows else (header, rows, Form())
    if not rows and not problems:
        raise XaiError(" ".join([f"{path} has a header but no rows.", *form.notes]))
    kept = [i for i in range(width) if header[i].strip() or any(cells[i] for _, cells in rows)]
    names = _distinct(header)
    return FileTable(
        [names[i] for i in kept],
        [(str(n), cells if len(kept) == width else [cells[i] for i in kept]) for n, cells in rows],
        problems,
        {names[place]: question for place, question in form.questions.items()},
        frozenset(names[place] for place in form.bookkeeping),
        {names[place]: None if of is None else names[of] for place, of in form.points.items()},
        notes=(*notes, *form.notes),
    )


def _on_unpaired_quotes(path: Path, grid: Grid, rows: list[Row], width: int) -> list[str]:
    """Such a row is trusted only if it and the next are as wide as the header."""
    if not grid.unpaired:
        return []
    widths = {number: len(cells) for number, cells in rows}
    strays = [number for number in grid.unpaired if number in widths]
    for number in strays:
        if widths[number] < width or widths.get(number + 1, width) < width:
            raise XaiError(
                f"Row {number} of {path} has a quotation mark that does not pair up. Remove it, "
                "or double each one inside a quoted cell."
            )
    places = ", ".join(map(str, strays[:20])) + (" and more" if len(strays) > 20 else "")
    note = f"A quotation mark does not pair up, and is kept as text, in row {places}."
    return [note] if strays else []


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
    rows = []
    problems = []
    for sheet, table in parts.items():
        for number, cells in table.rows:
            by_name = dict(zip(map(plain_name, table.header), cells, strict=True))
            aligned = [by_name.get(name, "") for name in names]
            rows.append((f"{number} of {sheet}", [*aligned, sheet]))
        problems += [Problem(f"{row} of {sheet}", what) for row, what in table.problems]
    added = unused_name("Sheet", names.values())
    return FileTable([*names.values(), added], rows, problems, sheet_column=added)


def _as_wide(cells: list[str], width: int) -> list[str]:
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_in(grid: list[Row], wanted: Sequence[str]) -> int | None:
    top = [cells for _, cells in grid[:TITLE_ROWS]]
    for index, cells in enumerate(top):
        if is_qualtrics(cells, top[index + 1 : index + 3]):
            return index
    headers = [index for index, cells in enumerate(top) if named(cells, wanted)]
    # A title such as "Responses" stands alone on its row, above the real header.
    return next(iter([i for i in headers if _filled(top[i]) > 1] + headers), None)


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for position, name in enumerate(map(str.strip, header), 1):
        spelled = name if name and name not in names else f"{name or 'column'} {position}"
        names.append(unused_name(spelled, names))
    return names
