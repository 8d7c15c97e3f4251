"""Finding the levels among a rubric's lines. A line is a level by the company that it keeps: with
others written like it, whose scores run in one direction.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from textwrap import shorten

from xai_core.rubric.blocks import Line
from xai_core.rubric.choices import Choices
from xai_core.rubric.grades import direction_of, falls_short, is_letter_grade, rank_of
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import LINKING_WORDS, LevelLine, read_level, read_scale
from xai_core.rubric.parts import Entry, Ladder, Part, Rank, entry_of, heading_above

_BEFORE_AN_INLINE_LEVEL = re.compile(
    r"(?:(?<=[.;,:])\s+(?:and |or |to )?|(?<=\w) (?:and|to|where|with) | \((?=\d)"
    r"|(?<=[a-z]{3})(?<![Ll]evel)(?<![Ss]core) (?=\d ?[=–—-] ?[A-Z]))(?:where |with )?"
    r"(?=(?:Level |Score )?\d{1,3}(?:\.\d|-\d+)?(?: points?)?\s*"
    rf"(?:=|: |[-–—] (?!\d)|\((?!\d)|(?:{LINKING_WORDS}) ))"
)
_OWN_LABEL = re.compile(r"(?P<label>[^\W\d][\w /-]{0,35}?)(?:: | ?[–—] ?| - )(?P<text>.+)", re.S)
_LONGEST_LABEL_WORDS = 4


@dataclass
class _Run:
    """Lines that are written alike, each with a score or a grade of its own."""

    places: list[int] = field(default_factory=list)
    levels: list[LevelLine] = field(default_factory=list)

    def holds(self, place: int) -> bool:
        return self.places[0] < place < self.places[-1]


def with_ladders(parts: list[Part], choices: Choices) -> list[Part]:
    """Each ladder takes the place of its levels' lines, and of the lines that describe them."""
    parts = [piece for part in parts for piece in _split_inline(part)]
    runs = _runs_in(parts)
    sure = [run for run in runs if are_levels(run.levels) and not counts_up(run.levels)]
    sizes = {len(run.levels) for run in sure}
    sizes |= {len(part.levels) for part in parts if isinstance(part, Ladder)}
    lists = [run for run in runs if len(run.levels) > 1 and counts_up(run.levels)]
    graded = [run for run in lists if _list_is_graded(run, parts, sizes)]
    kept = sure + graded
    rows = [part for part in parts if isinstance(part, Entry) and part.rank == Rank.TABLE_ROW]
    if not (kept or sizes or rows):
        kept = [run for run in lists if _list_is_chosen(run, parts, choices)]
        kept = kept or [run for run in runs if _is_lone_level(run)][:1]
    # "1 - Teamwork" with levels under it is a heading, and a list inside a level describes it.
    inner = [run.places[0] for run in sure]
    kept = [r for r in kept if not (_starts_at_one(r.levels) and any(map(r.holds, inner)))]
    starts = {run.places[0]: run for run in kept}
    result: list[Part] = []
    place = 0
    while place < len(parts):
        if place in starts:
            end = _end_of(starts[place], parts, set(starts))
            result.append(_ladder_of(starts[place], parts, end))
            place = end
        else:
            result.append(parts[place])
            place += 1
    return result


def are_levels(levels: list[LevelLine]) -> bool:
    """Whether these could be the steps of one scale, and not things with points of their own."""
    labels = [level.label for level in levels]
    if len(levels) < 2:
        return False
    if not all(level.ends for level in levels):
        return direction_of(labels) != 0
    ends = [level.ends for level in levels]
    rising = sorted(ends)
    overlap = any(lower[-1] > upper[0] or lower == upper for lower, upper in pairwise(rising))
    if overlap or ends not in (rising, rising[::-1]):
        return False
    if levels[0].form != "scored label":
        # "1.1" and "1.2" number a document's sections.
        return not all(len(end) == 1 and end[0] > 1 and end[0] % 1 for end in ends)
    is_banded = 2 * sum(len(end) == 2 for end in ends) > len(ends)
    is_graded = direction_of(labels) != 0 or all(map(is_letter_grade, labels))
    counts_down = len(levels) > 2 and _starts_at_one(levels[::-1])
    return is_graded or is_banded or rising[0] == (0,) or counts_down


