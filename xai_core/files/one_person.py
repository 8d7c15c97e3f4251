"""A table with one row for each question, and no ids, may be one person's interview."""

from xai_core.files.existing_items import ExistingItems
from xai_core.files.headers import Header, item_number
from xai_core.files.key_columns import distinct_rows, is_named_as_id, is_tools_result
from xai_core.files.layout import guess_layout
from xai_core.files.roles import columns_of
from xai_core.files.table import FileTable
from xai_core.text.turns import asks_of_a_person

FILE_NAME = "file name"
_MOST_QUESTIONS = 50


def with_its_name_as_id(table: FileTable, name: str) -> FileTable:
    """Two signs show an interview: its questions are numbered from 1, and are put to a person.
    With only one of them, the new column is in doubt.
    """
    if not 1 < len(table.rows) <= _MOST_QUESTIONS or FILE_NAME in table.header:
        return table
    layout = guess_layout(table, ExistingItems(), {})
    items = columns_of(layout, "item")
    answers = columns_of(layout, "answer")
    ids = [n for n, role in layout.items() if role.kind == "candidate" or is_named_as_id(n)]
    if ids or not (items and answers) or is_tools_result(table, answers):
        return table
    if distinct_rows(table, items) < len(table.rows):
        return table
    numbers = [item_number(Header(cell).words) for cell in table.column(items[0])]
    are_numbered = numbers == [str(number + 1) for number in range(len(table.rows))]
    others = (table.column(column) for column in table.header if column not in answers)
    are_personal = any(2 * sum(map(asks_of_a_person, cells)) > len(cells) for cells in others)
    if not (are_numbered or are_personal):
        return table
    rows = [(place, [*cells, name]) for place, cells in table.rows]
    if not (are_numbered and are_personal):
        return table._replace(header=[*table.header, FILE_NAME], rows=rows)
    note = f"Each question is answered once, so all the answers count as one person's: “{name}”."
    return table._replace(
        header=[*table.header, "candidate id"], rows=rows, notes=(*table.notes, note)
    )
