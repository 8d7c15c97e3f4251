"""A rubric's text as lines and tables, before either is given a meaning."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from xai_core.rubric.length import word_count

Row = list[str]
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_BULLET = re.compile(r"\s*(?:[-*+o]\s+|[•◦▪‣·●○■□✓✔–\uf0b7\uf0a7]\s*)")
# Word puts a tab between a list's marker and its text.
_LIST_MARKER = re.compile(r"\s*(?:[-*+o•◦▪‣·●○■□✓✔–\uf0b7\uf0a7]|\d+[.)]|)\s*")
_RULE = re.compile(r"[-=_*|:+~>─━═\s]*|\s*```\w*\s*")
_UNDERLINED = re.compile(r"(?:\A|(?<=\n\n))([^\W_][^\n|\t]{0,80})\n(={3,}|-{3,}) *$", re.M)
_MARKED_UP = re.compile(r"\*\*|__|`|</?\w+ ?/?>|\]\(|(?<!\w)[*_]\w|&\w+;")


class Line(NamedTuple):
    """A line's words, and how it was set out."""

    text: str
    bulleted: bool = False
    indent: int = 0
    # 1 to 6 for Markdown's headings, 7 for a line that is wholly in bold, and otherwise 0.
    heading_rank: int = 0
    after_gap: bool = False


class TableBlock(NamedTuple):
    """Rows of cells, without their markup."""

    rows: list[Row]


Block = Line | TableBlock


def blocks_of(text: str) -> list[Block]:
    text = _UNDERLINED.sub(lambda match: f"{'#' if '=' in match[2] else '##'} {match[1]}\n", text)
    lines = text.split("\n")
    blocks: list[Block] = []
    cursor = 0
    for start, end, table in _markdown_tables(text):
        blocks += [*_typed("\n".join(lines[cursor:start])), table]
        cursor = end
    return [*blocks, *_typed("\n".join(lines[cursor:]))]


def delimited_tables(text: str) -> Iterator[list[Block]]:
    """The text as a CSV file, with each separator that gives a table under a header of short
    names. Prose splits at commas too, but ends its sentences.
    """
    for separator in ",;":
        rows = _rows(text, separator)
        wide = [row for row in rows if sum(map(bool, row)) > 1]
        is_even = len(wide) > 1 and len(wide) >= 0.6 * sum(map(any, rows))
        if is_even and all(
            word_count(cell) <= 6 and not re.search(r"[.?:=]( |$)", cell) for cell in wide[0]
        ):
            yield list(_grouped(rows))


def without_markup(text: str) -> str:
    if not _MARKED_UP.search(text):
        return " ".join(text.split())
    (inline,) = _MARKDOWN.parseInline(text)
    return _said(inline).replace("**", "")


def _said(inline: Token) -> str:
    def piece(token: Token) -> str:
        is_layout = token.type == "html_inline" and re.match(
            r"</?(br|b|i|p|li|ul|em|strong)\b", token.content
        )
        return " " if is_layout or token.type.endswith("break") else token.content

    return " ".join("".join(map(piece, inline.children or ())).split())


def _markdown_tables(text: str) -> Iterator[tuple[int, int, TableBlock]]:
    rows: list[tuple[list[int], Row]] = []
    source, start = text.split("\n"), 0
    for token in _MARKDOWN.parse(text) if "|" in text else ():
        if token.type == "table_open" and token.map:
            rows, start = [], token.map[0]
        elif token.type == "tr_open" and token.map:
            rows.append((token.map, []))
        elif token.type == "inline" and rows:
            rows[-1][1].append(_said(token))
        elif token.type == "table_close":
            # A line without a bar is what follows the table.
            barred = next(
                (n for n, (at, _) in enumerate(rows) if "|" not in source[at[0]]), len(rows)
            )
            yield (
                start,
                max(start + 2, rows[barred - 1][0][1]),
                TableBlock([r for _, r in rows[:barred]]),
            )
            rows = []


def _typed(text: str) -> Iterator[Block]:
    return _grouped(_join_broken_rows(_rows(text, "\t")) if "\t" in text else _barred_rows(text))


