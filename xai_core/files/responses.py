"""A file of responses: which column is which, and its rows as entries."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xai_core.base.errors import XaiError
from xai_core.data.entry import DEFAULT_ITEM, Entry, Facts
from xai_core.files import columns
from xai_core.files.columns import ID_NAMES, RESPONSE_NAMES, named, plain_name
from xai_core.files.table import FileTable, read_table
from xai_core.text.transcript import as_turns

if TYPE_CHECKING:
    import pandas as pd

_ITEM_NAMES = "item itemid questionid question essayset promptid task".split()
_HUMAN = re.compile(r"human|rater|score|rating|mark|grade|overall|^[hr]\d$|^sc\d$")
_OUTSIDE = re.compile(r"llm|gpt|machine|model|predict|system|auto|^ai|engine")
_SUMMARY = re.compile(r"avg|average|mean|total|resolved|final")
_GROUP = re.compile(r"gender|^sex$|race|ethnic|^age(band|group)?$|^ses$|group|^l1$|disab|region")
# What Qualtrics records about a respondent is no answer.
_QUALTRICS_OWN = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration.*|finished|response(id|set)"
    r"|recipient.*|external.*|location.*|distributionchannel|userlanguage|name|emailaddress|.*topics"
)


class Layout(NamedTuple):
    """Which column holds what. Several response columns are one item each."""

    responses: tuple[str, ...]
    id: str | None = None
    item: str | None = None
    human: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    # Who asks the questions in a transcript, besides the usual names.
    interviewers: tuple[str, ...] = ()


def read_responses(
    path: str | Path, *, response_column: str | None = None, id_column: str | None = None
) -> "pd.DataFrame":
    """`id` and `response` as typed, then the file's other columns. docs/files.md has the rules."""
    import pandas as pd

    table, layout = read_with_layout(Path(path), response_column, id_column)
    if table.problems:
        numbers = ", ".join(str(number) for number, _ in table.problems[:20])
        raise XaiError(f"Row {numbers} of {path}: {table.problems[0][1]}")
    others = {
        name + " (file)" * (name in ("id", "response")): columns.typed(table.column(name))
        for name in table.header
        if name not in (layout.id, layout.responses[0])
    }
    return pd.DataFrame(
        {"id": _ids(table, layout), "response": table.column(layout.responses[0]), **others}
    )


def read_with_layout(
    path: Path, response_column: str | None = None, id_column: str | None = None
) -> tuple[FileTable, Layout]:
    """For where nobody can correct a guess: the responses' column must be beyond doubt."""
    wanted = [plain_name(response_column)] if response_column else RESPONSE_NAMES
    needs = (
        f"“{response_column}”" if response_column else "“response”; name it with --response-column"
    )
    table = read_table(path, wanted, needs)
    layout = guess_layout(table)
    for field, name in (("responses", response_column), ("id", id_column)):
        if name and not (column := named(table.header, [plain_name(name)])):
            raise XaiError(f"{path} has no column “{name}”. It has: {', '.join(table.header)}.")
        if name:
            layout = layout._replace(**{field: (column,) if field == "responses" else column})  # type: ignore[arg-type]
    if len(layout.responses) != 1:
        choices = ", ".join(layout.responses or table.header)
        raise XaiError(f"Say with --response-column which holds the answers in {path}: {choices}.")
    return table, layout


