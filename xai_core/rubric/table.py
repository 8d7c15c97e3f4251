"""Tables of levels: down the side, across the top, a row for each, or in groups of columns."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

from xai_core.base.errors import XaiError
from xai_core.rubric.blocks import Row
from xai_core.rubric.draft import Draft
from xai_core.rubric.headings import RANK_OF_LABEL, LevelLine, level_after_any_word, read_level
from xai_core.rubric.titles import DIMENSION_WORDS

# A column with such a heading describes the levels. Any other is a dimension.
_DESCRIBES = re.compile(
    r"(?:.*\b)?(?:descri(?:ptions?|ptors?|pción)|beschreibung|definitions?|anchors?|indicators?"
    r"|examples?|meaning|looks? like|look for)(?: of .*)?|criteri(?:a|on)|behaviou?rs?|text|",
    re.I,
)
_ASIDE = re.compile(
    r"(?:weight(?:ing)?|notes?|comments?|sample \w+|score|total|%)(?: ?\(%\))?", re.I
)
_LABEL_COLUMN = re.compile(r"(?:\w+ )?(?:label|rating|level|name|band|grade|title)", re.I)
_POINTS_COLUMN = re.compile(r"(?:\w+ )?(?:points|score|value)(?:[ .]?\d+)?", re.I)
_NAME_COLUMN = re.compile(rf"(?:{DIMENSION_WORDS}|criteria|competencies)s?(?: name)?", re.I)


def read_table(grid: list[Row]) -> tuple[list[Draft], list[str]] | None:
    """Its dimensions and the rows that are in none; or None if it has no levels."""
    for titles in range(min(3, len(grid))):
        if drafts := _by_column_groups(grid[titles:]):
            return drafts, [" ".join(row).strip() for row in grid[:titles]]
    around: list[str] = []
    across = next((i for i, row in enumerate(grid) if len(_levels_in(row)) > 1), None)
    is_turned = across is not None and _level_column(grid) is None
    if across is not None and is_turned:
        grid, around = _with_one_header(grid, across)
        grid = _transposed(grid)
    column = _level_column(grid)
    if column is None:
        return None
    level_rows = [row for row in grid if _bare_level(_cell(row, column))]
    first = grid.index(level_rows[0])
    header = grid[0 if is_turned else first - 1] if first else []
    others = [row for row in grid if row not in level_rows and row is not header]
    scores = [row[column] for row in level_rows]
    if (column and len(set(scores)) < len(scores)) or (
        column and not all(row[0] for row in level_rows)
    ):
        drafts = _by_named_rows(level_rows, column, header)
    else:
        drafts = _by_header(level_rows, column, header)
    for row in others:
        described = dict(zip(header[1:], row[1:], strict=False))
        if row[0] and _DESCRIBES.fullmatch(row[0]) and any(d.name in described for d in drafts):
            for draft in drafts:
                draft.prose += filter(None, [described.get(draft.name)])
        else:
            around.append(" ".join(row).strip())
    return drafts, around


def named_rows(grid: list[Row]) -> list[tuple[str, str]]:
    """Dimensions with their definitions, from a table that has no levels."""
    if len(grid) < 3 or not _NAME_COLUMN.fullmatch(grid[0][0]):
        return []
    return [(row[0], " ".join(row[1:]).strip()) for row in grid[1:] if row[0]]


def _with_one_header(grid: list[Row], across: int) -> tuple[list[Row], list[str]]:
    """Where labels and numbers head the columns on two rows, they become one."""
    pair = grid[across : across + 2]
    if len(pair) == 2 and len(_levels_in(pair[1])) > 1:
        numbers, labels = sorted(pair, key=lambda row: not _levels_in(row)[0].ends)
        header = [
            f"{number} ({label})" if _bare_level(number) and _bare_level(label) else number or label
            for number, label in zip_longest(numbers, labels, fillvalue="")
        ]
        grid = [*grid[:across], header, *grid[across + 2 :]]
    return grid[across:], [" ".join(row).strip() for row in grid[:across]]


def _by_column_groups(grid: list[Row]) -> list[Draft]:
    """A row is a dimension, with a name, a description and points for each of its levels."""
    header, *rows = grid
    kinds = [re.sub(r"[ .]?\d+$", "", name).casefold() for name in header]
    points = [place for place, name in enumerate(header) if _POINTS_COLUMN.fullmatch(name)]
    if len(points) < 2 or len(sizes := {b - a for a, b in pairwise(points)}) != 1:
        return []
    start, size = points[0], sizes.pop()
    while start > max(1, points[0] - size + 1) and kinds[start - 1] == kinds[start - 1 + size]:
        start -= 1
    if size < 2 or not start:
        return []
    named = next((i for i in range(start) if _NAME_COLUMN.fullmatch(header[i])), 0)
    about = [
        i for i in range(start) if i != named and header[i] and _DESCRIBES.fullmatch(header[i])
    ]
    drafts = []
    for row in rows:
        draft = Draft(_cell(row, named), prose=[text for i in about if (text := _cell(row, i))])
        for first in range(start, len(row), size):
            if first >= start + size * len(points) and any(header[first : first + 1]):
                break
            cells = {header[start + offset]: _cell(row, first + offset) for offset in range(size)}
            score = cells.pop(header[points[0]], "")
            label = next((cells.pop(n) for n in list(cells) if _LABEL_COLUMN.fullmatch(n)), "")
            if level := _bare_level(score):
                draft.levels.append(replace(level, label=label, text=" ".join(cells.values())))
            elif label or any(cells.values()):
                raise XaiError(
                    f"A level of “{draft.name}” has “{score}” for its points. Give it a number."
                )
        drafts.append(draft)
    return drafts if all(draft.levels for draft in drafts) else []


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _bare_level(cell: str) -> LevelLine | None:
    level = read_level(cell) or (level_after_any_word(cell) or (None, None))[1]
    if level and level.ends and len(level.text.split()) <= 3:
        return replace(level, label=level.label or level.text, text="")
    return level if level and not level.text else None


def _levels_in(cells: Row) -> list[LevelLine]:
    return [level for cell in cells if (level := _bare_level(cell))]


def _level_column(grid: list[Row]) -> int | None:
    """The leftmost column of levels; one with numbers wins over one with names."""
    columns = _transposed(grid)[:4]
    found = {
        index: levels
        for index, column in enumerate(columns)
        if len(levels := _levels_in(column)) >= max(2, len(grid) / 2)
        and (index == 0 or _are_in_order(levels))
    }
    return min(found, key=lambda index: (not found[index][0].ends, index), default=None)


def _are_in_order(levels: list[LevelLine]) -> bool:
    """Or they start again for each dimension. The numbers on a sheet of facts do neither."""
    ends = [level.ends or (RANK_OF_LABEL.get(level.label.lower(), 0),) for level in levels]
    return len(set(ends)) < len(ends) or sorted(ends) in (ends, ends[::-1])


def _transposed(grid: list[Row]) -> list[Row]:
    return [list(column) for column in zip_longest(*grid, fillvalue="")]


def _level_with(row: Row, column: int, text: str, label: str = "") -> LevelLine:
    level = _bare_level(row[column])
    assert level is not None
    return replace(level, text=text, label=level.label or label)


def _by_named_rows(rows: list[Row], column: int, header: Row) -> list[Draft]:
    """Rows of dimension, level and descriptor. A merged cell pastes as blanks below its name."""
    named = next((i for i, name in enumerate(header[:column]) if _NAME_COLUMN.fullmatch(name)), 0)
    by_name: dict[str, list[Row]] = {}
    name = ""
    for row in rows:
        name = row[named] or name
        by_name.setdefault(name, []).append(["", *row[named + 1 :]])
    return [
        replace(
            _by_header(own, column - named, ["", *header[named + 1 :]], apart=False)[0], name=name
        )
        for name, own in by_name.items()
    ]


def _by_header(rows: list[Row], column: int, header: Row, *, apart: bool = True) -> list[Draft]:
    """With `apart`, a column that has a name of its own is a dimension."""
    labels = [""] * len(rows)
    described: dict[str, list[Row]] = {}
    for index, cells in enumerate(_transposed(rows)):
        name = _cell(header, index)
        are_numbers = all(re.fullmatch(r"[\d\W]*", cell) for cell in cells)
        if index == column or are_numbers or _ASIDE.fullmatch(name):
            continue
        is_short = all(len(cell.split()) <= 4 for cell in cells)
        if (_LABEL_COLUMN.fullmatch(name) and is_short) or all(
            c.lower() in RANK_OF_LABEL for c in cells
        ):
            labels = cells
        else:
            described.setdefault(
                name if apart and not _DESCRIBES.fullmatch(name) else "", []
            ).append(cells)
    if not described and not (
        any(labels) or all(level.label for level in _levels_in([r[column] for r in rows]))
    ):
        raise XaiError("The table has levels but no descriptions. Copy its other columns too.")
    drafts = []
    for name, columns in (described or {"": [[""] * len(rows)]}).items():
        texts = ["\n".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
        own = zip(rows, texts, labels, strict=True)
        levels = [
            _level_with(row, column, text, label)
            for row, text, label in own
            if text or not described
        ]
        drafts.append(Draft(name, levels=levels))
    return drafts