def counts_up(levels: list[LevelLine]) -> bool:
    """As the items of any numbered list do."""
    first = levels[0]
    is_rising = all(lower.ends < upper.ends for lower, upper in pairwise(levels))
    return first.could_be_list_item and first.ends[0] >= 1 and is_rising


def _starts_at_one(levels: list[LevelLine]) -> bool:
    return [level.ends for level in levels] == [(n + 1,) for n in range(len(levels))]


def _split_inline(part: Part) -> list[Part]:
    """A line such as "Rate it: 1 = poor, 2 = fair" as a line for each level."""
    if isinstance(part, Ladder):
        return [part]
    pieces = [_as_level_line(piece) for piece in _BEFORE_AN_INLINE_LEVEL.split(part.text)]
    first = read_level(pieces[0])
    has_lead = first is None or not first.form.endswith("number") or first.could_be_list_item
    levels = [read_level(piece) for piece in pieces[has_lead:]]
    if not all(levels) or not are_levels([level for level in levels if level]):
        return [part]
    lead = [entry_of(part.line._replace(text=_as_lead(pieces[0])))] if has_lead else []
    # They stand within the line that leads into them.
    inner = Line("", part.line.bulleted, part.line.indent + (1 if has_lead else 0))
    return [*lead, *(entry_of(inner._replace(text=piece)) for piece in pieces[has_lead:])]


def _as_level_line(piece: str) -> str:
    """Only the first may say "Score", and yet all must be written alike."""
    piece = re.sub(r"^Score (?=\d+ [a-z])", "", piece.rstrip(",;"))
    return re.sub(r"\)\W*$", "", piece) if piece.count(")") > piece.count("(") else piece


def _as_lead(text: str) -> str:
    """A sentence that leads into levels is no heading."""
    return text if word_count(text) < 4 else text.rstrip(".:") + "."


def _runs_in(parts: list[Part]) -> list[_Run]:
    runs: list[_Run] = []
    open_runs: dict[tuple[str, int, bool, int], _Run] = {}
    for place, part in enumerate(parts):
        if isinstance(part, Ladder):
            open_runs = {}
            continue
        level = read_level(part.text)
        # A bold line may be a level among plain ones, but only a heading is like a heading.
        rank = part.rank if part.rank < Rank.BOLD else Rank.BOLD
        if rank < Rank.BOLD or (level is None and _opens_a_dimension(part, parts[place - 1])):
            deepest = rank if level else rank - 1
            open_runs = {key: run for key, run in open_runs.items() if key[1] <= deepest}
        if level is None:
            continue
        key = (level.form, rank, part.line.bulleted, part.line.indent)
        run = open_runs.get(key)
        if run is None or _starts_again(run.levels, level):
            if _states_the_scale(level, parts[place + 1 : place + 2]):
                continue
            run = open_runs[key] = _Run()
            runs.append(run)
        run.places.append(place)
        run.levels.append(level)
    return runs


def _opens_a_dimension(entry: Entry, before: Part) -> bool:
    if not entry.is_heading or entry.title is None:
        return False
    stands_apart = entry.line.after_gap and entry.kind == "name" and entry.rank <= Rank.ALONE
    # A level that is only a score is followed by its text, however short that is.
    level_before = read_level(before.text) if isinstance(before, Entry) else None
    return entry.title.is_declared or (
        stands_apart and not (level_before and not level_before.text)
    )


def _states_the_scale(level: LevelLine, following: list[Part]) -> bool:
    """As "Score 1-5" does above its levels."""
    texts = [part.text for part in following if isinstance(part, Entry)]
    inner = read_level(texts[0]) if texts else None
    if len(level.ends) < 2 or not inner or not inner.ends:
        return False
    return level.ends[0] <= inner.ends[0] and inner.ends[-1] <= level.ends[1]


def _starts_again(levels: list[LevelLine], level: LevelLine) -> bool:
    if not level.ends:
        return any(earlier.label.casefold() == level.label.casefold() for earlier in levels)
    if len(levels) < 2:
        return False
    was_rising = levels[0].ends < levels[1].ends
    return level.ends <= levels[-1].ends if was_rising else level.ends >= levels[-1].ends


def _list_is_graded(run: _Run, parts: list[Part], sizes: set[int]) -> bool:
    """`sizes` are the numbers of levels in the rubric's other ladders."""
    heading = heading_above(parts, run.places[0])
    if not _starts_at_one(run.levels):
        return False
    if direction_of([level.label or level.text.partition(".")[0] for level in run.levels]):
        return True
    if (heading and heading.kind == "aside") or (sizes and len(run.levels) not in sizes):
        return False
    *lower, best = (falls_short(level.text) for level in run.levels)
    return len(lower) > 1 and (lower[0] or sum(lower) > 1) and not best