def guess_layout(table: FileTable) -> Layout:
    key = named(table.header, ID_NAMES)
    cells = {name: table.column(name) for name in table.header if name != key}
    if table.questions is not None:
        cells = {n: c for n, c in cells.items() if not _QUALTRICS_OWN.fullmatch(plain_name(n))}
    filled = {
        name: [c for c in column if not columns.is_blank(c)] for name, column in cells.items()
    }
    # A stray "absent" does not make a column of scores into text.
    numeric = [n for n, c in filled.items() if 2 * sum(map(columns.is_number, c)) > len(c)]
    words = {n: sum(len(cell.split()) for cell in c) / len(c) for n, c in filled.items() if c}
    wordy = sorted((n for n in words if n not in numeric), key=lambda name: -words[name])
    responses = [name] if (name := named(table.header, RESPONSE_NAMES)) else wordy[:1]
    if table.questions is not None and not name:
        responses = [n for n in words if n in responses or (n in wordy and words[n] >= 8)]
    outside = [name for name in numeric if _OUTSIDE.search(plain_name(name))]
    human = [n for n in numeric if _HUMAN.search(plain_name(n)) and n not in outside]
    raters = [name for name in human if not _SUMMARY.search(plain_name(name))]
    return Layout(
        responses=tuple(responses),
        id=key,
        item=named([name for name in cells if name not in responses], _ITEM_NAMES),
        human=tuple(raters or human),
        outside=tuple(outside),
        groups=tuple(n for n in cells if _GROUP.search(plain_name(n)) and n not in responses),
    )


def _ids(table: FileTable, layout: Layout) -> list[str]:
    if layout.id:
        return [cell.strip() for cell in table.column(layout.id)]
    return [str(number) for number in range(1, len(table.rows) + 1)]


def entries_in(table: FileTable, layout: Layout) -> tuple[list[Entry], list[tuple[int, str]]]:
    """The entries, and what is wrong with rows, by their numbers."""
    if not layout.responses:
        raise XaiError("Choose the column that holds the responses.")
    spellings = {name: _usual_spellings(table.column(name)) for name in layout.groups}
    items = _usual_spellings(table.column(layout.item)) if layout.item else {}
    entries, problems, first_seen = [], list(table.problems), dict[tuple[str, str], int]()
    for (number, cells), key in zip(table.rows, _ids(table, layout), strict=True):
        row, faults = dict(zip(table.header, cells, strict=True)), list[str]()
        groups = {name: spellings[name][row[name]] for name in layout.groups}
        facts = Facts(
            human=_numbers(row, layout.human, faults),
            outside=_numbers(row, layout.outside, faults),
            groups={name: group for name, group in groups.items() if group},
        )
        if not key:
            key = f"row {number}"
            faults.append(f"It has no id, and is called “{key}”.")
        for column in layout.responses:
            item = items[row[layout.item]] or "No item" if layout.item else DEFAULT_ITEM
            item = column if len(layout.responses) > 1 else item
            try:
                if (earlier := first_seen.setdefault((item, key), number)) != number:
                    raise XaiError(f"Row {earlier} has the same id, “{key}”.")
                response = as_turns(row[column], layout.interviewers)
                entries.append(Entry(key=key, item=item, response=response, facts=facts))
                if not any(s.text.strip() for s in response if not s.context):
                    faults.append(f"Its {column} is empty, and is scored as a blank answer.")
            except XaiError as error:
                faults.append(f"{error} It is left out.")
        problems += [(number, fault) for fault in faults]
    return entries, sorted(problems)


def _numbers(row: dict[str, str], names: tuple[str, ...], faults: list[str]) -> dict[str, float]:
    filled = {name: row[name] for name in names if not columns.is_blank(row[name])}
    faults += [
        f"Its {name}, “{cell[:40]}”, is not plainly a number, and counts as missing."
        for name, cell in filled.items()
        if not columns.is_number(cell)
    ]
    return {name: columns.as_number(c) for name, c in filled.items() if columns.is_number(c)}


def _usual_spellings(cells: list[str]) -> dict[str, str]:
    """ "female " and "Female" are one group, under its commonest spelling."""
    usual: dict[str, str] = {}
    for spelling, _ in Counter(" ".join(cell.split()) for cell in cells).most_common():
        usual.setdefault(spelling.casefold(), spelling)
    return {cell: usual[" ".join(cell.split()).casefold()] for cell in set(cells)}
