"""Whatever a user brings responses in, as one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xai_core.base.errors import XaiError
from xai_core.base.names import listed, plain_name
from xai_core.files.layout import answer_columns, usual_names
from xai_core.files.plain import unpacked
from xai_core.files.table import FileTable, read_table, table_from
from xai_core.files.transcripts import holds_one_interview, split_by_question, table_of_interviews

if TYPE_CHECKING:
    import pandas as pd


def read_for_import(
    source: "str | Path | list[Path] | pd.DataFrame",
    sheet: str | None = None,
    response_column: str | None = None,
    *,
    related: bool = True,
    interviewers: Sequence[str] = (),
) -> FileTable:
    """Several files, or a zip of several, hold an interview each."""
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        return table_from(source)
    given = source if isinstance(source, list) and source else [source]
    if not all(isinstance(path, str | Path) for path in given):
        raise XaiError(f"Pass the path of a file, or a DataFrame; got {type(source).__name__}.")
    with unpacked([Path(str(path)) for path in given]) as paths:
        tables = [path for path in paths if not holds_one_interview(path)]
        if len(paths) == len(tables) == 1:
            wanted = [plain_name(response_column)] if response_column else usual_names()
            return read_table(paths[0], wanted, None, sheet, related=related)
        if others := [path.name for path in tables if path.suffix.lower() != ".txt"]:
            raise XaiError(
                f"Only transcripts can come together. Bring one at a time: {listed(others)}."
            )
        return table_of_interviews(paths, interviewers)


def with_questions(
    table: FileTable, split: bool | None, interviewers: Sequence[str], known: Sequence[str] = ()
) -> FileTable:
    """By default, transcripts that came as files are split, and those in a table's cells are not:
    the ratings beside them are of the whole.
    """
    if not (table.of_interviews if split is None else split):
        return table
    if len(answers := answer_columns(table)) != 1:
        raise XaiError("To be split, the interviews must be in one column. Name it “transcript”.")
    return split_by_question(table, answers[0], interviewers, known)
