"""A table in which no column has a name that we know: where its header is, if it has one."""

import re
from collections import Counter

from xai_core.files.columns import is_number
from xai_core.files.grid import Grid, Row
from xai_core.text.turns import asks

TITLE_ROWS = 30
_SAMPLE = 200
_SENTENCE_WORDS = 4


def with_header(grids: list[Grid]) -> list[tuple[Grid, int]]:
    """The readings that are tables, each with its header's place. One that has none is given one,
    as row 0.
    """
    tables = [(grid, start) for grid in grids if (start := _first_wide_row(grid)) is not None]
    if not tables:
        return [_headed(_as_list(grid), 0) for grid in grids if grid.sheet or grid is grids[0]]
    return [_headed(grid, start) for grid, start in tables]


def _first_wide_row(grid: Grid) -> int | None:
    """Prose splits at commas by chance: unevenly, and with a space after each."""
    top = [cells for _, cells in grid.rows[:_SAMPLE]]
    width, count = Counter(map(len, top)).most_common(1)[0]
    start = next((i for i, cells in enumerate(top[:TITLE_ROWS]) if sum(map(bool, cells)) > 1), None)
    if start is None or grid.sheet:
        return start
    first, second = top[start][:2]
    is_prose = second[:1] == " " and bool(re.search(r"\S[\s;|]+\S", first))
    return None if is_prose or (width == 1 and 2 * count > len(top) + start) else start


def _as_list(grid: Grid) -> Grid:
    """Where empty lines part the answers, a line that follows another at once goes on from it."""
    rows: list[Row] = []
    numbers = {number for number, _ in grid.rows}
    starts = sum(number - 1 not in numbers for number in numbers)
    for number, cells in grid.rows:
        text = "".join(cells) if grid.sheet else ",".join(cells)
        if (
            rows
            and number - 1 in numbers
            and not grid.sheet
            and starts > 1
            and (text[:1].islower() or 3 * starts > len(numbers) > 4)
        ):
            rows[-1][1][0] += f"\n{text}"
        else:
            rows.append((number, [text]))
    return grid._replace(rows=rows)


def _headed(grid: Grid, start: int) -> tuple[Grid, int]:
    first, *below = (cells for _, cells in grid.rows[start : start + _SAMPLE])
    columns = [
        [row[i] for row in below if i < len(row) and row[i].strip()] for i in range(len(first))
    ]
    if grid.rows[start][0] == 0 or _names_them(first, columns):
        return grid, start
    words = [
        max(len(cell.split()) for cell in [top, *cells])
        for top, cells in zip(first, columns, strict=True)
    ]
    texts = [
        place for place, count in enumerate(words) if count >= min(_SENTENCE_WORDS, max(words))
    ]
    names = [f"column {place + 1}" for place in range(len(first))]
    for number, place in enumerate(texts, 1):
        names[place] = "response" if len(texts) == 1 else f"Q{number} response"
    if 0 not in texts and len(set(columns[0])) == len(columns[0]):
        names[0] = "id"
    return grid._replace(rows=[(0, names), *grid.rows[start:]]), 0


def _names_them(first: list[str], columns: list[list[str]]) -> bool:
    """A header is unlike the ids, dates and numbers below it. Above text, it is short, or asks."""
    numbered = [
        bool(re.search(r"\d", top)) and (is_number(top) or _shape(top) in map(_shape, cells))
        for top, cells in zip(first, columns, strict=True)
        if top.strip() and cells and all(re.search(r"\d", c) and len(c.split()) < 6 for c in cells)
    ]
    is_answer = any(len(top.split()) >= _SENTENCE_WORDS or top.endswith(".") for top in first)
    if numbered:
        return 2 * sum(numbered) < len(numbered)
    return not is_answer or any(map(_asks_what_is_below, first, columns))


def _asks_what_is_below(top: str, cells: list[str]) -> bool:
    is_one_of_many = 2 * sum(map(asks, cells)) > len(cells)
    return asks(top) and len(top) < 300 and top[:2] != "I " and not is_one_of_many


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell.strip())
