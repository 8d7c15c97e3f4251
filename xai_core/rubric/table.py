"""Rubrics pasted as tables: tabs from Word or Excel, or bars between cells."""

import csv
import io
import re
from dataclasses import replace
from itertools import zip_longest

from xai_core.base.errors import XaiError
from xai_core.rubric.draft import Draft
from xai_core.rubric.headings import RANK_OF_LABEL, LevelLine, read_level

Row = list[str]
_NOT_A_NAME = re.compile(
    r"(descript(ion|or)s?|criteri(a|on)|definitions?|(behaviou?ral )?(anchors?|indicators?)|)", re.I
)
_ASIDE = re.compile(r"(weight(ing)?|notes?|comments?|examples?( \w+)?|sample \w+|score|%)", re.I)
_LABEL_COLUMN = re.compile(r"(label|rating|level|name|band|grade)", re.I)


def read_table(text: str) -> tuple[list[Draft], list[str]] | None:
    """The dimensions of a table of levels and the lines around it, or None if there is none."""
    rows = _tabbed_rows(text) if "\t" in text else _barred_rows(text)
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    rows = [row for row in rows if any(cell.strip("-: ") for cell in row)]
    grid = [row for row in rows if len(row) > 1 and any(row[1:])]
    around = [row[0] for row in rows if row not in grid]
    across = next((i for i, row in enumerate(grid) if len(_levels_in(row)) > 1), None)
    if across is not None and _level_column(grid) is None:
        around += [" ".join(row).strip() for row in grid[:across]]
        grid = _transposed(grid[across:])
    column = _level_column(grid)
    if column is None:
        return None
    level_rows = [row for row in grid if _bare_level(_cell(row, column))]
    first = grid.index(level_rows[0])
    header = grid[first - 1] if first else []
    around += [" ".join(row).strip() for row in grid if row not in level_rows and row != header]
    if column and len({row[0] for row in level_rows} - {""}) < len(level_rows):
        return _by_first_column(level_rows, column), around
    return _by_header(level_rows, column, header), around


def _tabbed_rows(text: str) -> list[Row]:
    # Excel quotes cells that hold line breaks. Word quotes nothing, so its quotes may not pair up.
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
    except csv.Error:
        rows = [line.split("\t") for line in text.split("\n")]
    return _join_broken_rows([row for row in rows if row])


def _join_broken_rows(rows: list[Row]) -> list[Row]:
    """Word pastes a cell's second paragraph as a new line, which leaves rows short."""
    width = max(map(len, rows), default=0)
    joined: list[Row] = []
    for row in rows:
        last = joined[-1] if joined else []
        fits = 1 < len(last) < width and len(last) + len(row) - 1 <= width
        if fits and not _bare_level(row[0].strip()):
            joined[-1] = [*last[:-1], f"{last[-1]} {row[0]}", *row[1:]]
        else:
            joined.append(row)
    return joined


def _barred_rows(text: str) -> list[Row]:
    """Where rows end in a bar, a line that does not is a cell that goes on."""
    lines = text.split("\n")
    closed = [i for i, line in enumerate(lines) if line.rstrip().endswith("|")]
    rows: list[Row] = []
    pending = ""
    for number, line in enumerate(lines):
        pending = f"{pending} {line}"
        if "|" in pending and closed and number < closed[-1] and number not in closed:
            continue
        rows.append(pending.strip().removesuffix("|").split("|"))
        pending = ""
    if all(not row[0].strip() for row in rows if len(row) > 1):
        rows = [row[1:] or row for row in rows]
    return rows


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _bare_level(cell: str) -> LevelLine | None:
    level = read_level(cell)
    if level and level.ends and len(level.text.split()) <= 3:
        return replace(level, label=level.label or level.text, text="")
    return level if level and not level.text else None


def _levels_in(cells: Row) -> list[LevelLine]:
    return [level for cell in cells if (level := _bare_level(cell))]


def _level_column(grid: list[Row]) -> int | None:
    """The leftmost column of levels; one with numbers wins over one with names."""
    columns = _transposed(grid)[:3]
    found = {
        index: levels
        for index, column in enumerate(columns)
        if len(levels := _levels_in(column)) >= max(2, len(grid) / 2)
    }
    return min(found, key=lambda index: (not found[index][0].ends, index), default=None)


def _transposed(grid: list[Row]) -> list[Row]:
    return [list(column) for column in zip_longest(*grid, fillvalue="")]


def _level_with(row: Row, column: int, text: str, label: str = "") -> LevelLine:
    level = _bare_level(row[column])
    assert level is not None
    return replace(level, text=text, label=level.label or label)


def _by_first_column(rows: list[Row], column: int) -> list[Draft]:
    """Rows of dimension, level and descriptor. A merged cell pastes as blanks below its name."""
    drafts: dict[str, Draft] = {}
    name = ""
    for row in rows:
        name = row[0] or name
        level = _level_with(row, column, " ".join(row[column + 1 :]).strip())
        drafts.setdefault(name, Draft(name)).levels.append(level)
    return list(drafts.values())


def _by_header(rows: list[Row], column: int, header: Row) -> list[Draft]:
    labels = [""] * len(rows)
    described: list[tuple[str, Row]] = []
    for index, cells in enumerate(_transposed(rows)):
        name = _cell(header, index)
        if index == column or not any(cells) or _ASIDE.fullmatch(name):
            continue
        if _LABEL_COLUMN.fullmatch(name) or all(c.lower() in RANK_OF_LABEL for c in cells):
            labels = cells
        else:
            described.append(("" if _NOT_A_NAME.fullmatch(name) else name, cells))
    if not described:
        raise XaiError("The table has levels but no descriptions. Copy its other columns too.")
    return [
        Draft(
            name,
            levels=[
                _level_with(row, column, cell, label)
                for row, cell, label in zip(rows, cells, labels, strict=True)
                if cell
            ],
        )
        for name, cells in described
    ]
