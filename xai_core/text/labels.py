"""The label that opens a line of a transcript, and what its words say that it is."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

_ASKING = (
    "interviewer|assessor|examiner|moderator|recruiter|panel|entrevistadora?|examinateur"
    "|recruteur|интервьюер|面试官|面試官|面接官|면접관"
)
_ANSWERING = (
    "candidate|interviewee|applicant|respondent|participant|student|candidat[oa]?|entrevistad[oa]"
    "|bewerber(?:in)?|кандидат|候选人|候補者|応募者|지원자"
)
ASKER = rf"(?:{_ASKING}|question|follow-up|int|q|i)(?: ?\d+)?"
ANSWERER = rf"(?:{_ANSWERING}|answer|a|c|p|r)(?: ?\d+)?"
# Either of these may be the one who is assessed.
_ANYONE = "ai|bot|agent|assistant|user|you|human|system|speaker|spk|unknown|host|guest|hr"
_QUESTION = r"question|follow.?up|clarification|pregunta|frage|вопрос|质问|問題|问题|質問|질문|q\d*"
_ANSWER = r"answer|response|ans|transcript(?:ion)?|respuesta|antwort|ответ|回答|답변|a\d+"
_REMARK = (
    "feedback|scores?|ratings?|grade|evaluation|assessment|analysis|comments?|notes|verdict"
    "|recommendation|decision|summary|report|ideal|expected|model|sample|correct|reference"
    "|suggested|improved|better"
)
_AROUND_A_REMARK = f"overall|final|total|average|interview|s|reply|{_ASKING}|{_ANYONE}|{_ANSWER}"
# With one of these, "Candidate name" or "Response time" labels a fact and no speech.
_FACT = "name|id|type|time|date|count|length|duration|level|email|category|difficulty|info\\w*"
# These open the parts of one person's answer.
_PART = re.compile(
    r"(?:situation|task|actions?|results?|outcome|example|step|note|problem|solution|context"
    r"|lesson|challenge|reflection|goal|first|second|third|date|time)(?: ?\d+)?",
    re.I,
)

_NAME_PART = r"(?:(?![a-z])[^\W_][\w.'’-]*|\([\w ]+\)|van|von|de|der|da|al|bin)"
NAME = rf"(?-i:(?![a-z])[^\W\d_][\w.'’-]*(?:,? {_NAME_PART}){{0,3}}|(?:speaker|spk)[ _]?\d+)"
_ASIDE = r"\([^()\n]*\)|\[[^][\n]*\]"
_STAMP = re.compile(
    r"\d{1,4}[-/]\d\d?[-/]\d{1,4}T?|[\d.]*\d:[\d:.,]*\d(?: ?[AP]M\b|Z)?|\bINFO\b|^\W*\d+[.)] "
)
_BEFORE_A_COLON = re.compile(
    rf"(?P<head>(?:{_ASIDE}|(?<=\d):(?=\d\d)|[^:：(\[\n|]){{1,80}}+)[:：](?!\d|//)[*_]*"
)
# The plainest roles need no colon.
_ROLE_ALONE = re.compile(
    rf"(?P<head>[^\w\n]*(?:{_ASKING}|{_ANSWERING}|question|answer|ans|[qa](?=[\d.)]))"
    rf"(?: ?#?\d+)?(?: (?:{_ASIDE}))?)[*_]*(?:[.)\]]| [-–—>]|[ \t\r]*(?=\n))[*_]*(?=\s)",
    re.I,
)
_LONGEST_LABEL_WORDS = 4


class Role(Enum):
    """What a label's own words tell of it."""

    ASKER = auto()
    ANSWERER = auto()
    # A speaker, on either side.
    ANYONE = auto()
    REMARK = auto()
    PART_OF_AN_ANSWER = auto()
    UNKNOWN = auto()


class Label(NamedTuple):
    """Without the times, markup and symbols around it. `end` is where its text starts."""

    name: str
    start: int
    end: int


