"""Tables as CSV that a spreadsheet will not run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_STARTS_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: object) -> object:
    """An apostrophe is how spreadsheets are told that a cell is text."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_FORMULA) else cell


def to_csv(table: "pd.DataFrame") -> str:
    safe = table.map(as_text).rename(columns=as_text)
    return str(safe.to_csv(index=False, lineterminator="\n"))
