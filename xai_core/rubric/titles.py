"""What a rubric's headings announce."""

import re
from typing import Literal

from xai_core.rubric.blocks import Line
from xai_core.rubric.headings import read_scale, without_scale

# "name" names a dimension, "names" lists several, and "neutral" says nothing of what follows.
Kind = Literal["name", "names", "indicators", "aside", "neutral"]
DIMENSION_WORDS = (
    "dimension|competenc(?:e|y|ia)|compétence|kompetenz|criteri(?:on|o)|critère|kriterium"
    "|trait|skill|domain|behaviou?r|area|category|capability|aspect"
)
_NAMED = re.compile(rf"(?i)(?:.{{0,30}}?[—–]\s*)?(?:{DIMENSION_WORDS})\s*\d*\s*(?:[:—–]|- )\s*")
_KINDS: dict[Kind, str] = {
    "aside": r"negative (?:indicators|behaviou?rs|evidence)|contra.?indicators|red flags"
    r"|warning signs|(?:an? )?(?:weak|poor|incorrect) (?:answer|response|candidate)s?(?: \w+)?"
    r"|(?:\w+ )?(?:steps|instructions|procedure|form|format|probes|notes?|questions)(?: \(.*\))?",
    "names": r"(?:\w+ )?(?:behaviou?rs|competenc(?:ie|e)s|dimensions|traits|skills|areas)"
    r"(?: \w+)?",
    "indicators": r"(?:positive |behaviou?ral )?indicators|key (?:elements|points|ideas)"
    r"|(?:what to )?look(?:ing)? for|(?:\w+ )?criteria"
    r"|(?:an? |possible )?(?:strong|good|correct) (?:answer|response|candidate)s?(?: \w+)?",
    "neutral": r"(?:scoring |rating |score |proficiency )?(?:rubrics?(?: for .*)?|scale|levels"
    r"|guide|scoring|scores|ratings?|anchors|definition|description)",
}
_LONGEST_WORDS = 8


def _is_short(text: str) -> bool:
    return len(text.split()) <= _LONGEST_WORDS and not text.endswith((".", "?", ",", ";", "!"))


def names_a_dimension(text: str) -> bool:
    """As in "Competency: Teamwork". With a sentence after the colon, it is a criterion."""
    named = _NAMED.match(text)
    return bool(named and text[named.end() :] and _is_short(text[named.end() :]))


def without_lead(text: str) -> str:
    named = _NAMED.match(text) or re.match(r"(?i)(?:definition|description|criteria)\s*:\s*", text)
    return text[named.end() :] if named and text[named.end() :] else text


def is_heading(line: Line) -> bool:
    """By its own look. What follows it decides whether it heads anything."""
    return (
        line.is_title
        or names_a_dimension(line.text)
        or (_is_short(line.text) and not line.text[0].islower())
    )


def title_of(heading: str) -> tuple[str, Kind]:
    name = without_scale(without_lead(heading)).strip(" :")
    if names_a_dimension(heading):
        return name, "name"
    kind = next((kind for kind, sign in _KINDS.items() if re.fullmatch(sign, name, re.I)), None)
    return name, kind or ("neutral" if read_scale(name) or not name else "name")
