"""The lines that open with a name, how each is written, and what a reading made of it."""

import re
from collections import Counter
from typing import NamedTuple

from xai_core.rubric.audit.comparison import AuditedText
from xai_core.rubric.blocks import without_markup
from xai_core.rubric.letters import letters_of
from xai_core.rubric.marks import POINTS, read_level
from xai_core.rubric.titles import DIMENSION_WORDS, Title, title_in

_OPENING_MARKS = re.compile(r"[\W_]*(?:[A-Z]?\d+[.)][\W_]*)?")
_SCORE_MARK = re.compile(rf"[_|] ?/ ?\d|\d ?(?:%|{POINTS}(?![a-z]))|\[\d\d?\]\W*$", re.I)
_DEDUCTION = re.compile(r"[\s(][-−]\d")
_OPENS_WITH_A_BAND = re.compile(r"\W*\d[\d.]* ?[-–+%]")
_A_FACT = re.compile(r"\W*[^|\t]+:\W*[|\t]")


class NamedLine(NamedTuple):
    """A heading, a row or any other line that opens with a name."""

    number: int
    title: Title
    # The same for lines that are written alike.
    look: str
    # The same for lines that are also in one section.
    place: tuple[object, ...]
    is_a_dimension: bool
    # It could name a dimension, and became neither that nor a level.
    is_spare: bool
    # Its name is somewhere in the reading, if only as guidance.
    is_read: bool
    has_score_mark: bool
    heads_a_dimension: bool
    # Lines with scores stand under it, and did not become levels.
    heads_unread_scores: bool
    # Under a heading that says that it is not scored.
    is_in_an_aside: bool

    @property
    def is_a_row(self) -> bool:
        return self.look.startswith("row")

    @property
    def is_listed(self) -> bool:
        """Unlike a plain line, or a heading without a number."""
        return bool(self.look.strip('#* "{')) or self.look.endswith("* ")

    @property
    def stands_out(self) -> bool:
        """Plain lines and bullets are written alike whatever they say."""
        return self.is_a_row or self.look.startswith("#") or "**" in self.look


def named_lines(text: AuditedText) -> list[NamedLine]:
    names = {letters_of(draft.name) for draft in text.drafts}
    titles = {n: title for n, line in text.lines.items() if (title := _title_of(line))}
    dimensions = {n for n, title in titles.items() if letters_of(title.name) in names}
    above = _headings_above(text.lines)
    groups = {heading for number in dimensions for heading in above[number]}
    asides = {n for n, title in titles.items() if title.kind in ("aside", "total")}
    asides -= {*dimensions, *groups}
    unread = (number for number in text.lines if _is_unread_level(number, text))
    unread_scores = Counter(heading for number in unread for heading in above[number][-1:])
    return [
        NamedLine(
            number,
            title,
            _look_of(text.lines[number]),
            place=(_look_of(text.lines[number]), *above[number]),
            is_a_dimension=number in dimensions,
            is_spare=number not in dimensions and _could_be_scored(number, title, text),
            is_read=text.accounts_for(title.name),
            has_score_mark=_has_score_mark(text.lines[number], title),
            heads_a_dimension=number in groups,
            heads_unread_scores=unread_scores[number] > 1,
            is_in_an_aside=not asides.isdisjoint(above[number]),
        )
        for number, title in titles.items()
    ]


def usual_look(lines: list[NamedLine]) -> str:
    """How most of the dimensions are written."""
    written = dict.fromkeys((line.look, line.title.name) for line in lines if line.is_a_dimension)
    counts = Counter(look for look, _ in written)
    return max(counts, key=counts.__getitem__, default="")


def _title_of(line: str) -> Title | None:
    first_cell = next((cell for cell in re.split(r"[|\t]", line) if letters_of(cell)), "")
    return title_in(without_markup(first_cell.strip("#-* ")), is_heading=line.startswith("#"))


def _headings_above(lines: dict[int, str]) -> dict[int, list[int]]:
    """For each line, the headings whose sections it is in."""
    above = {}
    by_depth: dict[int, int] = {}
    for number, line in lines.items():
        depth = len(line) - len(line.lstrip("#"))
        if depth:
            by_depth = {outer: heading for outer, heading in by_depth.items() if outer < depth}
        above[number] = list(by_depth.values())
        if depth:
            by_depth[depth] = number
    return above


def _could_be_scored(number: int, title: Title, text: AuditedText) -> bool:
    line = text.lines[number]
    is_a_row = _look_of(line).startswith("row")
    is_a_header = is_a_row and (
        not _look_of(text.lines.get(number - 1, "")).startswith("row")
        or bool(re.fullmatch(DIMENSION_WORDS, title.name, re.I))
    )
    pieces = re.split(r"[|\t]", line) if is_a_row else [title.rest]
    is_a_level = text.ends_in_a_level(number) or any(map(text.opens_a_level, pieces))
    is_a_score = read_level(title.name) is not None or _OPENS_WITH_A_BAND.match(line)
    is_a_name = title.kind == "name" and not (is_a_score and not title.is_declared)
    return is_a_name and not (is_a_header or is_a_level or _A_FACT.match(line))


def _is_unread_level(number: int, text: AuditedText) -> bool:
    level = read_level(without_markup(text.lines[number].strip("|-* ")))
    is_scored = level is not None and bool(level.ends) and not level.could_be_list_item
    return is_scored and not text.ends_in_a_level(number)


def _has_score_mark(line: str, title: Title) -> bool:
    return bool(title.is_declared or _SCORE_MARK.search(line)) and not _DEDUCTION.search(line)


def _look_of(line: str) -> str:
    if cell_count := len(re.findall(r"[|\t]", line.strip().strip("|"))):
        return f"row of {cell_count + 1}"
    marks = _OPENING_MARKS.match(line)
    return re.sub(r"[A-Z]?\d+", "1", re.sub(r"[^\x00-\x7f]+ ?", "", marks[0] if marks else ""))
