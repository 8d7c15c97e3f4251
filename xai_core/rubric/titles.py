"""What a line would name if it were a heading, and what kind of thing that is."""

import re
from typing import Literal, NamedTuple

from xai_core.rubric.length import word_count
from xai_core.rubric.marks import POINTS, SEPARATOR, Scale, read_scale

# "name" may name a dimension. "names" announces several, "criteria" things to look for, "scale"
# the levels, "total" what is done with the scores afterwards, and "aside" what is not scored.
Kind = Literal["name", "names", "criteria", "scale", "total", "aside"]
DIMENSION_WORDS = (
    "dimension|competenc(?:e|y|ia)|compétence|kompetenz|criteri(?:on|o)|critère|kriterium"
    "|trait|skill|domain|behaviou?r|area|category|capability|aspect|metric|attribute|factor|axis"
)
# A heading is of one of these kinds only if all its words are among them, or are fillers.
_WORDS_OF_KIND: dict[Kind, set[str]] = {
    "total": set(
        "total totals threshold thresholds interpretation interpreting decision decisions "
        "recommendation recommendations verdict verdicts final overall aggregate aggregation "
        "composite passing hire summary calculation calculating formula weighted conversion "
        "letter outcome outcomes".split()
    ),
    "names": set(
        "dimensions competencies competences behaviours behaviors traits skills areas categories "
        "aspects metrics attributes axes factors dimensiones competencias compétences".split()
    ),
    "criteria": set(
        "criteria criterion indicators elements ideas look looking signal signals evidence "
        "checklist strong good correct must".split()
    ),
    "scale": set(
        "rubric rubrics scale scales scoring score scores rating ratings level levels anchor "
        "anchors grading grade grades band bands descriptors definition definitions description "
        "guide guideline guidelines guidance meaning legend marks marking points point scorecard "
        "label labels weight weights weighting range ranges measures".split()
    ),
}
_FILLERS = set(
    "a an the of for to and by per on in each all what how we it this our is are with key core "
    "main general detailed standard system table matrix sheet scheme works proficiency "
    "performance behavioral behavioural positive possible answer answers response responses "
    "candidate candidates interview panel looks like hiring pass fail result results quality "
    "evaluation assessment assess "
    "have haves demonstrate reference framework breakdown method methodology max maximum".split()
)
_NOT_SCORED = re.compile(
    r"\b(?:negative|contra.?indicators|flags?|warning|pitfalls|mistakes|anti.?patterns?|weak|poor"
    r"|incorrect|steps|instructions?|procedure|form|format|probes?|probing|notes?|questions?|tips"
    r"|examples?|samples?|overview|purpose|introduction|background|references|resources|appendix"
    r"|calibration|usage|rules|reminders?|important|input|output|template|contents|comments"
    r"|data set"
    r"|how to|when to|applicant details|changelog|license|see also|submission|deliverables)\b"
    r"|^(?:task|role|context|goal|objectives?|scope|name|date|version|author|source|process)$",
    re.I,
)
_DECLARED = re.compile(
    rf"(?:.{{0,30}}?[—–]\s*)?(?:{DIMENSION_WORDS})\s*(?:#?[\d.]+|(?<= )[A-Z])?\s*(?:[:—–]|- )\s*",
    re.I,
)
_NUMBERING = re.compile(r"(?:[A-Z]?\d{1,2}(?:\.\d+)*[.):]?|[A-Z][.)]|[IVX]+\.)\s+(?:[-–—] )?")
_WORTH = re.compile(
    rf"\s*[(\[][^()\[\]]*\d[^()\[\]]*[)\]]"
    rf"|(?:{SEPARATOR}|\s+)(?:weight:? ?)?"
    rf"(?:\d+ ?[-–] ?)?[\d.]+ ?(?:%|{POINTS})(?=\s*(?:$|[:–—]))",
    re.I,
)
_MOST_POINTS = re.compile(
    rf"(\d+(?:\.\d+)?) ?{POINTS}(?![a-z])|(?:max\.?:? |out of |\(\W*/ ?)(\d+)", re.I
)
# As a dimension is named, and a person or a level is not.
_QUALITY = re.compile(
    r"(?!experience|education|position|question|se\w*ion|iteration|sentence|rat|rank|dimension)"
    r"\w{2,}(?:[ts]ion|ity|ness|[ae]nc[ey]|acy|ment|ship|ing|ical|oral|tude|ture|ism|ledge|work)"
    r"|skills?|fit|content|grammar|style|tone|logic|depth|thesis|mechanics|conventions|syntax"
    r"|vocabulary|language|ideas|voice|delivery|impact|safety|empathy|focus|design|initiative"
)
_LONGEST_NAME_WORDS = 8


