"""Rules on tables: no row or cell that describes something went nowhere."""

import re
from collections.abc import Iterator

from xai_core.rubric.audit.comparison import OF_A_TOTAL, AuditedText, Doubt
from xai_core.rubric.grades import direction_of
from xai_core.rubric.length import word_count
from xai_core.rubric.letters import letters_of

# The filled cells of each line, by its number.
Rows = dict[int, list[str]]


def _unused_parts(text: AuditedText) -> Iterator[Doubt]:
    for rows in _tables_of(text.lines):
        body = dict(list(rows.items())[1:])
        yield from _lost_rows(body, text)
        # A first cell that opens with a score is read apart, into its number and its label.
        rest = {n: row[1:] if re.match(r"\W*\d", row[0]) else row for n, row in body.items()}
        long_cells = {n: [c for c in cells if word_count(c) > 3] for n, cells in rest.items()}
        lost = {n: sum(not text.accounts_for(c) for c in cells) for n, cells in long_cells.items()}
        if any(text.opens_a_level(cell) for cells in long_cells.values() for cell in cells):
            # A column that is left out of every row, such as notes, is no slip.
            is_suspect = len(set(lost.values())) > 1
        else:
            is_grid = sum(lost.values()) >= 2 * len(body) > 2
            is_suspect = is_grid and any(map(_has_scores, rows.values()))
            yield from _flattened(rows, text)
        if is_suspect:
            lines = tuple(number for number, count in lost.items() if count)
            yield Doubt("Some cells in these rows of a table were not used.", lines)


def _lost_rows(rows: Rows, text: AuditedText) -> Iterator[Doubt]:
    """Where most rows of a table gave levels, so should any other that describes something."""
    described = {n: [c for c in cells if word_count(c) > 2] for n, cells in rows.items()}
    gave_levels = [n for n, cells in described.items() if any(map(text.opens_a_level, cells))]
    if 2 * len(gave_levels) <= len(rows):
        return
    lost = tuple(
        number
        for number, cells in described.items()
        # Above the first level there may be more rows of headings.
        if (number > gave_levels[0] or any(cell.endswith(".") for cell in cells))
        and cells
        and not (number in gave_levels or OF_A_TOTAL.search(" ".join(rows[number][:2])))
        # A rubric's only dimension takes any stray line for its description.
        and not (len(text.drafts) > 1 and any(map(text.accounts_for, cells)))
    )
    if lost:
        yield Doubt("These rows of a table were not used.", lost)


def _flattened(rows: Rows, text: AuditedText) -> Iterator[Doubt]:
    """Without levels, a table of descriptions must be a row for each dimension."""
    described = {n: sum(word_count(cell) > 3 for cell in cells) for n, cells in rows.items()}
    lines = tuple(number for number, count in described.items() if count)
    if text.levels or len(lines) < 2:
        return
    names = [letters_of(draft.name) for draft in text.drafts if draft.name]
    named = [n for n in lines if any(name in letters_of(" ".join(rows[n][:2])) for name in names)]
    is_grid = min(described[number] for number in lines[1:]) > 2
    if is_grid or len(named) < 2 < len(lines):
        yield Doubt("These rows of a table may be levels, but could not be read as levels.", lines)


def _tables_of(lines: dict[int, str]) -> list[Rows]:
    """Neighbouring lines that are parted into cells."""
    tables: list[Rows] = [{}]
    for number, line in lines.items():
        cells = [cell.strip() for cell in re.split(r"[|\t]|[,;](?=\S)", line) if cell.strip()]
        if len(cells) < 2:
            tables.append({})
        elif re.search(r"\w", line):
            tables[-1][number] = cells
    return [rows for rows in tables if len(rows) > 1]


def _has_scores(cells: list[str]) -> bool:
    short = [cell for cell in cells if word_count(cell) <= 4]
    return bool(direction_of(short[1:])) or sum(bool(re.search(r"\d", c)) for c in short) > 2


RULES = (_unused_parts,)
