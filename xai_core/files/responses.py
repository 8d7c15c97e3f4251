"""A file of responses as a table, with its other columns beside them."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from xai_core.base.errors import XaiError
from xai_core.base.names import plain_name
from xai_core.files import columns
from xai_core.files.columns import ID_NAMES, RESPONSE_NAMES, named
from xai_core.files.layout import answer_columns
from xai_core.files.table import FileTable, read_table

if TYPE_CHECKING:
    import pandas as pd


def read_responses(
    path: str | Path, *, response_column: str | None = None, id_column: str | None = None
) -> "pd.DataFrame":
    """`id` and `response` as typed, then the file's other columns. docs/files.md has the rules."""
    wanted = [plain_name(response_column)] if response_column else RESPONSE_NAMES
    needs = (
        f"“{response_column}”" if response_column else "“response”; name it with --response-column"
    )
    table = read_table(Path(path), wanted, needs)
    answers = [column_named(table, response_column)] if response_column else answer_columns(table)
    if len(answers) != 1:
        choices = ", ".join(answers or table.header)
        raise XaiError(f"Say with --response-column which holds the answers in {path}: {choices}.")
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return as_frame(table, answers[0], column_named(table, id_column) if id_column else None)


def column_named(table: FileTable, name: str) -> str:
    if column := named(table.header, [plain_name(name)]):
        return column
    raise XaiError(f"The file has no column “{name}”. It has: {', '.join(table.header)}.")


def as_frame(table: FileTable, answers: str | None, key: str | None) -> "pd.DataFrame":
    """Every row, or an error. Without `answers`, no column is renamed `response`."""
    import pandas as pd

    if table.problems:
        places = ", ".join(place for place, _ in table.problems[:20])
        raise XaiError(f"{places} cannot be read. {table.problems[0].what}")
    key = key or named(table.header, ID_NAMES)
    ids = table.column(key) if key else map(str, range(1, len(table.rows) + 1))
    others = {
        name + " (file)" * (name in ("id", "response")): columns.typed(table.column(name))
        for name in table.header
        if name not in (key, answers)
    }
    own = {"response": table.column(answers)} if answers else {}
    return pd.DataFrame({"id": [cell.strip() for cell in ids], **own, **others})
