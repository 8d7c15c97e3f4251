"""What every format is turned into: a sequence of entries and ladders."""

from dataclasses import dataclass, field
from enum import IntEnum

from xai_core.rubric.blocks import Line
from xai_core.rubric.marks import LevelLine, Scale
from xai_core.rubric.titles import Kind, Title, title_in

# A rank and an indent.
Style = tuple[int, int]


class Rank(IntEnum):
    """How much a line stands out, the most first. Markdown's headings are 1 to 6."""

    BOLD = 7
    ALONE = 8
    LEAD_IN = 9
    TABLE_ROW = 10
    NUMBERED = 11
    NAMED_LINE = 12
    BULLET = 13
    PROSE = 14


@dataclass(eq=False)
class Entry:
    """A line of the rubric, with the name that it opens with, if any."""

    line: Line
    rank: int
    title: Title | None = None

    @property
    def text(self) -> str:
        return self.line.text

    @property
    def kind(self) -> Kind | None:
        return self.title.kind if self.title else None

    @property
    def name(self) -> str:
        return self.title.name if self.title else ""

    @property
    def style(self) -> Style:
        """The same for lines that are written alike, as a rubric's dimensions are."""
        return self.rank, self.line.indent if self.rank >= Rank.NUMBERED else 0

    @property
    def is_heading(self) -> bool:
        return self.rank <= Rank.LEAD_IN

    @property
    def is_listed(self) -> bool:
        return self.rank in (Rank.NUMBERED, Rank.BULLET)


@dataclass(eq=False)
class Ladder:
    """One set of levels. A table that holds several also gives their names and definitions."""

    levels: list[LevelLine]
    name: str = ""
    prose: list[str] = field(default_factory=list)
    # Above a table's one column of descriptions. It is the name where no heading gives one.
    column_title: str = ""

    @property
    def span(self) -> Scale | None:
        ends = [end for level in self.levels for end in level.ends]
        return (min(ends), max(ends)) if ends else None

    @property
    def steps(self) -> set[object]:
        return {level.ends or level.label.casefold() for level in self.levels}

    @property
    def texts(self) -> list[str]:
        return [" ".join(level.wording.split()) for level in self.levels]


Part = Entry | Ladder


def entry_of(line: Line) -> Entry:
    title = title_in(line.text, is_heading=bool(line.heading_rank))
    is_numbered = line.text[:1].isdigit() and line.text.lstrip("0123456789")[:2] in (". ", ") ")
    if line.heading_rank:
        rank = line.heading_rank
    elif line.bulleted:
        rank = Rank.BULLET
    elif is_numbered:
        rank = Rank.NUMBERED
    elif line.text.endswith(":") and not (title and title.rest):
        rank = Rank.LEAD_IN
    elif title is None:
        rank = Rank.PROSE
    elif title.rest:
        rank = Rank.NAMED_LINE
    else:
        # "Overall" may be a dimension's name too. Its levels tell whether it is.
        rank = Rank.ALONE if title.kind in ("name", "total") else Rank.LEAD_IN
    return Entry(line, rank, title)


def heading_above(parts: list[Part], place: int) -> Entry | None:
    """The nearest, unless a ladder stands between."""
    for part in reversed(parts[:place]):
        if isinstance(part, Ladder):
            return None
        if part.is_heading:
            return part
    return None
