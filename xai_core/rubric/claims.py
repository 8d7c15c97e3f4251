"""A level's descriptor as claims: single things that one sentence of an answer can show."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xai_core.rubric.length import word_count
from xai_core.text.units import sentences
from xai_core.text.verbs import is_rubric_verb

_SUBJECT = re.compile(
    r"(?i)(?:the |a |an )?(?:candidate|applicant|interviewee|speaker|student|answer|response|they)"
    r" (?:will |should )?"
)
_JOINT = re.compile(
    r"([;,] (?:and |or |but |though |although )?(?:then )?| (?:and|or|but) (?:then )?)"
)
_ADVERB = re.compile(r"(?:\w+ly|always|also|never|often|seldom|sometimes|then|only)\s+")
_OWN_SUBJECT = re.compile(
    r"(?i)(?:the|an? (?:answer|response)) "
    r"|(?:\S+ ){1,4}(?:is|are|was|were|has|have|will|should|must)\b"
)
# In a list of acts, unlike the "risks" of "weighs costs, risks and benefits".
_LISTED_ACT = re.compile(r"(?i)[a-z]{3,}(?:[^\Wsu]s|sses) (?!(?:and|or|of|are|were|that|in)\b)\w")
# "Takes part in or conceals fraud" is one claim, as its first half cannot stand alone.
_UNFINISHED = re.compile(r".* (?:to|with|for|of|part in|on|from|at)$")
_QUALIFIES = re.compile(r"with(?:out)? ")
_CONCEDES = re.compile(r"(?i)\b(?:but|though|although|however)\b")
_DENIES = re.compile(r"(?i)(?:(?:does|do|did|may|is) not|cannot|no|never|seldom|rarely)\b")
_FEWEST_WORDS = 2
_LONGEST_LABEL = 2


class Claim(NamedTuple):
    """A sentence about the answer that a model can judge true or false."""

    text: str
    # In "Plans ahead but does not follow up", the first claim is conceded and the second is the
    # reservation.
    is_conceded: bool
    is_reservation: bool


def claims_in(descriptor: str) -> list[Claim]:
    claims = []
    for sentence in _sentences_of(descriptor):
        parts = [(joint, part) for joint, part in _parts(sentence) if part.strip()]
        turn = next((at for at, (joint, _) in enumerate(parts) if _CONCEDES.search(joint)), None)
        for at, (_, part) in enumerate(parts):
            is_act = _lists_acts(sentence) and bool(_LISTED_ACT.match(part))
            is_past_turn = turn is not None and at >= turn
            claim = Claim(
                _as_sentence(part, is_act=is_act),
                is_conceded=turn is not None and at < turn,
                is_reservation=is_past_turn or bool(_DENIES.match(part)),
            )
            claims.append(claim)
    return claims


def _sentences_of(descriptor: str) -> list[str]:
    """Without their subjects, and without a title or a label such as "Highly effective."."""
    lines = [line.strip(" -*•") for line in re.split("[\n•]", descriptor) if line.strip(" -*•")]
    if len(lines) > 1 and not lines[0].endswith("."):
        is_title = lines[1].endswith(".") or not _opens_with_act(_without_subject(lines[0]))
        lines = lines[1:] if is_title else lines
    pieces = (line[start:end] for line in lines for start, end in sentences(line))
    wholes = [_without_subject(piece.rstrip(".")) for piece in pieces]
    if len(wholes) > 1 and word_count(wholes[0]) <= _LONGEST_LABEL:
        wholes = wholes if _opens_with_act(wholes[0]) else wholes[1:]
    return [whole for whole in wholes if whole]


def _without_subject(text: str) -> str:
    subject = _SUBJECT.match(text)
    if subject and _opens_with_act(text[subject.end() :]):
        return text[subject.end() :]
    return text


def _opens_with_act(text: str) -> bool:
    adverb = _ADVERB.match(text.lower())
    words = text[adverb.end() if adverb else 0 :].split()
    return bool(words) and is_rubric_verb(words[0], words[1] if len(words) > 1 else "")


def _lists_acts(sentence: str) -> bool:
    """A first word that only ends like a verb is one, where a known verb follows in the list."""
    pieces = _JOINT.split(sentence)[::2]
    looks_like_act = bool(_LISTED_ACT.match(sentence)) and any(map(_opens_with_act, pieces))
    return looks_like_act or _opens_with_act(sentence)


def _parts(sentence: str) -> Iterator[tuple[str, str]]:
    """Each part with the words that join it to the one before."""
    first, *rest = _JOINT.split(sentence)
    leading_joint = ""
    current = first
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        stands_alone = word_count(current) >= _FEWEST_WORDS and not _UNFINISHED.match(current)
        if stands_alone and _starts_a_part(sentence, joint, piece):
            yield leading_joint, current
            leading_joint = joint
            current = _without_subject(piece)
        else:
            current += joint + piece
    yield leading_joint, current


def _starts_a_part(sentence: str, joint: str, piece: str) -> bool:
    """Verbs part a list of acts. Commas part a list of things."""
    if joint[0] == ";":
        return True
    if _QUALIFIES.match(piece):
        return False
    has_comma = joint[0] == ","
    if not _lists_acts(sentence):
        is_listed = word_count(piece) >= _FEWEST_WORDS or "and" in joint
        return has_comma and is_listed and not _OWN_SUBJECT.match(_JOINT.split(sentence)[0])
    bare = _without_subject(piece)
    is_clause = bool(_OWN_SUBJECT.match(piece)) and (
        "and" in joint or bool(_CONCEDES.search(joint))
    )
    return _opens_with_act(bare) or (has_comma and (bool(_LISTED_ACT.match(bare)) or is_clause))


def _as_sentence(part: str, *, is_act: bool) -> str:
    lowered = part[0].lower() + part[1:]
    if is_act or _opens_with_act(part):
        return f"The speaker {lowered}."
    if _OWN_SUBJECT.match(part):
        return f"{part[0].upper()}{part[1:]}."
    return f"The speaker describes {lowered}."