def _rows(text: str, separator: str) -> list[Row]:
    # Excel quotes cells that hold line breaks. Word quotes nothing, so its quotes may not pair up.
    try:
        rows = list(
            csv.reader(
                io.StringIO(text),
                delimiter=separator,
                strict=True,
                skipinitialspace=separator != "\t",
            )
        )
    except csv.Error:
        rows = [line.split(separator) for line in text.split("\n")]
    return [_without_indenting_cells(row) for row in rows]


def _without_indenting_cells(row: Row) -> Row:
    """A tab that only indents a line, or follows a list's marker, parts no cells."""
    if len(row) > 1 and row[-1] and _LIST_MARKER.fullmatch("".join(row[:-1])):
        return [" ".join(cell or " " for cell in row)]
    return row


def _join_broken_rows(rows: list[Row]) -> list[Row]:
    """Word pastes a cell's second paragraph as a new line, which leaves rows short."""
    width = max(map(len, rows), default=0)
    joined: list[Row] = []
    for row in rows:
        last = joined[-1] if joined else []
        fits = row and 1 < len(last) < width and len(last) + len(row) - 1 <= width
        # Two short rows of a sheet of facts would fit together too.
        if fits and not last[0].endswith(":") and len(row) <= len(last) + bool(row[0].strip()):
            joined[-1] = [*last[:-1], f"{last[-1]} {row[0]}", *row[1:]]
        else:
            joined.append(row)
    return joined


def _barred_rows(text: str) -> list[Row]:
    """Where rows end in a bar, a line that does not is a cell that goes on."""
    lines = text.split("\n")
    last_closed = max((i for i, line in enumerate(lines) if line.rstrip().endswith("|")), default=0)
    rows: list[Row] = []
    pending: list[str] = []
    for number, line in enumerate(lines):
        pending.append(line)
        if "|" in pending[0] and number < last_closed and not line.rstrip().endswith("|"):
            continue
        rows.append(" ".join(pending).rstrip().removesuffix("|").split("|"))
        pending = []
    if all(not row[0].strip() for row in rows if len(row) > 1):
        rows = [row[1:] or row for row in rows]
    return rows


def _grouped(rows: list[Row]) -> Iterator[Block]:
    """Rows with several cells make a table. An empty row does not end it."""
    marked = []
    gap = False
    for row in rows:
        if _RULE.fullmatch("".join(row)):
            gap = True
        else:
            marked.append((row, gap))
            gap = False
    runs = [
        (wide, list(run)) for wide, run in groupby(marked, lambda r: any(map(str.strip, r[0][1:])))
    ]
    table: list[Row] = []
    for (wide, run), (_, following) in zip(runs, [*runs[1:], (False, [])], strict=False):
        if wide:
            table += [[without_markup(cell) for cell in row] for row, _ in run]
        elif table and _goes_on(table, [*run, *following[:1]], has_more=bool(following)):
            table[-1][-1] += "".join(f" {without_markup(row[0])}" for row, _ in run)
        else:
            if table:
                yield TableBlock(table)
            table = []
            yield from (
                _line(raw, gap) for row, gap in run for raw in row[0].split("\n") if raw.strip()
            )
    if table:
        yield TableBlock(table)


def _goes_on(table: list[Row], rest: list[tuple[Row, bool]], *, has_more: bool) -> bool:
    """Lines between two rows of one table are more paragraphs of the last cell."""
    next_row = rest[-1][0]
    is_new = has_more and next_row[0].strip() not in (row[0] for row in table)
    return is_new and len(next_row) == len(table[-1]) and not any(gap for _, gap in rest)


def _line(raw: str, after_gap: bool) -> Line:
    raw = re.sub(r"^\s*> ?", "", raw)
    bullet = _BULLET.match(raw)
    bare = re.sub(r"^\[[ xX]\] ", "", raw[bullet.end() if bullet else 0 :].strip())
    hashes = re.match(r"(#{1,6})(?: +|(?=[^\W\d]))", bare)
    if hashes:
        rank = len(hashes[1])
        bare = bare[hashes.end() :].strip("# ")
    else:
        is_bold = re.fullmatch(r"\*\*[^*]+[^*.]\*\*(?: \([^)]*\))?:?", bare)
        rank = 7 if is_bold and not bullet else 0
    indent = (len(raw) - len(raw.lstrip())) // 2
    return Line(without_markup(bare) or "…", bool(bullet), indent, rank, after_gap)