class Title(NamedTuple):
    name: str
    kind: Kind
    # What the line goes on to say after the name.
    rest: str = ""
    scale: Scale | None = None
    # As in "Style (20 points)": the most that it can earn, or else its weight.
    points: float | None = None
    # The text itself says that this is scored: "Competency: …", or a weight or scale beside it.
    is_declared: bool = False
    is_numbered: bool = False


def is_short(text: str) -> bool:
    return word_count(text) <= _LONGEST_NAME_WORDS and not text.endswith(tuple(".?,;!。？"))


def names_a_quality(name: str) -> bool:
    return any(map(_QUALITY.fullmatch, re.findall(r"\w+", name.casefold())))


def title_in(text: str, *, is_heading: bool = False) -> Title | None:
    """None for a line that opens with no name. `is_heading` where its markup makes it one."""
    text = re.sub(r"^[^\w(\[\"“'{<%$]+", "", text)
    numbering = _NUMBERING.match(text)
    text = text[numbering.end() :] if numbering else text
    declared = _DECLARED.match(text)
    if declared and (is_heading or is_short(_head_of(text[declared.end() :])[0])):
        text = text[declared.end() :] or text
    else:
        declared = None
    head, worth, rest = _head_of(re.sub(r"^\[[^][]*\d\] (?=\w)", "", text))
    if is_heading and not (worth or declared) and is_short(text):
        head = text.strip(" :")
        rest = ""
    opens_as_a_name = head[:1].isalpha() and (not head[0].islower() or " " not in head)
    if not head or not (is_heading or (is_short(head) and opens_as_a_name)):
        return None
    scale = read_scale(f"scale {worth}")
    most = _MOST_POINTS.search(worth)
    points = float(most[1] or most[2]) if most else None
    kind = "name" if declared else kind_of(head)
    is_weighted = bool(scale or points or re.search(r"%|weight|[×x] ?\d", worth, re.I))
    if is_weighted and kind == "aside":
        kind = "name"
    return Title(head, kind, rest, scale, points, bool(declared) or is_weighted, bool(numbering))


def _head_of(text: str) -> tuple[str, str, str]:
    """The name, what it is worth, and the rest."""
    worth = _WORTH.search(text)
    separator = re.search(SEPARATOR, text)
    if worth and (not separator or worth.start() <= separator.start()):
        rest = re.sub(rf"^{SEPARATOR}", "", text[worth.end() :])
        return text[: worth.start()].strip(), worth[0], rest.strip()
    if separator:
        rest = text[separator.end() :].strip()
        blank_to_fill = re.fullmatch(r"[\W_]*/ ?(\d+)\W*", rest)
        if blank_to_fill:
            return text[: separator.start()].strip(), f"out of {blank_to_fill[1]}", ""
        if re.fullmatch(r"[01] ?[-–] ?\d+", rest):
            return text[: separator.start()].strip(), rest, ""
        return text[: separator.start()].strip(), worth[0] if worth and is_short(rest) else "", rest
    return text.strip(), "", ""


def kind_of(name: str) -> Kind:
    words = set(re.findall(r"[^\W\d_]+", re.sub(r"\(.*\)", "", name).casefold()))
    if not words or re.match(r"(?i)rubric for ", name):
        return "scale"
    if words <= _FILLERS.union(*_WORDS_OF_KIND.values()):
        for kind, telling_words in _WORDS_OF_KIND.items():
            if words & telling_words:
                return kind
    if read_scale(name) or (len(words) == 1 and words <= {"evaluation", "assessment"}):
        return "scale"
    return "aside" if _NOT_SCORED.search(name) else "name"
