"""Rules on scores: all that looks like a level became one, and the levels make a whole scale."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from xai_core.rubric.audit.comparison import OF_A_TOTAL, OPENING_LETTERS, AuditedText, Doubt
from xai_core.rubric.grades import direction_of, rank_of
from xai_core.rubric.length import word_count
from xai_core.rubric.letters import letters_of
from xai_core.rubric.marks import LEVEL_WORDS, LINKING_WORDS, POINTS
from xai_core.rubric.titles import kind_of

_NUMBERED_LINE = re.compile(
    r"\W*?(?:(?P<word>[^\W\d]+)[\W_]{0,4}?)??(?P<number>\d{1,3}(?:\.\d+)?)"
    r"(?: ?(?:[-–—]|to) ?[\d.]+)?"
    rf"(?P<after> ?{POINTS}\b|[*\"' ]*[^\w\s%]| (?=[A-Z])|\t|$)(?P<rest>.*)",
    re.I,
)
_LABELLED_LINE = re.compile(
    r"[\W_]*(?P<label>[^\W\d][\w ]{0,30}?)[*\"' ]*(?:[:=|(–—\t]|- )(?P<rest>.*)"
)
_SCORE_IN_A_LINE = re.compile(
    rf"(?<![\w.])(\d{{1,2}})(?: ?=| (?:{POINTS}|for|if|when)\b)|\bscore of (\d{{1,2}})\b", re.I
)
_SPEAKS_OF_SCORES = re.compile(
    rf"\d ?{POINTS}(?![a-z])|\d-point|\d ?= ?[^\W\d]{{3}}|_ ?/ ?\d"
    r"|(?<![a-z])(?:scor\w*|rat(?:e|ed|ing)s?|scale|marks?|grades?|levels?|points)(?![a-z])[^\n.]{0,25}\d",
    re.I,
)
_SCORE_COLUMN = re.compile(r"(?i)(?:^|[,;|\t]) ?(?:\w+ )?(?:score|points|level) ?[,;|\t]")
# Lines further apart than this are not one run.
_FURTHEST_APART = 12


@dataclass(frozen=True)
class _ScoredLine:
    """A line that opens with a number or a grade."""

    line: int
    # What stands around the number. It is the same for lines that are written alike.
    form: tuple[str, str]
    number: float | None
    letters: str


def _runs_that_are_no_levels(text: AuditedText) -> Iterator[Doubt]:
    for run in _runs_of(text.lines):
        lost = tuple(scored.line for scored in run if not _is_placed(scored, text))
        if lost and not (_only_counts(run) or _adds_up(run, text)):
            yield Doubt("These lines look like levels, but could not be read as levels.", lost)


def _is_placed(scored: _ScoredLine, text: AuditedText) -> bool:
    if not scored.letters:
        return bool(text.levels or text.set_aside)
    if scored.letters in text.set_aside:
        return True
    if any(letters_of(draft.name).startswith(scored.letters) for draft in text.drafts):
        return True
    return any(
        (scored.letters in letters or not letters)
        and (scored.number is None or scored.number in map(abs, level.ends))
        for level, letters in text.levels
    )


def _adds_up(run: list[_ScoredLine], text: AuditedText) -> bool:
    """Points for several things, which together are a dimension's top score."""
    total = sum(scored.number or 0 for scored in run)
    return any(d.scale and d.scale[1] == total and not d.levels for d in text.drafts)


def _unknown_labels(text: AuditedText) -> Iterator[Doubt]:
    """No list of grades is complete, so a line among levels that is written like them must be one,
    unless its label comes again, as "Example" does.
    """
    labels = {level.label.casefold() for level, _ in text.levels if not level.ends} - {""}
    matches = {n: _LABELLED_LINE.fullmatch(line) for n, line in text.lines.items() if line.strip()}
    openings = {n: (m.string[: m.start("label")], m["label"]) for n, m in matches.items() if m}
    uses = Counter(label for _, label in openings.values())
    names = {draft.name for draft in text.drafts}
    lost = set()
    for pair in pairwise(matches):
        if not set(pair) <= set(openings) or openings[pair[0]][0] != openings[pair[1]][0]:
            continue
        unknown = [number for number in pair if openings[number][1].casefold() not in labels]
        label = openings[unknown[0]][1] if len(unknown) == 1 else ""
        is_described = unknown and word_count(text.lines[unknown[0]]) > word_count(label) + 2
        if uses[label] == 1 and is_described and kind_of(label) == "name" and label not in names:
            lost.add(unknown[0])
    if lost:
        reason = "These lines stand among levels, and may be levels too. Give each a number."
        yield Doubt(reason, tuple(sorted(lost)))


def _scores_within_lines(text: AuditedText) -> Iterator[Doubt]:
    read = {end for level, _ in text.levels for end in level.ends}
    for number, line in text.lines.items():
        scores = {int(before or after) for before, after in _SCORE_IN_A_LINE.findall(line)}
        gives_several = len(scores) > 2 or (len(scores) > 1 and "=" in line)
        if gives_several and not text.levels:
            yield Doubt("This line gives several scores, and none became a level.", (number,))
        elif gives_several and scores - read and len(scores & read) > 1:
            yield Doubt("Only some of the scores in this line became levels.", (number,))


