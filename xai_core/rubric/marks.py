"""How people write a level's score, or state a scale.

Many lines look like a level. Whether one is a level is settled by its neighbours, in `ladders`.
"""

import re
from dataclasses import dataclass, replace

from xai_core.rubric.grades import rank_of

Scale = tuple[float, float]

POINTS = r"(?:points?|pts?\.?|marks?|stars?|punt[oi]s?|punkte?|pontos?|балл\w*|分|点|점)"
LEVEL_WORDS = "level|score|band|rating|grade|award|give|assign|nivel|nível|niveau|livello|stufe|l"
LINKING_WORDS = "is|means|being|if|for|when|indicates"
_NUMBER = r"[-+]?\d{1,3}(?:[.,]\d{1,2})?(?!\d|:\d\d)"
_SPAN = (
    rf"(?P<below>[<≤]=? ?|below |under )?(?:[≥>]=? ?)?(?P<first>{_NUMBER})%?"
    rf"(?:\s*(?:-|–|—|~|to)\s*(?P<last>{_NUMBER})%?(?!-))?(?:\+| ?/ ?\d+)?"
    rf"(?:\s*(?P<unit>{POINTS})(?![a-z]))?"
)
SEPARATOR = r"(?:\s*(?:[=:：|–—→]|->|=>)\s*|\s+-+\s*|-\s+)"
_NUMBER_FIRST = re.compile(
    rf"[^\w<≤+-]*(?:(?P<word>[^\W\d]{{1,12}}?)(?: (?:of|point|a|level))?(?: ?[:=])? ?)??{_SPAN}"
    rf"[)\]\"]?(?:\s*\((?P<label>[^)]{{1,60}})\))?"
    rf"(?P<separator>{SEPARATOR}|-(?=(?-i:[A-Z]))|(?<![)\]])\.(?:\s+|$)"
    rf"|$| (?:{LINKING_WORDS}) |\s+)"
    r"(?P<rest>.*)",
    re.I | re.S,
)
_LABEL_FIRST = re.compile(
    rf"\W*(?P<label>[^\W\d][\w /+'’-]{{0,40}}?)"
    rf"(?:\s*(?P<bracket>[(\[])(?:(?:{LEVEL_WORDS}):? ?)?|{SEPARATOR}| ){_SPAN}(?(bracket)[)\]])"
    rf"(?:{SEPARATOR}|\.?$|(?(bracket)[\s-]+|(?!)))(?P<rest>.*)",
    re.I | re.S,
)
_LABEL_ALONE = re.compile(
    rf"\W*(?P<label>[^\W\d][\w /+'’-]{{0,40}}?)(?:\s*\([^)]*\))?"
    rf"(?:{SEPARATOR}|[^\w.]*$)(?P<rest>.*)",
    re.S,
)
_COUNTS_OTHER_THINGS = re.compile(
    r"q|questions?|steps?|part|section|item|task|example|domain|dimension|criterion|competency|trait"
    r"|skill|area|round|stage|phase|week|day|years?|page|table|note|rule|in|at|the|an?|v|version",
    re.I,
)
_RANGE = r"(?P<low>-?\d{1,3}(?:\.\d+)?)(?:\s*\([^)]*\))?\s*(?:-|–|—|to|and|or)\s*"
_RANGE += r"(?P<high>\d{1,4}(?:\.\d+)?)\b(?!\s*(?:%|sentences|words|minutes|min\b|years|lines))"
_STATED_SCALES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b(?:scale|range|scor(?:e[ds]?|ing)|rated?|rating|graded?|marks?|integer|number)\b"
        rf"[^\d\n.]{{0,80}}?{_RANGE}",
        rf"(?<![\w.]){_RANGE}\s+(?:point\s+|rating\s+|likert\s+)?(?:scale|each|per|for each)\b",
        rf"[(\[]{_RANGE}(?: {POINTS})?(?: each)?(?:[)\]]|[,;] )",
        r"\b(?:scored?|marked|marks?|rated?)\b[^\d\n.]{0,30}out of (?P<high>\d{1,4})\b",
        rf"(?<![\w.-])(?P<high>\d{{1,3}}) {POINTS} each\b",
    )
]


@dataclass(frozen=True)
class LevelLine:
    """A level as written. A band such as 90-100 has two ends; a named level may have none."""

    ends: tuple[float, ...]
    label: str = ""
    text: str = ""
    # How its score is written. The levels of one scale are written alike.
    form: str = ""
    # Written as an item of any list may be: "2." or "Part 2".
    could_be_list_item: bool = False

    @property
    def wording(self) -> str:
        return f"{self.label} {self.text}"

    def extended(self, more: str) -> "LevelLine":
        return replace(self, text=f"{self.text}\n{more}".strip())


def read_level(line: str) -> LevelLine | None:
    """The level that this line or cell would start."""
    line = line.replace("−", "-")
    labelled = _label_then_number(line)
    if labelled and rank_of(labelled.label) is not None and labelled.label.casefold() != "below":
        return labelled
    return _number_first(line) or labelled or _label_alone(line)


def _number_first(line: str) -> LevelLine | None:
    match = _NUMBER_FIRST.fullmatch(line)
    if not match or _COUNTS_OTHER_THINGS.fullmatch(match["word"] or ""):
        return None
    word = (match["word"] or "").casefold()
    text = match["rest"].strip()
    is_level_word = bool(re.fullmatch(LEVEL_WORDS, word))
    is_announced = is_level_word or bool(match["unit"])
    opens_a_sentence = not match["separator"].strip() and text[:1].islower()
    is_bracketed = line[: match.start("separator")].endswith((")", "]"))
    if opens_a_sentence and not (is_announced or is_bracketed):
        return None
    label = match["label"] or ""
    is_listed = bool(re.match(r"\(?\d+[.)](?!\d)", line))
    if not label and (graded := _label_alone(text)):
        label = graded.label
        text = graded.text
    could_be_list_item = not is_announced and (is_listed or bool(word))
    form = "listed" if is_listed else f"{word} number"
    return LevelLine(_ends(match), label, text, form, could_be_list_item)


def _label_then_number(line: str) -> LevelLine | None:
    match = _LABEL_FIRST.fullmatch(line)
    if not match:
        return None
    return LevelLine(_ends(match), match["label"].strip(), match["rest"].strip(), "scored label")


def _label_alone(line: str) -> LevelLine | None:
    match = _LABEL_ALONE.fullmatch(line)
    if not match or rank_of(match["label"]) is None:
        return None
    return LevelLine((), match["label"].strip(), match["rest"].strip(), "label")


def _ends(match: re.Match[str]) -> tuple[float, ...]:
    written = filter(None, [match["first"], match["last"]])
    ends = sorted(float(end.replace(",", ".")) for end in written)
    return (0.0, ends[-1]) if match["below"] else tuple(ends)


def read_scale(text: str) -> Scale | None:
    """A scale that the text states, as in "rate from 1 to 7" or "Clarity (0-10)"."""
    for pattern in _STATED_SCALES:
        if match := pattern.search(text):
            low = float(match.groupdict().get("low", 0))
            high = float(match["high"])
            return (low, high) if low < high and low <= 1 and not low % 1 else None
    return None