def label_at(text: str, start: int = 0) -> Label | None:
    for form in (_ROLE_ALONE, _BEFORE_A_COLON):
        match = form.match(text, start)
        if match and (name := _name_in(match["head"])):
            return Label(name, start, match.end())
    return None


def _name_in(head: str) -> str:
    """Empty for the opening of a sentence, such as "I told Sam"."""
    asides = [_bare(aside[1:-1]) for aside in re.findall(_ASIDE, head)]
    name = _bare(re.sub(_ASIDE, " ", head)) or next(filter(None, reversed(asides)), "")
    role = role_of(name)
    is_a_sentence = len(name.split()) > _LONGEST_LABEL_WORDS or re.match(r"(?i)(the|my|i) ", name)
    if is_a_sentence or (role == Role.UNKNOWN and not _is_a_name(name)):
        return ""
    if role in (Role.ASKER, Role.ANSWERER, Role.ANYONE):
        name = _usual_form(name, role)
    said_roles = [aside for aside in asides if aside != name and _role_of_person(aside)]
    is_open = role in (Role.UNKNOWN, Role.ANYONE)
    return f"{name} ({said_roles[0]})" if said_roles and is_open else name


def _bare(text: str) -> str:
    words = re.findall(r"[^\W_][\w.,'’/-]*", _STAMP.sub(" ", text))
    return " ".join(words).rstrip("_.,") if re.search(r"[^\W\d_]", "".join(words)) else ""


def _is_a_name(name: str) -> bool:
    """Or a short label, such as "Key points"."""
    is_short = name[:1].isupper() and len(name.split()) < 3 and not re.search(r"[.,]", name)
    return is_short or bool(re.fullmatch(NAME, name))


def _usual_form(name: str, role: Role) -> str:
    """ "Candidate's answer" is the candidate's, and "Clarified A3" is an answer."""
    if re.fullmatch(f"{ASKER}|{ANSWERER}", name, re.I):
        return name
    if _has(f"{_ASKING}|{_ANSWERING}|{_ANYONE}", name):
        return re.sub(rf"(?i)(?:['’]s)? (?:{_QUESTION}|{_ANSWER}|said|says)\b.*", "", name)
    if role == Role.ANSWERER:
        return "Answer"
    return "Follow-up" if re.search(r"(?i)follow|clari", name) else "Question"


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role:
    if _PART.fullmatch(label):
        return Role.PART_OF_AN_ANSWER
    words = re.findall(r"[^\W\d_]+", label)
    says_no_more = all(_has(f"{_REMARK}|{_AROUND_A_REMARK}", word) for word in words)
    if says_no_more and _has(f"{_REMARK}|^reply", label):
        return Role.REMARK
    if _has(f"{_FACT}|{_REMARK}", label):
        return Role.UNKNOWN
    if person := _role_of_person(label):
        return person
    if _has(_ANYONE, label):
        return Role.ANYONE
    # "Answer relevance" is about an answer, and is none.
    last_word = re.sub(r"(?i) (?:to|of|asked|given|text|\d+)\b.*", "", label).rpartition(" ")[2]
    if re.fullmatch(ANSWERER, label, re.I) or _has(_ANSWER, last_word):
        return Role.ANSWERER
    if re.fullmatch(ASKER, label, re.I) or _has(f"{_QUESTION}|up", last_word):
        return Role.ASKER
    return Role.UNKNOWN


def _role_of_person(label: str) -> Role | None:
    if _has(_ASKING, label):
        return Role.ASKER
    return Role.ANSWERER if _has(_ANSWERING, label) else None


def _has(words: str, label: str) -> bool:
    return bool(re.search(rf"(?<![^\W_])(?:{words})(?![^\W\d_])", label, re.I))


def person_of(speaker: str) -> str:
    """The same for "Ann" and "Ann (Student)"."""
    return re.sub(r"(?<=\w) \([^()]*\)$", "", speaker)
