"""Recognise how people name a level or a scale."""

import re
from dataclasses import dataclass, replace

# Ranks only put named levels in order; they are never scores.
_RANKS = {
    0: "unacceptable, very poor, no evidence, not demonstrated, absent, none, missing",
    1: "poor, unsatisfactory, inadequate, insufficient, fail, incorrect, no, not met, "
    "does not meet, does not meet expectations, ineffective, beginning, novice, low, bad, "
    "no credit, very weak",
    2: "weak, below average, below expectations, needs improvement, needs work, limited, "
    "marginal, emerging, minimal",
    3: "fair, developing, basic, partial, partly met, partially met, partially correct, "
    "partially meets, approaching, approaching expectations, partial credit, beginner",
    4: "average, adequate, acceptable, satisfactory, competent, moderate, medium, intermediate, "
    "meets, meets expectations, met, pass, correct, yes",
    5: "good, proficient, effective, above average, accomplished, full credit",
    6: "very good, strong, high, advanced, exceeds, exceeds expectations, highly effective",
    7: "excellent, superior, very strong, expert",
    8: "outstanding, exceptional, exemplary, distinguished",
}
RANK_OF_LABEL = {label: rank for rank, labels in _RANKS.items() for label in labels.split(", ")}

_NUMBER = r"[-+]?\d{1,3}(?:[.,]\d{1,2})?"
_SPAN = rf"(?P<first>{_NUMBER})%?(?:\s*(?:-|–|—|to)\s*(?P<last>\d{{1,3}})%?(?![\w-]))?"
_POINTS = r"(?:\s*(?P<unit>points?|pts?|marks?|stars?)\b)?"
_PREFIX = r"(?:(?P<prefix>level|score|band|rating|grade|award|give)(?:\s+(?:of|point|a))?:?\s*)?"
_SEPARATOR = r"(?:\s*[=:|–—]\s*|\s+-+\s*|-\s+|\t+)"
_LABEL = "|".join(sorted(RANK_OF_LABEL, key=len, reverse=True))

_NUMBERED = re.compile(
    rf"[(\[]?{_PREFIX}{_SPAN}{_POINTS}(?:\s*\((?P<label>[^)]{{1,40}})\))?"
    rf"(?:[)\]]?(?P<separator>{_SEPARATOR}|[.)\]](?:\s+|$)|$)|\s+)(?P<rest>.*)",
    re.I | re.S,
)
_LABEL_THEN_NUMBER = re.compile(
    rf"(?P<label>[^\W\d][\w /]{{1,30}}?)\s*[(\[]{_SPAN}{_POINTS}[)\]]"
    rf"(?:{_SEPARATOR}|\s+|$)(?P<rest>.*)",
    re.I | re.S,
)
_LABELLED = re.compile(
    rf"(?P<label>{_LABEL})(?: (?:answers?|responses?))?(?:{_SEPARATOR}|$)(?P<rest>.*)", re.I | re.S
)
_SCALE = re.compile(
    r"(?:scale|range|scored?|rated?|rating|marks?)\b[^\d\n.]{0,60}?"
    r"(?P<low>-?\d{1,3})(?:\s*\([^)]*\))?\s*(?:-|–|/|to|and|or)\s*(?P<high>\d{1,4})\b"
    r"|\b(?P<low2>\d{1,3})\s*(?:-|–|to)\s*(?P<high2>\d{1,4})\s+(?:point\s+)?scale"
    r"|(?:scored?|marked|marks?|rated?)\b[^\d\n.]{0,30}out of (?P<most>\d{1,4})\b",
    re.I,
)
_NUMBERS_OTHER_THINGS = re.compile(
    r"q|questions?|steps?|part|section|item|task|example|domain|dimension|criterion|competency|trait"
    r"|skill|area|round|stage|week|years?|page|table|note|pregunta|paso|frage|schritt|in|at|the|an?",
    re.I,
)
_BRACKETED_SCALE = re.compile(r"\s*\((-?\d{1,3})\s*(?:-|–|/|to)\s*(\d{1,4})(?: points)?\)")


@dataclass(frozen=True)
class LevelLine:
    """A level as written. A band such as 90-100 has two ends; a named level may have none."""

    ends: tuple[float, ...]
    label: str
    text: str
    could_be_list_item: bool = False

    def extended(self, more: str) -> "LevelLine":
        return replace(self, text=f"{self.text}\n{more}".strip())


def read_level(line: str) -> LevelLine | None:
    """The level that this line or cell starts, if it starts one."""
    if match := _NUMBERED.fullmatch(line):
        named = bool(match["prefix"] or match["unit"] or match["label"])
        label, text = match["label"] or "", match["rest"]
        if named or match["separator"] is not None or text[:1].isupper():
            if not label and (inner := _LABELLED.fullmatch(text)):
                label, text = inner["label"], inner["rest"]
            listed = not (named or label) and (match["separator"] or "").strip() in (".", ")")
            return LevelLine(_ends(match), label, text.strip(), listed)
    match = _LABEL_THEN_NUMBER.fullmatch(line)
    # "Clarity (1-5): …" is a dimension with its scale, where "F (0-59): …" is a band.
    is_scale = match and match["last"] and match["first"] in ("0", "1") and len(match["label"]) > 2
    if match and (match["label"].lower() in RANK_OF_LABEL or (match["rest"] and not is_scale)):
        return LevelLine(_ends(match), match["label"], match["rest"].strip())
    if match := _LABELLED.fullmatch(line):
        return LevelLine((), match["label"], match["rest"].strip())
    return None


def level_after_any_word(line: str) -> tuple[str, LevelLine] | None:
    """As in "Nivel 4: …" or "4 Punkte: …", with that word."""
    if match := re.fullmatch(r"([^\W\d]{1,12}) ?(\d.*)", line) or re.fullmatch(
        r"(?=\d+ ?([^\W\d]{1,12})\b)(.*)", line
    ):
        rest = match[2] if line.startswith(match[1]) else match[2].replace(match[1], "", 1)
        level = (
            None
            if _NUMBERS_OTHER_THINGS.fullmatch(match[1])
            else read_level(f"Level {rest}".replace("：", ": "))
        )
        return (match[1].casefold(), level) if level else None
    return None


def scaled_name(line: str) -> tuple[str, str] | None:
    """The heading and the description in "Clarity (1-5) - how easy it is to follow"."""
    match = re.fullmatch(
        rf"([^\W\d][\w &/-]{{0,50}}?{_BRACKETED_SCALE.pattern}){_SEPARATOR}(.+)", line
    )
    return (match[1], match.groups()[-1]) if match else None


def _ends(match: re.Match[str]) -> tuple[float, ...]:
    ends = filter(None, [match["first"], match["last"]])
    return tuple(sorted(float(end.replace(",", ".")) for end in ends))


def read_scale(text: str) -> tuple[float, float] | None:
    """A scale that the text states, as in "rate from 1 to 7" or "Clarity (0-10)"."""
    if match := _SCALE.search(text):
        low = match["low"] or match["low2"] or 0
        high = match["high"] or match["high2"] or match["most"]
    elif match := _BRACKETED_SCALE.search(text):
        low, high = match.groups()
    else:
        return None
    return (float(low), float(high)) if float(low) < float(high) else None


def without_scale(heading: str) -> str:
    return _BRACKETED_SCALE.sub("", heading)
