"""A table as ladders: with levels across its top, down its side, or in groups of columns."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

from xai_core.base.errors import XaiError
from xai_core.base.names import plain_name
from xai_core.rubric.blocks import Block, Line, Row, TableBlock
from xai_core.rubric.grades import direction_of, grade_within, is_letter_grade, rank_of
from xai_core.rubric.ladders import are_levels, with_own_labels
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import POINTS, LevelLine, Scale, read_level, read_scale
from xai_core.rubric.parts import Entry, Ladder, Part, Rank, entry_of
from xai_core.rubric.titles import DIMENSION_WORDS, Title, is_short, kind_of, title_in

# A column with such a heading describes the levels. Any other may be a dimension.
_DESCRIBES = re.compile(
    r"\b(?:descri\w+|beschreibung|definitions?|anchors?|indicators?|examples?|meaning|what|look for"
    r"|criteri(?:a|on)|behaviou?rs?|signals?|characteristics|explanation|interpretation)\b|^text$",
    re.I,
)
_BESIDE_THE_LEVELS = re.compile(
    r"(?:weight\w*|notes?|comments?|remarks?|sample \w+|total|id|#|no)\W*", re.I
)
_LABEL_COLUMN = re.compile(r"(?:\w+[ _])?(?:label|rating|level|name|band|grade|title)", re.I)
_POINTS_COLUMN = re.compile(rf"(?:\w+[ _.]+)?(?:{POINTS}|score|value)(?:[ .]?\d+| possible)?", re.I)
# "Max" and "Max rating" give the top score. "Max words" does not.
_TOP_COLUMN = re.compile(
    rf"(?:max(?:imum)?|range)[\W\d_]*(?:$|{POINTS}|score|rating|grade|value|possible|weight)", re.I
)
_NAME_COLUMN = re.compile(
    rf"(?:\w+ )?(?:{DIMENSION_WORDS}|criteria|competencies|categories|component)s?(?:[ _]name)?",
    re.I,
)
_LONGEST_LABEL_WORDS = 4


def parts_of(blocks: list[Block]) -> list[Part]:
    parts: list[Part] = []
    for block in blocks:
        parts += read_table(block.rows) if isinstance(block, TableBlock) else [entry_of(block)]
    return parts


def read_table(grid: list[Row]) -> list[Part]:
    """A table without levels lists dimensions, or else its rows are lines like any other."""
    width = max(map(len, grid))
    grid = [[*row, *[""] * (width - len(row))] for row in grid]
    filled = [sum(map(bool, row)) for row in grid]
    # Titles may stand above the header, within the table. They fill fewer cells than it does.
    tops = [top for top in range(len(grid) - 1) if max(filled[:top], default=0) < filled[top]]
    facts = [row for row in grid if row[0].endswith(":") and not _bare_level(row[0])]
    if 2 * len(facts) > len(grid):
        tops = []
    # Names for groups of levels may stand above their scores, and fill as many cells. A row with
    # its numbers where the next has them is no such header.
    has_two_headers = tops and len(grid) > 2 and not _have_like_numbers(grid[1], grid[2])
    for read in (_in_column_groups, _across, _down, _in_each_row, _as_names):
        for top in sorted({*tops, 1}) if read is _across and has_two_headers else tops:
            if parts := read(grid[top:]):
                return [*map(_as_line, grid[:top]), *parts]
    return [_as_line(row) for row in grid]


def _have_like_numbers(row: Row, below: Row) -> bool:
    under_numbers = [under for cell, under in zip(row, below, strict=True) if cell.isdigit()]
    return bool(under_numbers) and all(map(str.isdigit, under_numbers))


def _as_line(row: Row) -> Entry:
    cells = [cell for cell in row if cell]
    joint = " " if cells and cells[0].endswith(":") else " | "
    entry = entry_of(Line(joint.join(cells) or "…"))
    is_declared = entry.title is not None and entry.title.is_declared
    return entry if is_declared or len(cells) == 1 else Entry(entry.line, Rank.PROSE)


def _bare_level(cell: str) -> LevelLine | None:
    """A cell that holds a score, a label or both, and no description."""
    level = read_level(cell)
    if level is None or word_count(level.text) > _LONGEST_LABEL_WORDS:
        return None
    return replace(level, label=level.label or level.text, text="")


def _levels_in(cells: Row) -> dict[int, LevelLine]:
    """The levels that these cells name, by place. Empty unless they make one scale."""
    levels = {place: level for place, cell in enumerate(cells) if (level := _bare_level(cell))}
    numbered = {place: level for place, level in levels.items() if level.ends}
    if len(numbered) > 1:
        # The header "Score (1-5)" is written unlike the levels beside it.
        levels = {p: level for p, level in numbered.items() if not read_scale(cells[p] + " ")}
        levels = numbered if are_levels(list(numbered.values())) else levels
    elif levels:
        # A label that is not known is a level too, where it stands among those that are.
        first = min(levels)
        last = max(levels)
        if len(levels) > 1 and first > 1 and _could_be_label(cells[first - 1]):
            first -= 1
        if len(levels) > 1 and last == len(cells) - 2 and _could_be_label(cells[last + 1]):
            last += 1
        places = range(first, last + 1)
        levels = {p: levels.get(p) or LevelLine((), cells[p]) for p in places if cells[p]}
    return levels if are_levels(list(levels.values())) else {}


def _could_be_label(cell: str) -> bool:
    is_other_column = _BESIDE_THE_LEVELS.fullmatch(cell) or _NAME_COLUMN.fullmatch(cell)
    is_a_name = bool(cell) and is_short(cell) and kind_of(cell) == "name"
    return is_a_name and not (is_other_column or _DESCRIBES.search(cell))


def _has_words(cell: str) -> bool:
    """Unlike a number, a box to tick, or a place to fill in such as "[quote]"."""
    return bool(re.search(r"[^\W\d_]&?[^\W\d_]", cell)) and not re.fullmatch(
        r"[\[{<].*[\]}>]", cell
    )


def _name_in(cell: str) -> tuple[str, list[str]]:
    """A cell may go on to define its dimension."""
    title = title_in(cell)
    if title is None:
        return cell, []
    return title.name, [title.rest] if title.rest else []


def _name_column(header: Row, rows: list[Row], before: int) -> int | None:
    worded = [p for p in range(before) if any(_has_words(row[p]) for row in rows)]
    headed = [place for place in worded if _NAME_COLUMN.fullmatch(header[place])]
    # Of "Category" and "Criterion", the one that tells more rows apart.
    if headed:
        return max(headed, key=lambda place: len({row[place] for row in rows} - {""}))
    others = [place for place in worded if not _BESIDE_THE_LEVELS.fullmatch(header[place])]
    # A column with blanks groups the rows, where another names every one.
    return min(others, key=lambda place: not all(row[place] for row in rows), default=None)


def _across(grid: list[Row]) -> list[Part]:
    """Levels head the columns, on one row or two, and each row is a dimension."""
    header, *rows = grid
    levels = _levels_in(header) or _levels_in([grade_within(cell) or cell for cell in header])
    second = _levels_in(rows[0])
    names_a_dimension = _has_words(rows[0][0]) and kind_of(rows[0][0]) == "name"
    if levels and second and (not names_a_dimension or rows[0][0] == header[0]):
        for place, level in second.items():
            above = levels.get(place, LevelLine(()))
            levels[place] = LevelLine(level.ends or above.ends, above.label or level.label)
        rows = rows[1:]
    if not levels or _levels_in([row[min(levels)] for row in grid]):
        return []
    rows = _named_by_their_headers(header, rows)
    named = _name_column(header, rows, min(levels))
    if not any(_has_words(row[place]) for row in rows for place in levels):
        span = Ladder(list(levels.values())).span
        return [] if named is None else _names(header, rows, named, span)
    parts: list[Part] = []
    for row in rows:
        described = [_in_cell(levels[place], row[place]) for place in sorted(levels)]
        described = [level for level in described if _has_words(level.text)]
        if len(described) < 2:
            parts.append(_as_line(row))
            continue
        name, prose = _name_in("" if named is None else row[named])
        for place, cell in enumerate(row):
            is_beside = _BESIDE_THE_LEVELS.fullmatch(header[place])
            if place not in (*levels, named) and _has_words(cell) and not is_beside:
                prose.append(cell)
        parts.append(Ladder(described, name, prose))
    return parts


def _named_by_their_headers(header: Row, rows: list[Row]) -> list[Row]:
    """The header may come again above each dimension's row, with that one's name in its corner."""
    if all(row[1:] != header[1:] for row in rows):
        return rows
    name = header[0]
    named = []
    for row in rows:
        if row[1:] == header[1:]:
            name = row[0]
        else:
            named.append([row[0] or name, *row[1:]])
    return named


def _in_cell(level: LevelLine, cell: str) -> LevelLine:
    """Under a header without numbers, a cell may give its own points."""
    points = rf"([\d.]+(?: ?[-–] ?[\d.]+)?) ?{POINTS}"
    given = re.search(rf"^\W*{points}\W+|\({points}\)\W*$", cell, re.I)
    scored = read_level(given[1] or given[2]) if given and not level.ends else None
    if given and scored:
        return replace(level, ends=scored.ends, text=cell.replace(given[0], "").strip())
    return replace(level, text=cell)


def _down(grid: list[Row]) -> list[Part]:
    """Each row is a level: of one dimension, of one for each column, or of one that it names."""
    has_header = not any(map(_bare_level, grid[0][:1])) or bool(read_scale(grid[0][0]))
    header = grid[0] if has_header else [""] * len(grid[0])
    rows = [row for row in grid[has_header:] if row != header]
    is_a_title = has_header and rows and sum(map(bool, rows[0])) > sum(map(bool, header)) + 1
    if is_a_title:
        return []
    columns = [list(column) for column in zip(*rows, strict=True)]
    scored = [p for p, cells in enumerate(columns) if 2 * len(_numbered(cells)) > len(cells)]
    scored = [place for place in scored if not _BESIDE_THE_LEVELS.fullmatch(header[place])]
    graded = [place for place, cells in enumerate(columns) if any(map(_is_grade, cells))]
    for column in [*scored, *graded]:
        named = _name_column(header, rows, column)
        groups = _rows_by_name(rows, named) if named is not None else {}
        scales = {name: _levels_in([row[column] for row in own]) for name, own in groups.items()}
        if named is not None and sum(map(bool, scales.values())) * 2 > len(scales):
            return [
                part
                for name, group in groups.items()
                for part in _ladders_down(header, group, column, named, name)
            ]
        if _levels_in(columns[column]) and not _numbers_names(header, rows, column):
            return _ladders_down(header, rows, column, None, "")
    return []


def _numbered(cells: Row) -> list[LevelLine]:
    return [level for cell in cells if (level := _bare_level(cell)) and level.ends]


def _is_grade(cell: str) -> bool:
    return rank_of(cell) is not None


def _rows_by_name(rows: list[Row], named: int) -> dict[str, list[Row]]:
    """A merged cell pastes as blanks below its name."""
    groups: dict[str, list[Row]] = {}
    name = ""
    for row in rows:
        written = row[named] or name
        name = next(
            (known for known in groups if plain_name(known) == plain_name(written)), written
        )
        groups.setdefault(name, []).append(row)
    return groups


def _numbers_names(header: Row, rows: list[Row], column: int) -> bool:
    """Whether the column counts dimensions or gives each its points, in an order by chance."""
    levels = _numbered([row[column] for row in rows])
    if not levels or any(level.label or len(level.ends) > 1 or 0 in level.ends for level in levels):
        return False
    if any(direction_of(list(cells)) for cells in zip(*rows, strict=True)):
        return False
    is_weight = all("%" in row[column] for row in rows)
    steps = {abs(a.ends[0] - b.ends[0]) for a, b in pairwise(levels)}
    return (
        is_weight
        or (column > 0 and steps != {1})
        or any(
            _NAME_COLUMN.fullmatch(name) and all(is_short(row[place]) for row in rows)
            for place, name in enumerate(header)
            if place < column or not _DESCRIBES.search(name)
        )
    )


def _ladders_down(
    header: Row, rows: list[Row], column: int, named: int | None, name: str
) -> list[Part]:
    levels = _levels_in([row[column] for row in rows])
    left_over: list[Part] = [_as_line(row) for place, row in enumerate(rows) if place not in levels]
    if not levels:
        return left_over
    name, prose = _name_in(name)
    labels = [level.label for level in levels.values()]
    described: dict[int, Row] = {}
    for place, title in enumerate(header):
        cells = [rows[number][place] for number in levels]
        is_beside = place in (column, named) or _BESIDE_THE_LEVELS.fullmatch(title)
        if all(map(is_letter_grade, cells)) and not any(labels):
            labels = cells
        if is_beside or not any(map(_has_words, cells)):
            continue
        are_short = all(word_count(cell) <= _LONGEST_LABEL_WORDS for cell in cells)
        if named is not None and len(set(cells) - {""}) == 1:
            prose.append(max(cells))
        elif (
            are_short
            and not any(labels)
            and (_LABEL_COLUMN.fullmatch(title) or direction_of(cells))
        ):
            labels = cells
        else:
            described[place] = cells
    if not described and not any(labels):
        raise XaiError("The table has levels but no descriptions. Copy its other columns too.")

    def ladder_of(columns: list[Row], title: str) -> Ladder:
        texts = ["\n".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
        filled = [
            replace(level, label=label, text=text)
            for level, label, text in zip_longest(levels.values(), labels, texts, fillvalue="")
            if isinstance(level, LevelLine) and (text or label)
        ]
        return Ladder(with_own_labels(filled), title, prose)

    titles = [header[place] for place in described]
    are_dimensions = all(title and not _DESCRIBES.search(title) for title in titles)
    if named is None and len(titles) > 1 and are_dimensions:
        ladders = [ladder_of([cells], _name_in(header[p])[0]) for p, cells in described.items()]
        return [*ladders, *left_over]
    ladder = ladder_of(list(described.values()), name)
    if len(titles) == 1 and are_dimensions:
        ladder.column_title = titles[0]
    return [ladder, *left_over]


def _in_each_row(grid: list[Row]) -> list[Part]:
    """Each row is a dimension, and its cells say their own scores."""
    parts: list[Part] = []
    for row in grid:
        levels = [level for cell in row[1:] if (level := read_level(cell)) and level.text]
        if are_levels(levels):
            parts.append(Ladder(with_own_labels(levels), *_name_in(row[0])))
        else:
            parts.append(_as_line(row))
    return parts if any(isinstance(part, Ladder) for part in parts) else []


def _in_column_groups(grid: list[Row]) -> list[Part]:
    """A row is a dimension, with a name, a description and points for each of its levels."""
    header, *rows = grid
    kinds = [re.sub(r"[ ._]?\d+", "", name).casefold() for name in header]
    points = [place for place, kind in enumerate(kinds) if _POINTS_COLUMN.fullmatch(kind)]
    sizes = {later - earlier for earlier, later in pairwise(points)}
    if len(sizes) != 1 or len({kinds[place] for place in points}) != 1:
        return []
    size = sizes.pop()
    start = points[0]
    while start > max(1, points[0] - size + 1) and kinds[start - 1] == kinds[start - 1 + size]:
        start -= 1
    if size < 2 or not start:
        return []
    named = _name_column(header, rows, start) or 0
    about = [p for p in range(start) if p != named and re.search("(?i)descri|defin", header[p])]
    # A row may have more levels than the header has room for.
    end = start + size * len(points) if any(header[start + size * len(points) :]) else len(header)
    ladders: list[Part] = []
    for row in rows:
        ladder = Ladder([], row[named], [row[place] for place in about if row[place]])
        for first in range(start, end, size):
            cells = dict(zip(header[start : start + size], row[first:], strict=False))
            score = cells.pop(header[points[0]], "")
            label = next((cells.pop(n) for n in list(cells) if _LABEL_COLUMN.fullmatch(n)), "")
            if level := _bare_level(score):
                ladder.levels.append(replace(level, label=label, text=" ".join(cells.values())))
            elif label or any(cells.values()):
                raise XaiError(
                    f"A level of “{ladder.name}” has “{score}” for its points. Give it a number."
                )
        if not ladder.levels:
            return []
        ladders.append(ladder)
    return ladders


def _as_names(grid: list[Row]) -> list[Part]:
    header, *rows = grid
    named = _name_column(header, rows, len(header))
    if named is None or len(rows) < 2:
        return []
    # A form's column of scores is empty, or gives the most that each row can earn.
    has_points = any(
        (_POINTS_COLUMN.fullmatch(name) or name.casefold() == "rating")
        and not any(_has_words(re.sub(POINTS, "", row[place])) for row in rows)
        for place, name in enumerate(header)
    )
    shares = (
        re.findall(r"(\d+(?:\.\d+)?) ?%", " ".join(cells)) for cells in zip(*rows, strict=True)
    )
    has_weights = any(len(each) > 1 and sum(map(float, each)) == 100 for each in shares)
    if not (has_points or has_weights or _NAME_COLUMN.fullmatch(header[named])):
        return []
    return _names(header, rows, named, next(filter(None, map(read_scale, header)), None))


def _names(header: Row, rows: list[Row], named: int, scale: Scale | None) -> list[Part]:
    """Dimensions that the table lists without levels, with whatever it says of each."""
    parts: list[Part] = []
    for row in rows:
        title = title_in(row[named]) or Title(row[named], "name")
        if not _has_words(title.name) or title.kind == "total":
            parts.append(_as_line(row))
            continue
        title = title._replace(kind="name", scale=title.scale or scale, is_declared=True)
        said = [title.rest]
        for place, cell in enumerate(row):
            is_points = _POINTS_COLUMN.fullmatch(header[place]) or _TOP_COLUMN.match(header[place])
            level = _bare_level(cell.strip("/_ ")) if is_points else None
            if level and len(level.ends) == 2:
                title = title._replace(scale=(level.ends[0], level.ends[1]))
            elif level and level.ends and "%" not in cell:
                title = title._replace(points=level.ends[0])
            elif place != named and _has_words(cell):
                said.append(cell)
        title = title._replace(rest=" ".join(filter(None, said)))
        parts.append(Entry(Line(f"{title.name} {title.rest}".strip()), Rank.TABLE_ROW, title))
    return parts
