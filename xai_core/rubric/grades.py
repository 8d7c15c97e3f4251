"""Words that say how good an answer is. They put levels in order, and are never scores."""

import re

_GRADES = {
    0: "unacceptable, very poor, very bad, very low, no evidence, not demonstrated, absent, none, "
    "missing, strong no, strong no hire, definitely not, no marks, not observed, terrible, "
    "horrible",
    1: "poor, unsatisfactory, inadequate, insufficient, fail, failing, incorrect, no, not met, "
    "does not meet, ineffective, beginning, novice, low, bad, no credit, very weak, no hire, "
    "starting, not yet, not enough, fails, incomplete, deficient, wrong, awareness, lowest, "
    "worst, not achieved",
    2: "weak, below average, below, needs improvement, needs work, limited, marginal, emerging, "
    "minimal, lean no, lean no hire, leaning no, leaning no hire, junior, needs development",
    3: "fair, developing, basic, partial, partly met, partially met, partially correct, "
    "partially meets, approaching, approaches, partial credit, beginner, growing, borderline, "
    "mixed, apprentice, progressing, mediocre, partially",
    4: "average, adequate, acceptable, satisfactory, competent, moderate, medium, intermediate, "
    "meets, met, pass, correct, lean yes, lean hire, leaning yes, leaning hire, mid, mid level, "
    "achieved, expanding, meeting, ok, okay, sufficient, neutral",
    5: "good, proficient, effective, above average, accomplished, full credit, full marks, yes, "
    "hire, solid, fluent, complete, senior, above, skilled, merit, extending",
    6: "very good, strong, high, advanced, exceeds, highly effective, great, staff",
    7: "excellent, superior, very strong, very high, expert, strong yes, strong hire, mastery, "
    "mastering, master, exceeding, excellence, distinction",
    8: "outstanding, exceptional, exemplary, distinguished, perfect, best, highest, principal, "
    "amazing, exemplifying",
}
_RANK_OF_GRADE = {grade: rank for rank, grades in _GRADES.items() for grade in grades.split(", ")}
_GRADED_THING = re.compile(
    r"^(?:an?|pretty|fairly|quite) "
    r"| (?:answers?|responses?|candidates?|expectations?|standards?|performance|quality)$"
)
_SHORTFALL = re.compile(
    r"\b(?:no|not|never|none|nothing|without|fails?|lacks?|little|poor(?:ly)?|ignores?|avoids?"
    r"|denies|irrelevant|unclear|weak|unable|cannot|incorrect|wrong)\b|n['’]t",
    re.I,
)
_PROHIBITION = re.compile(r"do not|don['’]t|never ", re.I)
_LETTER_GRADE = re.compile(r"(?P<word>(?i:grade|band|level) )?(?P<letter>[A-J])[+-]?")


def rank_of(label: str) -> int | None:
    """Higher for a better grade, and None for words that are no grade."""
    lettered = _LETTER_GRADE.fullmatch(label)
    if lettered and lettered["word"]:
        return ord("J") - ord(lettered["letter"])
    words = " ".join(re.findall(r"[^\W\d_]+", label.casefold()))
    if words in _RANK_OF_GRADE:
        return _RANK_OF_GRADE[words]
    # "Good to fair" lies between two grades, and "Below basic" under one.
    ends = [_RANK_OF_GRADE.get(end) for end in re.split(r" (?:to|or) ", words)]
    if len(ends) == 2 and ends[0] is not None and ends[1] is not None:
        return (ends[0] + ends[1]) // 2
    if words.startswith("below ") and (above := _RANK_OF_GRADE.get(words.removeprefix("below "))):
        return above - 1
    if "/" in label:
        return rank_of(label.partition("/")[0])
    return _RANK_OF_GRADE.get(_GRADED_THING.sub("", words))


def grade_within(heading: str) -> str:
    """The first grade among its words, as in "What a strong answer shows". Empty if it has none."""
    words = re.findall(r"[^\W\d_]+", heading)
    spans = ((start, start + size) for start in range(len(words)) for size in (3, 2, 1))
    phrases = (" ".join(words[start:end]) for start, end in spans)
    return next((phrase for phrase in phrases if phrase.casefold() in _RANK_OF_GRADE), "")


def is_letter_grade(label: str) -> bool:
    return bool(_LETTER_GRADE.fullmatch(label))


def direction_of(labels: list[str]) -> int:
    """1 if the labels go from worse to better, -1 if the other way, and 0 if they do not tell."""
    ranks = [rank for label in labels if (rank := rank_of(label)) is not None]
    if len(ranks) < 2 or 2 * len(ranks) < len(labels) or ranks[0] == ranks[-1]:
        return 0
    return 1 if ranks[0] < ranks[-1] else -1


def falls_short(descriptor: str) -> bool:
    return bool(_SHORTFALL.search(descriptor)) and not _PROHIBITION.match(descriptor)
