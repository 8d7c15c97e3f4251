"""What each column of a CSV file, and each key of JSON or YAML, holds."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

# What one column or key holds, by line.
Values = dict[int, str]
_KEY_AND_VALUE = re.compile(
    r"""(?P<indent>[\s{\[-]*)"?(?P<key>\w+)"?: *(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s"{\[].*))"""
)


def values_by_field(lines: dict[int, str]) -> Iterator[Values]:
    yield from _by_key(lines)
    for separator in ",;":
        # Text that is no CSV file has no columns.
        with suppress(csv.Error):
            yield from _by_column(lines, separator)


def _by_key(lines: dict[int, str]) -> list[Values]:
    by_key: dict[tuple[int, str], Values] = defaultdict(dict)
    for number, line in lines.items():
        if match := _KEY_AND_VALUE.match(line):
            value = match["quoted"] or match["bare"] or ""
            by_key[len(match["indent"]), match["key"]][number] = value
    return list(by_key.values())


def _by_column(lines: dict[int, str], separator: str) -> list[Values]:
    """The first row of each width is a header."""
    by_column: dict[tuple[int, int], Values] = defaultdict(dict)
    rows = csv.reader((f"{line}\n" for line in lines.values()), delimiter=separator)
    for row in rows:
        for place, cell in enumerate(row if len(row) > 1 else ()):
            by_column[len(row), place][rows.line_num] = cell
    return [dict(list(column.items())[1:]) for column in by_column.values()]