def _list_is_chosen(run: _Run, parts: list[Part], choices: Choices) -> bool:
    """For a numbered list in a rubric that has no other levels."""
    heading = heading_above(parts, run.places[0])
    scales = {read_scale(part.text) for part in parts if isinstance(part, Entry)} - {None}
    first = parts[run.places[0]]
    is_announced = heading is not None and heading.kind in ("aside", "criteria", "names")
    is_declared = isinstance(first, Entry) and first.title is not None and first.title.is_declared
    fits_the_scale = not scales or (1, len(run.levels)) in scales
    if is_announced or is_declared or not (fits_the_scale and _starts_at_one(run.levels)):
        return False
    # A line such as "Remark 1" has no words beside its number.
    whole_line = first.text if isinstance(first, Entry) else ""
    opening = shorten(run.levels[0].text or run.levels[0].label or whole_line, 45, placeholder="…")
    question = f"Are the numbered lines from “{opening}” levels of the scale?"
    return choices.choose(question, ("levels", "things to look for"), likely=None)


def _is_lone_level(run: _Run) -> bool:
    level = run.levels[0]
    is_scored = level.form.endswith("number")
    is_described = len(level.ends) == 1 and word_count(level.text) > 1 and "|" not in level.text
    return is_scored and is_described and not level.could_be_list_item


def _end_of(run: _Run, parts: list[Part], other_starts: set[int]) -> int:
    """The last level takes what follows it, as far as the others did."""
    last = parts[run.places[-1]]
    assert isinstance(last, Entry)
    bodies = [parts[start + 1 : end] for start, end in pairwise(run.places)]
    inner = [[part for part in body if isinstance(part, Entry)] for body in bodies]
    inner_styles = {entry.style for body in inner for entry in body}
    lengths = {len(body) for body in inner}
    gaps_left = max((sum(entry.line.after_gap for entry in body) for body in inner), default=0)
    end = run.places[-1] + 1
    text = last.text
    while end < len(parts) and isinstance(entry := parts[end], Entry) and end not in other_starts:
        taken = end - run.places[-1] - 1
        gaps_left -= entry.line.after_gap
        is_inside = entry.line.indent > last.line.indent or (
            entry.line.bulleted and not last.line.bulleted
        )
        is_wrapped = entry.text[0].islower() and not text.endswith((".", "!", "?"))
        has_room = any(lengths) and (len(lengths) > 1 or taken < max(lengths))
        heads_more = entry.is_heading and entry.style not in inner_styles
        names_the_next = entry.title and end + 1 in other_starts and not entry.line.bulleted
        is_awaited = not (taken or run.levels[-1].text) and (has_room or not inner)
        if entry.rank <= min(last.rank, Rank.BOLD - 1) or (
            gaps_left < 0 and last.rank >= Rank.BOLD
        ):
            break
        goes_on = is_inside or is_wrapped or (has_room and not heads_more)
        if not is_awaited and (names_the_next or not goes_on):
            break
        text = entry.text
        end += 1
    return end


def _ladder_of(run: _Run, parts: list[Part], end: int) -> Ladder:
    levels = []
    for level, (start, until) in zip(run.levels, pairwise([*run.places, end]), strict=True):
        for more in parts[start + 1 : until]:
            level = level.extended(more.text if isinstance(more, Entry) else "")
        # In "Checks every figure (3 points)", the words are a description and no label.
        if not level.text and word_count(level.label) > 2 and rank_of(level.label) is None:
            level = replace(level, label="", text=level.label)
        levels.append(level)
    return Ladder(with_own_labels(levels))


def with_own_labels(levels: list[LevelLine]) -> list[LevelLine]:
    """Where every level opens with a short name of its own, that is its label."""
    labelled = []
    for level in levels:
        match = None if level.label else _OWN_LABEL.fullmatch(level.text)
        labelled.append(
            replace(level, label=match["label"], text=match["text"]) if match else level
        )
    labels = {level.label for level in labelled}
    are_short = all(0 < word_count(label) <= _LONGEST_LABEL_WORDS for label in labels)
    return labelled if are_short and len(labels) == len(levels) > 1 else levels
