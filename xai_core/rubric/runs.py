"""Finding the levels among a rubric's lines. A line is a level by the company that it keeps: with
others written like it, whose scores do not repeat.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from xai_core.rubric.blocks import Block, Line
from xai_core.rubric.headings import LevelLine, level_after_any_word, read_level
from xai_core.rubric.titles import is_heading, names_a_dimension

_INLINE_LEVEL = re.compile(
    r"(?:(?<=[.;,:])\s+(?:and |or |to )?|(?<=\w) (?:and|to|where|with) | \((?=\d))(?:where |with )?"
    r"(?=(?:Level |Score )?\d{1,3}(?: points?)?\s*"
    r"(?:=|: |[-–—] (?!\d)|\((?!\d)|(?:is|means|being) ))"
)
_LABEL_FIRST = re.compile(r"(?P<label>[^\W\d][\w /-]{0,35}?)(?:: | ?[–—] ?| - )(?P<text>.+)", re.S)
_LONGEST_LABEL_WORDS = 4


@dataclass
class Run:
    levels: list[LevelLine] = field(default_factory=list)

    @property
    def is_numbered_list(self) -> bool:
        """Written "1.", "2.", as a list of anything would be."""
        return all(level.could_be_list_item for level in self.levels) and self.levels[0].ends == (
            1,
        )


def with_runs(blocks: list[Block]) -> Iterator[Block | Run]:
    """Each run takes the place of its levels and of the lines that describe them."""
    blocks = [part for block in blocks for part in _split_inline(block)]
    found, place = _levels_in(blocks), 0
    while place < len(blocks):
        if place in found:
            run, place = _run_from(place, blocks, found)
            yield run
        else:
            yield blocks[place]
            place += 1


def _split_inline(block: Block) -> list[Block]:
    if not isinstance(block, Line) or len(parts := _INLINE_LEVEL.split(block.text)) < 2:
        return [block]
    parts = [re.sub(r"^(\d+) (?:is|means|being) ", r"\1 = ", part).rstrip(",;") for part in parts]
    parts = [
        part.removesuffix(")") if part.count(")") > part.count("(") else part for part in parts
    ]
    if sum(read_level(part) is not None for part in parts) < 2:
        return [block]
    lead = (
        parts[0]
        if read_level(parts[0]) or len(parts[0].split()) < 4
        else parts[0].rstrip(".:") + "."
    )
    return [block._replace(text=lead), *map(Line, parts[1:])]


def _levels_in(blocks: list[Block]) -> dict[int, LevelLine]:
    lines = {place: block for place, block in enumerate(blocks) if isinstance(block, Line)}
    found = {place: level for place, line in lines.items() if (level := read_level(line.text))}
    # "Nivel 4" is a level in any language, unless levels stand under it.
    worded = {
        place: own
        for place, line in lines.items()
        if place not in found and (own := level_after_any_word(line.text))
    }
    often = Counter(word for word, _ in {(word, level.ends) for word, level in worded.values()})
    if sum(not level.could_be_list_item for level in found.values()) < 2:
        found |= {place: level for place, (word, level) in worded.items() if often[word] > 1}
    places = sorted(found)
    for place, following in pairwise(places):
        # "Score 1-5" above the levels states their scale.
        ends, inside = found[place].ends, found[following].ends
        is_bare = len(found[place].text.split()) < 3
        if len(ends) == 2 and is_bare and inside and ends[0] <= inside[0] and inside[-1] <= ends[1]:
            del found[place]
    return found


def _kind(level: LevelLine) -> tuple[bool, bool]:
    return bool(level.ends), level.could_be_list_item


def _run_from(start: int, blocks: list[Block], found: dict[int, LevelLine]) -> tuple[Run, int]:
    """With the place of the block after it."""
    places, first = [start], found[start]
    seen = {first.ends or first.label.lower()}
    for place in range(start + 1, len(blocks)):
        block, level = blocks[place], found.get(place)
        if not isinstance(block, Line):
            break
        if level is None:
            if _parts_runs(blocks, place, found, first):
                break
        elif _kind(level) == _kind(first) or (place == places[-1] + 1 and _mixes(first, level)):
            if (level.ends or level.label.lower()) in seen and len(places) > 1:
                break
            if (level.ends or level.label.lower()) in seen and place > places[-1] + 1:
                break
            places.append(place)
            seen.add(level.ends or level.label.lower())
        elif first.could_be_list_item:
            break
    end = _end_of_last(places, blocks, found)
    levels = []
    for place, until in zip(places, [*places[1:], end], strict=True):
        level = found[place]
        for more in blocks[place + 1 : until]:
            level = level.extended(more.text) if isinstance(more, Line) else level
        levels.append(level)
    return Run(_labelled(levels)), end


def _mixes(first: LevelLine, level: LevelLine) -> bool:
    """As "1. Poor" among "2. Some plan", or a named level among numbered ones."""
    return bool(
        level.label and (first.label or first.ends) and (first.could_be_list_item or not level.ends)
    ) or (level.could_be_list_item and bool(first.label and first.ends))


def _parts_runs(
    blocks: list[Block], place: int, found: dict[int, LevelLine], first: LevelLine
) -> bool:
    line, before = blocks[place], blocks[place - 1]
    assert isinstance(line, Line)
    if names_a_dimension(line.text) or (line.is_title and not line.text.endswith(":")):
        return True
    awaited = place - 1 in found and not found[place - 1].text
    is_apart = line.after_gap or (first.could_be_list_item and isinstance(before, Line))
    return is_apart and not (awaited or line.bulleted) and is_heading(line) and line.text[-1] != ":"


def _end_of_last(places: list[int], blocks: list[Block], found: dict[int, LevelLine]) -> int:
    """The last level takes what follows it, as far as the others did."""
    last, end = places[-1], places[-1] + 1
    inner = [b for a, z in pairwise(places) for b in blocks[a + 1 : z]]
    gaps = max(
        (sum(getattr(b, "after_gap", 0) for b in blocks[a + 1 : z]) for a, z in pairwise(places)),
        default=0,
    )
    text = found[last].text
    while end < len(blocks) and isinstance(line := blocks[end], Line) and end not in found:
        gaps -= line.after_gap
        if (
            (gaps < 0 and (text or found[last].label or not inner))
            or line.is_title
            or names_a_dimension(line.text)
        ):
            break
        opens_next = is_heading(line) and (end + 1 in found or not inner) and not line.bulleted
        is_wrapped = line.text[0].islower() and not text.endswith((".", "!", "?"))
        is_awaited = not text and (bool(inner) or len(places) == 1)
        if not (is_awaited or is_wrapped or line.bulleted or (inner and not opens_next)):
            break
        text, end = line.text, end + 1
    return end


def _labelled(levels: list[LevelLine]) -> list[LevelLine]:
    """Where every level opens with a short name of its own, that is its label."""
    parts = [None if level.label else _LABEL_FIRST.fullmatch(level.text) for level in levels]
    names = [
        part["label"] if part else level.label for part, level in zip(parts, levels, strict=True)
    ]
    is_named = all(0 < len(name.split()) <= _LONGEST_LABEL_WORDS for name in names)
    if len(levels) < 2 or not is_named or len(set(names)) < len(names):
        return levels
    return [
        replace(
            level,
            label=part["label"],
            text=part["text"],
            could_be_list_item=level.could_be_list_item,
        )
        if part
        else level
        for part, level in zip(parts, levels, strict=True)
    ]