def _assumed_scale(text: AuditedText) -> Iterator[Doubt]:
    if not any(draft.has_assumed_scale for draft in text.drafts):
        return
    lines = tuple(
        number
        for number, line in text.lines.items()
        if _SPEAKS_OF_SCORES.search(line) or (_SCORE_COLUMN.search(line) and not text.levels)
        if not (text.ends_in_a_level(number) or (text.levels and OF_A_TOTAL.search(line)))
    )
    if lines:
        yield Doubt("No scale was found, although the text has numbers for scores.", lines)


def _gaps(text: AuditedText) -> Iterator[Doubt]:
    for draft in text.drafts:
        levels = sorted((level for level in draft.levels if level.ends), key=attrgetter("ends"))
        steps = [upper.ends[0] - lower.ends[-1] for lower, upper in pairwise(levels)]
        # Levels 1, 3 and 5 leave room on purpose, and so do 0, 5, 8 and 10.
        is_worst = bool(levels) and rank_of(levels[0].label) in (0, 1, 2)
        is_dense = steps.count(1) > 1 and steps.count(1) >= len(steps) - 1
        # A scale may rise by halves, but the numbers of sections, such as 2.1, are no scale.
        if draft.span()[0] % 0.5:
            reason = f"The lowest score would be {draft.span()[0]:g}. These may be no scores."
        elif is_dense and 2 in steps:
            missing = levels[steps.index(2)].ends[-1] + 1
            reason = f"There is a gap in the levels: {missing:g} is missing."
        elif len(draft.levels) == 1 < len(text.drafts) and text.has_shared_levels:
            reason = "Only one level was found for all the dimensions."
        elif len(steps) > 1 and draft.scale and levels[-1].ends[-1] < draft.scale[1]:
            reason = f"The scale goes up to {draft.scale[1]:g}, but no level has that score."
        elif set(steps) == {1} and levels[0].ends[0] > 1 and not (draft.scale or is_worst):
            reason = f"The levels start at {levels[0].ends[0]:g}. Lower ones may be missing."
        elif direction_of([level.label for level in levels]) < 0:
            reason = "The best level has the lowest score. Number the levels the other way round."
        else:
            continue
        yield Doubt(reason, text.lines_of_levels(draft))


def _scored_line(number: int, line: str) -> _ScoredLine | None:
    if match := _NUMBERED_LINE.fullmatch(line):
        after = match["after"].strip("*\"' ").casefold().rstrip("s")
        form = ((match["word"] or "").casefold(), after)
        return _ScoredLine(number, form, float(match["number"]), _opening_of(match["rest"]))
    match = _LABELLED_LINE.fullmatch(line)
    if match and rank_of(match["label"]) is not None:
        return _ScoredLine(number, ("", "grade"), None, letters_of(match["label"]))
    return None


def _opening_of(text: str) -> str:
    """Up to any separator, as a row's cells or a label and its text may be read apart."""
    without_unit = re.sub(rf"(?i)^\W*(?:{POINTS}|{LINKING_WORDS})\b", "", text)
    pieces = re.split(r"[|\t:(),;–—]| - ", without_unit)
    worded = (letters_of(p) for p in pieces if not re.fullmatch(rf"(?i)[\W\d]*{POINTS}\W*", p))
    return next(filter(None, worded), "")[: OPENING_LETTERS // 2]


def _runs_of(lines: dict[int, str]) -> list[list[_ScoredLine]]:
    runs: list[list[_ScoredLine]] = []
    latest: dict[tuple[str, str], list[_ScoredLine]] = {}
    for scored in filter(None, (_scored_line(n, line) for n, line in lines.items())):
        word, after = scored.form
        if word and not re.fullmatch(LEVEL_WORDS, word) and after not in (":", "=", "("):
            continue
        run = latest.get(scored.form)
        starts_again = run and scored.number == 1 and run[0].number == 1
        if not run or starts_again or scored.line - run[-1].line > _FURTHEST_APART:
            run = latest[scored.form] = []
            runs.append(run)
        run.append(scored)
    return [run for run in runs if len({(each.number, each.letters) for each in run}) > 1]


def _only_counts(run: list[_ScoredLine]) -> bool:
    """Steps, questions and sections are numbered too: upward, and as a plain list is."""
    word, after = run[0].form
    numbers = [scored.number for scored in run if scored.number is not None]
    if not numbers or re.fullmatch(LEVEL_WORDS, word) or numbers[0] < 1:
        return False
    is_plain = bool(word) or after in (".", ")", "|", "")
    return is_plain and all(later > earlier or later == 1 for earlier, later in pairwise(numbers))


RULES = (_runs_that_are_no_levels, _unknown_labels, _scores_within_lines, _assumed_scale, _gaps)
