"""Columns that say what became of a candidate: hired or not, and how well they did later."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from xai_core.base.names import folded
from xai_core.data.intake import strays
from xai_core.files.columns import as_number, is_blank, is_number
from xai_core.files.guess import Guess
from xai_core.files.headers import Header, Words, spellings

_YES = (
    "yes y true t x ✓ ja oui si sí hire hired offer offered accepted selected admitted pass "
    "passed successful retained stayed promoted"
)
_NO = "no n false f nein non reject rejected declined fail failed unsuccessful"
_ANSWERS = {
    **dict.fromkeys(_YES.split(), "1"),
    **dict.fromkeys(_NO.split(), "0"),
    **{f"{no} {yes}": "0" for no in ("no", "not") for yes in _YES.split()},
}
_LATER = re.compile(
    r"\b(?:performance|perf|outcomes?|hired?|offer(?:ed)?|selected|admitted|retained|retention"
    r"|stayed|turnover|attrition|tenure|promoted|promotion|probation|appraisal|gpa|kpi|sales"
    r"|productivity|supervisors?|supervisory|(?:line )?managers?"
    r"|(?:hiring|final|selection) decision"
    r"|(?:\d+|six|twelve|first|one) (?:m|mo|months?|days?|years?|yr))\b"
)
# These make it a score of the interview, or bookkeeping: "Performance, rater 1", "Hire date".
_NOT_LATER = re.compile(
    r"\b(?:interview|interviewer|hiring manager|assessor|marker|grader|judge|scorer|predicted"
    r"|gpt|llm|ai|model|date|id|name|experience|previous|prior|(?:q|r|rater) \d+)\b"
)
# What an outcome's name may also hold. Any other word may be part of a competency's name.
_BESIDE = frozenset(
    "a after annual at average by decision end final first flag in job later made manager mean n "
    "no of on overall passed post rating review s score status still the to was work y year "
    "yes".split()
)
_LONGEST_NAME = 7


def outcome_columns(guess: Guess) -> list[str]:
    """A column that names an item or a dimension is a score, and so is one that differs
    between most candidates' rows.
    """
    dimensions = [name for names in guess.items.values() for name in names]
    of_interview = spellings([*guess.items, *dimensions])
    return [
        name
        for name in guess.free
        if name not in guess.table.points
        and not (guess.table.is_nested and "." in name)
        and _is_outcome_column(name, guess.filled[name])
        and not _names_a_score(name, of_interview)
        and not _differs_within_candidates(guess, name)
    ]


def _names_a_score(column: str, of_interview: Mapping[Words, str]) -> bool:
    """With a dimension called Performance, "Job performance" is still an outcome."""
    names, rest = Header(column).pick(of_interview)
    return bool(names) and not rest.has(("job", "later", "month", "months", "supervisor"))


def _differs_within_candidates(guess: Guess, name: str) -> bool:
    ids = guess.columns_of("candidate")
    if not ids:
        return False
    rows = zip(guess.cells[ids[0]], guess.cells[name], strict=True)
    values = Counter(who for who, cell in set(rows) if not is_blank(cell))
    return 4 * sum(count > 1 for count in values.values()) > len(values)


def _is_outcome_column(name: str, filled: Collection[str]) -> bool:
    words = Header(name).words
    text = " ".join(words)
    if len(words) > _LONGEST_NAME or _NOT_LATER.search(text) or not _LATER.search(text):
        return False
    readable = sum(is_number(cell) or folded(cell) in _ANSWERS for cell in filled)
    return 2 * readable > len(filled)


def doubt_about_outcome(name: str) -> str:
    """Empty where the name can mean nothing else, as "Customer retention" can."""
    text = " ".join(Header(name).words)
    others = _LATER.sub("", text).split()
    # A manager may have sat on the panel.
    is_only_a_managers = set(_LATER.findall(text)) <= {"manager", "managers"}
    if not is_only_a_managers and all(word in _BESIDE or word.isdigit() for word in others):
        return ""
    return "Is it a rating of the interview, or of how the candidate did later?"


def read_outcomes(filled: Collection[str]) -> dict[str, str | None]:
    """Each cell as a number in text, or None if it is neither a number nor a yes or no."""
    numbers = [cell for cell in filled if is_number(cell)]
    values = np.array([as_number(cell) for cell in numbers])
    is_code = strays(values.tolist(), None)
    outcomes = {cell: _ANSWERS.get(folded(cell)) for cell in filled}
    for cell, value, is_missing in zip(numbers, values, is_code, strict=True):
        outcomes[cell] = None if is_missing else f"{value:.15g}"
    return outcomes
