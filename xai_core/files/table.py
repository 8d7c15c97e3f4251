"""The table inside a file: its header found, and its rows made as wide as the header."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files.columns import named, plain_name
from xai_core.files.grid import Row, readings
from xai_core.files.plain import read_text

_TITLE_ROWS = 30


class FileTable(NamedTuple):
    header: list[str]
    rows: list[Row]
    # Rows that are left out, by number, with the reason.
    problems: list[tuple[int, str]]
    # In a Qualtrics export, the question that each column holds the answers to.
    questions: dict[str, str] | None

    def column(self, name: str) -> list[str]:
        index = self.header.index(name)
        return [cells[index] for _, cells in self.rows]


def read_table(path: Path, wanted: Sequence[str], needs: str | None) -> FileTable:
    """The reading whose header has a wanted name; of several, the widest.

    Without one it raises that the file `needs` such a column, or if that is None, guesses.
    """
    grids = [grid for grid in readings(path) if grid]
    found = [(grid, start) for grid in grids if (start := _header_in(grid, wanted)) is not None]
    if not found and grids and needs is None:
        found = [(grid, _widest_row(grid)) for grid in grids]
    if not found:
        seen = ", ".join(filter(None, grids[0][0][1] if grids else []))[:200] or "nothing"
        raise XaiError(
            f"{path} has no column named {needs or 'response'}. Its first row holds: {seen}."
        )
    grid, start = max(found, key=lambda reading: _filled(reading[0][reading[1]][1]))
    header, rows, questions = _without_qualtrics_rows(grid[start][1], grid[start + 1 :])
    if not rows:
        raise XaiError(f"{path} has a header but no rows.")
    limits.refuse_above(limits.ROWS, len(rows), f"rows in {path}", "Split the file.")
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
        rows if len(kept) == width else [(n, [cells[i] for i in kept]) for n, cells in rows],
        [(number, problem) for number in sorted(too_wide)],
        None if questions is None else dict(zip(names, questions, strict=False)),
    )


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
