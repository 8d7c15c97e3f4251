"""Records inside JSON of any shape, each made flat: a cell for each path that ends in a value."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from xai_core.base.names import plain_name, unused_name
from xai_core.files.columns import RATER_NAMES, RESPONSE_NAMES

Record = dict[str, Any]
# The keys that lead to a value. A place in a list counts from 1.
KeyPath = tuple[str | int, ...]
# A longer list, such as a text's tokens, is data in its own right and stays in one cell.
_LONGEST_SPREAD = 12
# These keys only wrap a value, and say nothing of what it is.
_WRAPPERS = frozenset("data value vars fields choices message content result".split())
_PERSON = re.compile(r"(candidate|applicant|student|participant|respondent)(id|name)?")


def record_sets(document: Record) -> dict[str, list[Record]]:
    """Each set of records in an object, by its path. An object that holds an answer itself, is
    one person's, or holds no set at all, is the one record.
    """
    names_a_person = any(_PERSON.fullmatch(plain_name(key)) for key in document)
    if _holds_answer(document) or names_a_person:
        return {"": [document]}
    return dict(_sets_within(document, ())) or {"": _texts_by_id(document) or [document]}


def _texts_by_id(document: Record) -> list[Record]:
    """From {"C1": "I rang…", "C2": …}. Keys such as "Q1" name one person's answers."""
    are_ids = all(re.fullmatch(r"(?i)(?!q|item|answer)\S*\d\S*", key) for key in document)
    if not are_ids or not all(isinstance(text, str) for text in document.values()):
        return []
    return [{"id": key, "response": text} for key, text in document.items()]


def _sets_within(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, list[Record]]]:
    if records := _as_records(value):
        yield ".".join(path), records
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _sets_within(inner, (*path, key))


def _as_records(value: Any) -> list[Record]:
    """From a list of objects, an object of like objects under their ids, or one of columns."""
    if _is_list_of_objects(value):
        return list(value)
    if not isinstance(value, dict) or len(value) < 2:
        return []
    members = list(value.values())
    if any(plain_name(key) in RESPONSE_NAMES for key in value):
        return _from_columns(value)
    if _is_list_of_objects(members) and set.intersection(*map(set, members)):
        return [{unused_name("id", record): key, **record} for key, record in value.items()]
    return []


def _from_columns(columns: Record) -> list[Record]:
    """A data frame is saved as a list, or an object by row, for each of its columns."""
    if not all(isinstance(column, list | dict) for column in columns.values()):
        return []
    rows: dict[object, Record] = defaultdict(dict)
    for name, column in columns.items():
        for row, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows[row][name] = cell
    is_even = all(len(row) == len(columns) for row in rows.values())
    return list(rows.values()) if is_even else []


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _holds_answer(record: Record) -> bool:
    """As a text, or as an object that holds the text."""
    values = (value for key, value in record.items() if plain_name(key) in RESPONSE_NAMES)
    return any(isinstance(v, str) or (isinstance(v, dict) and _holds_answer(v)) for v in values)


def unfolded(record: Record) -> list[Record]:
    """A record that lists its answers, or its raters, stands for a row of each."""
    for key, value in record.items():
        if not _is_list_of_objects(value):
            continue
        lists_answers = all(map(_holds_answer, value)) and not _holds_answer(record)
        lists_raters = all(any(plain_name(k) in RATER_NAMES for k in each) for each in value)
        if (lists_answers or lists_raters) and not _is_chat(value):
            outer = {name: cell for name, cell in record.items() if name != key}
            return [row for inner in value for row in unfolded(_merged(outer, key, inner))]
    return [record]


def with_id(record: Record, number: int) -> Record:
    """A record that lists questions with their answers is one person's, even if it names nobody."""
    lists = (value for value in record.values() if _is_list_of_objects(value))
    answers = [each for value in lists for each in value if _holds_answer(each)]
    keys = [plain_name(key) for each in (record, *answers) for key in each]
    is_interview = any("question" in key for each in answers for key in each)
    is_named = any(re.search("(id|name)$", key) for key in keys if "question" not in key)
    if not is_interview or is_named or any(map(_PERSON.fullmatch, keys)):
        return record
    return {"id": number, **record}


def _merged(outer: Record, key: str, inner: Record) -> Record:
    return outer | {f"{key}.{name}" if name in outer else name: v for name, v in inner.items()}


def _is_chat(value: Any) -> bool:
    return _is_list_of_objects(value) and all("role" in turn for turn in value)


def is_nested(records: Iterable[Record]) -> bool:
    return any(isinstance(value, dict | list) for record in records for value in record.values())


def flattened(records: Sequence[Record]) -> tuple[list[str], list[list[Any]]]:
    """The columns' names, such as `scores.clarity`, and each record's cells."""
    rows = [dict(_leaves(record, ())) for record in records]
    paths = list(dict.fromkeys(path for row in rows for path in row))
    # A value that is null in one record may be an object in the next.
    branches = {path[:end] for path in paths for end in range(1, len(path))}
    paths = [p for p in paths if p not in branches or any(r.get(p) is not None for r in rows)]
    return _names(paths), [[row.get(path) for path in paths] for row in rows]


def _leaves(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif not isinstance(value, list):
        yield path, value
    elif len(value) > _LONGEST_SPREAD or _is_chat(value):
        yield path, json.dumps(value, ensure_ascii=False)
    else:
        for place, inner in enumerate(value, 1):
            yield from _leaves(inner, (*path, place))


def _names(paths: Sequence[KeyPath]) -> list[str]:
    """Each path without what tells nothing, unless another would then have the same name."""
    lists_of_several = {path[:at] for path in paths for at, key in enumerate(path) if key == 2}

    def shortened(path: KeyPath) -> str:
        keys = [
            str(key)
            for at, key in enumerate(path)
            if (path[:at] in lists_of_several if isinstance(key, int) else key not in _WRAPPERS)
        ]
        # "answer.answer_text" says its first word twice.
        telling = [key for key, inner in pairwise([*keys, ""]) if not inner.startswith(f"{key}_")]
        return ".".join(dict.fromkeys(telling))

    short_names = [shortened(path) for path in paths]
    uses = Counter(short_names)
    return [
        name if name and uses[name] == 1 else ".".join(map(str, path))
        for path, name in zip(paths, short_names, strict=True)
    ]
