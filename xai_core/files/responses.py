"""A file of responses as a table."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from xai_core.errors import XaiError
from xai_core.files.grid import Row, readings
from xai_core.files.plain import read_text

if TYPE_CHECKING:
    import pandas as pd

# In order of preference, without case, spaces or punctuation.
_RESPONSE_NAMES = (
    "response responsetext candidateresponse studentresponse answer answertext candidateanswer "
    "studentanswer essaytext essay fulltext transcript text responses answers"
).split()
_ID_NAMES = (
    "id responseid candidateid studentid essayid textid participantid textidkaggle"
).split()
_TITLE_ROWS = 30
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+|,(?:\d{1,2}|\d{4,}))?")


def read_responses(
    path: str | Path, *, response_column: str | None = None, id_column: str | None = None
) -> "pd.DataFrame":
    """`id` and `response` as typed, then the file's other columns. docs/files.md has the rules."""
    import pandas as pd

    path = Path(path)
    wanted = [_plain(response_column)] if response_column else _RESPONSE_NAMES
    header, rows = _table(path, wanted)
    if len(header) == 1:
        rows = [(number, [",".join(cells)]) for number, cells in rows]
    for number, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise XaiError(
                f"Row {number} of {path} has more cells than the header. "
                "Put quotation marks around a response that holds the separator."
            )
    columns = {
        name: [cells[i] if i < len(cells) else "" for _, cells in rows]
        for i, name in enumerate(_distinct(header))
    }
    responses = columns.pop(_named(list(columns), wanted) or "")
    id_name = _named(list(columns), [_plain(id_column)] if id_column else _ID_NAMES)
    if id_column and not id_name:
        raise XaiError(f"{path} has no column “{id_column}”. It has: {', '.join(header)}.")
    ids = columns.pop(id_name) if id_name else [str(n) for n in range(1, len(rows) + 1)]
    others = {
        name + " (file)" * (name in ("id", "response")): _typed(cells)
        for name, cells in columns.items()
        if name in map(str.strip, header) or any(cells)
    }
    return pd.DataFrame({"id": [i.strip() for i in ids], "response": responses, **others})


def _table(path: Path, wanted: list[str]) -> tuple[list[str], list[Row]]:
    """The reading in which a header names the responses; of several, the widest."""
    found, first_rows = [], []
    for grid in readings(path):
        first_rows += [cells for _, cells in grid[:_TITLE_ROWS]]
        headers = [i for i, (_, cells) in enumerate(grid[:_TITLE_ROWS]) if _named(cells, wanted)]
        if headers:
            # A title such as "Responses" stands alone on its row, above the real header.
            wide = [i for i in headers if sum(map(bool, grid[i][1])) > 1]
            start = (wide or headers)[0]
            found.append((grid[start][1], grid[start + 1 :]))
    if not found:
        seen = ", ".join(filter(None, first_rows[0] if first_rows else []))[:200] or "nothing"
        raise XaiError(
            f"{path} has no column named “{wanted[0]}” (its first row holds: {seen}). "
            "Rename the column that holds the answers, or name it with --response-column."
        )
    header, rows = max(found, key=lambda table: len(table[0]))
    if not rows:
        raise XaiError(f"{path} has a header but no responses.")
    _refuse_open_quote(path, rows)
    return header, rows


def _refuse_open_quote(path: Path, rows: list[Row]) -> None:
    """A quotation mark that never closes swallows every later row into one cell."""
    number, cells = rows[-1]
    suspect = path.suffix.lower() in (".csv", ".tsv", ".txt") and cells[-1].count("\n") > 1
    if suspect and read_text(path).endswith('"' + cells[-1]):
        raise XaiError(f"Row {number} of {path} opens a quotation mark that never closes.")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _named(names: list[str], wanted: list[str]) -> str | None:
    return next((name for choice in wanted for name in names if _plain(name) == choice), None)


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for position, name in enumerate(map(str.strip, header), 1):
        names.append(name if name and name not in names else f"{name or 'column'} {position}")
    return names


def _typed(cells: list[str]) -> list[str] | list[float | None]:
    """Numbers where a whole column is plainly numbers; "007" and "1,234" stay text."""
    bare = [cell.strip() for cell in cells]
    if not any(bare) or not all(_NUMBER.fullmatch(cell) for cell in bare if cell):
        return cells
    numbers = [float(cell.replace(",", ".")) if cell else None for cell in bare]
    return [int(n) if n is not None and n.is_integer() else n for n in numbers]
