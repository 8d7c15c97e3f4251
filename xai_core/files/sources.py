"""Whatever a user brings responses in, as tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, listed, plain_name, unused_name
from xai_core.files.grid import WORKBOOKS
from xai_core.files.json_cells import with_json_cells_spread
from xai_core.files.key_columns import usual_names
from xai_core.files.layout import answer_columns
from xai_core.files.older_encodings import NotUtf8
from xai_core.files.one_person import with_its_name_as_id
from xai_core.files.plain import Encodings, unpacked
from xai_core.files.table import FileTable, read_table, table_from
from xai_core.files.transcripts import (
    holds_one_interview,
    interview_text,
    opens_as_table,
    recording_in_json,
    recording_in_table,
    split_by_question,
    table_of_interviews,
)

if TYPE_CHECKING:
    import pandas as pd

Sources: TypeAlias = "str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame]"


def read_tables(
    sources: Sources,
    sheet: str | None = None,
    response_column: str | None = None,
    *,
    for_project: bool = True,
    interviewers: Sequence[str] = (),
    encoding: Encodings = None,
) -> dict[str, FileTable]:
    """By their file's name. A zip stands for its files, and all transcripts make one table."""
    import pandas as pd

    given = list(sources) if isinstance(sources, list | tuple) and sources else [sources]
    for source in given:
        if not isinstance(source, str | Path | pd.DataFrame):
            raise XaiError(
                "Pass the path of a file, a DataFrame, or a list of them; "
                f"got {type(source).__name__}."
            )
    tables: dict[str, FileTable] = {}
    interviews = []
    files = [Path(source) for source in given if isinstance(source, str | Path)]
    with unpacked(files, encoding) as paths:
        is_alone = len(paths) == len(given) == 1
        for path in paths:
            try:
                content = _content_of(path, sheet, response_column, for_project, is_alone)
            except NotUtf8 as error:
                raise error.with_option() from None
            if isinstance(content, str):
                interviews.append((path, content))
            else:
                table = with_json_cells_spread(content)
                if for_project:
                    table = with_its_name_as_id(table, path.stem)
                tables[unused_name(path.name, tables)] = table
        if interviews:
            # Their files may be named after candidates, and an import's name outlasts a deletion.
            name = counted(len(interviews), "transcript")
            tables[name] = table_of_interviews(interviews, interviewers)
    for source in given:
        if isinstance(source, pd.DataFrame):
            tables[unused_name("A table", tables)] = with_json_cells_spread(table_from(source))
    return tables


def _content_of(
    path: Path, sheet: str | None, response_column: str | None, for_project: bool, is_alone: bool
) -> FileTable | str:
    """A table, or the text of one interview."""
    if _is_interview(path, is_alone=is_alone):
        return interview_text(path)
    if not (is_alone or path.suffix.lower() in WORKBOOKS):
        sheet = None
    # To name the column of answers is to say that each row is one.
    if response_column:
        return read_table(path, [plain_name(response_column)], None, sheet, for_project=for_project)
    if speech := recording_in_json(path):
        return speech
    table = read_table(path, usual_names(), None, sheet, for_project=for_project)
    return recording_in_table(path, table) or table


def _is_interview(path: Path, *, is_alone: bool) -> bool:
    """A plain text by itself has an answer on each line. Among other files it is one answer."""
    if path.suffix.lower() == ".txt" and not is_alone:
        return not opens_as_table(path)
    return holds_one_interview(path)


def read_for_import(
    sources: Sources,
    sheet: str | None = None,
    response_column: str | None = None,
    *,
    for_project: bool = True,
    interviewers: Sequence[str] = (),
    encoding: str | None = None,
) -> FileTable:
    """For where there is room for one table only."""
    tables = read_tables(
        sources,
        sheet,
        response_column,
        for_project=for_project,
        interviewers=interviewers,
        encoding=encoding,
    )
    if len(tables) > 1:
        raise XaiError(
            f"Only transcripts can come together here. Bring one at a time: {listed(tables)}."
        )
    (table,) = tables.values()
    return table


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
