"""A level's descriptor as criteria: single things that one sentence of an answer can show."""

import re
from collections.abc import Iterator

from xai_core.rubric.dimension import Criterion, Dimension
from xai_core.rubric.statements import TESTS_KNOWLEDGE, plan_for
from xai_core.text.units import sentences
from xai_core.text.verbs import is_rubric_verb

_SUBJECT = re.compile(
    r"(?i)(?:the |a |an )?(?:candidate|applicant|interviewee|speaker|student|answer|response|they)"
    r" (?:will |should )?"
)
_JOINT = re.compile(r"([;,] (?:and |or |but )?(?:then )?| (?:and|or|but) (?:then )?)")
_ADVERB = re.compile(r"(?:\w+ly|always|also|never|often|then|only)\s+")
_OWN_SUBJECT = re.compile(
    r"(?i)(?:the|an? (?:answer|response)) "
    r"|(?:\S+ ){1,4}(?:is|are|was|were|has|have|will|should|must)\b"
)
# In a list of acts, unlike the "risks" of "weighs costs, risks and benefits".
_LISTED_ACT = re.compile(r"[a-z]{3,}[^\Wsu]s (?!(?:and|or|of|are|were|that|in)\b)\w")
_SHORTEST, _LONGEST_LABEL = 2, 2


def criteria_of(dimension: Dimension) -> tuple[Criterion, ...]:
    """What the best level asks for, and then what marks the worst."""
    if dimension.criteria:
        return dimension.criteria
    plan, low, high = plan_for(dimension), dimension.low, dimension.high
    if plan.needed or not plan.lines:
        best = list(plan.statements)
    elif any(line in dimension.description for line in plan.lines):
        best = [claim for statement in plan.statements for claim in claims_in(statement)]
    else:
        best = [claim for line in plan.lines for claim in claims_in(line)]
    worst = min(dimension.levels, key=lambda level: level.score, default=None)
    is_described = worst and len(dimension.levels) > 1 and len(worst.descriptor.split()) > 1
    against = claims_in(worst.descriptor) if worst and is_described and not plan.needed else []
    return (
        *(Criterion(text=text, level=high) for text in dict.fromkeys(best)),
        *(Criterion(text=text, level=low) for text in dict.fromkeys(against) if text not in best),
    )


def lists_behaviours(dimension: Dimension) -> bool:
    """As opposed to facts that an answer must state, or a quality of its whole."""
    acts = [own.text for own in criteria_of(dimension) if own.level > dimension.low]
    done = [
        text for text in acts if text.startswith("The speaker") and not TESTS_KNOWLEDGE.match(text)
    ]
    is_own = bool(dimension.criteria)
    return is_own or (
        len(done) > 1
        and 2 * len(done) >= len(acts)
        and not plan_for(dimension).needed
        and "describes" not in done[0][:22]
    )


def claims_in(descriptor: str) -> list[str]:
    lines = [line.strip(" -*•") for line in re.split("[\n•]", descriptor) if line.strip(" -*•")]
    # A title stands above the level's own list.
    if len(lines) > 1 and not lines[0].endswith("."):
        lines = lines[lines[1].endswith(".") or not _acts(_without_subject(lines[0])) :]
    parts = (line[start:end] for line in lines for start, end in sentences(line))
    wholes = [_without_subject(whole.rstrip(".")) for whole in parts]
    # So does a label, such as "Highly effective."
    if len(wholes) > 1 and len(wholes[0].split()) <= _LONGEST_LABEL and not _acts(wholes[0]):
        wholes = wholes[1:]
    return [
        _claim(part, is_act=_acts(whole) and bool(_LISTED_ACT.match(part)))
        for whole in wholes
        for part in _parts(whole)
        if part
    ]


def _without_subject(text: str) -> str:
    subject = _SUBJECT.match(text)
    return text[subject.end() :] if subject and _acts(text[subject.end() :]) else text


def _acts(text: str) -> bool:
    """Whether it opens with what someone does."""
    adverb = _ADVERB.match(text.lower())
    words = text[adverb.end() if adverb else 0 :].split()
    return bool(words) and is_rubric_verb(words[0], words[1] if len(words) > 1 else "")


def _parts(sentence: str) -> Iterator[str]:
    """Verbs part a list of acts. Commas part a list of things."""
    first, *rest = _JOINT.split(sentence)
    of_acts, current = _acts(first), first
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        bare, is_marked = _without_subject(piece), joint[0] in ",;"
        if of_acts:
            is_new = (
                _acts(bare)
                or (is_marked and _LISTED_ACT.match(bare))
                or joint[0] == ";"
                or (is_marked and _OWN_SUBJECT.match(piece) and "and" in joint)
            )
        else:
            is_new = joint[0] == ";" or (
                is_marked
                and not _OWN_SUBJECT.match(first)
                and (len(piece.split()) >= _SHORTEST or "and" in joint)
            )
        if is_new and len(current.split()) >= _SHORTEST:
            yield current
            current = bare
        else:
            current += joint + piece
    yield current


def _claim(part: str, *, is_act: bool) -> str:
    if _acts(part) or is_act:
        return f"The speaker {part[0].lower()}{part[1:]}."
    if _OWN_SUBJECT.match(part):
        return f"{part[0].upper()}{part[1:]}."
    return f"The speaker describes {part[0].lower()}{part[1:]}."
