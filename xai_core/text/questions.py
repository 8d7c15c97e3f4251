"""Whole interviews split into their questions, which interviewers word a little differently."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, zip_longest

from xai_core.text.lexicon import FILLERS, FUNCTION_WORDS
from xai_core.text.transcript import CANDIDATE, INTERVIEWER, Transcript
from xai_core.text.turns import asks
from xai_core.text.units import sentences

OPENING = "Before the first question"
_STOCK = frozenset(
    "tell describe give example time situation occasion please talk walk share like next now "
    "question great thanks thank right well".split()
)
_NOT_KEY_WORDS = _STOCK.union(FUNCTION_WORDS, FILLERS)
# It leans on what was just said.
_FOLLOWS_UP = re.compile(
    r"(?:and |but |so )?(?:(?:can you |could you )?(?:tell (?:me|us)|say|explain) "
    r"(?:a bit |a little )?more"
    r"|anything else|what else|what happened|what was (?:the (?:outcome|result)|your (?:role|part))"
    r"|what did you (?:do|learn|say)|what would you do differently"
    r"|(?:\w+ ){1,4}(?:it|that|they|them|he|she|him|her|then)\b|(?:\w+ ?){1,3}\W*$)",
    re.I,
)
_SMALL_TALK = re.compile(
    r"(?i).{0,40}\b(?:how are you|hear me|see me|ready to|record th|sound (?:ok|good))"
)
_LABELLED_AS_QUESTION = re.compile(r"(?i)q(?:uestion)? ?\d*")
# In words.
_LONGEST_GREETING = 15
_SAME = 0.55
_COMMON_SHARE = 0.25
Words = frozenset[str]


def by_question(
    transcripts: Sequence[Transcript], known: Sequence[str] = ()
) -> list[dict[str, str]]:
    """For each interview, its part under each question, with follow-ups as turns. `known`
    questions keep their wording.
    """
    wordings = {_key_words(question): question for question in known}
    asked = [_questions_in(transcript, wordings) for transcript in transcripts]
    times_asked = Counter(
        question for questions in asked for question in set(questions) if question
    )
    # A question that few were asked, among others that most were, is a follow-up.
    least = _COMMON_SHARE * max(times_asked.values(), default=0)
    main = {*known, *(question for question, times in times_asked.items() if times > least)}
    return [
        _parts(transcript, [question if question in main else None for question in questions])
        for transcript, questions in zip(transcripts, asked, strict=True)
    ]


def asked_twice(transcript: Transcript) -> str | None:
    """The opening question, if it is asked again word for word after others."""
    turns = transcript.turns
    asked = [text for name, text in turns if not transcript.is_candidate(name) and asks(text)]
    in_turn = [question for question, _ in groupby(asked)]
    return in_turn[0] if in_turn and in_turn[0] in in_turn[1:] else None


def _questions_in(transcript: Transcript, wordings: dict[Words, str]) -> list[str | None]:
    """The question that each turn opens, if any. Adds to `wordings` those that are new."""
    questions: list[str | None] = []
    for (speaker, text), reply in zip_longest(transcript.turns, transcript.turns[1:]):
        if transcript.is_candidate(speaker):
            questions.append(None)
            continue
        is_labelled = bool(_LABELLED_AS_QUESTION.fullmatch(speaker))
        # However it is asked, what first gets a full answer is a question.
        answer = reply.text if reply and transcript.is_candidate(reply.speaker) else ""
        is_first = not any(questions) and len(answer.split()) > _LONGEST_GREETING
        # Two questions of one interview may differ in a single word.
        others = {words: q for words, q in wordings.items() if not (is_labelled and q in questions)}
        wording = _wording_of(text, others, is_certain=is_labelled or is_first)
        if wording and wording not in wordings.values():
            wordings.setdefault(_key_words(wording), wording)
        questions.append(wording)
    return questions


def _wording_of(text: str, wordings: dict[Words, str], *, is_certain: bool) -> str | None:
    """That of the known question which it is like, or else its own. None if it is no question."""
    parts = [text[start:end] for start, end in sentences(text)]
    asking = (at for at, part in enumerate(parts) if asks(part) and not _SMALL_TALK.match(part))
    question = " ".join(" ".join(parts[next(asking, 0) :]).split())
    words = _key_words(question)

    def likeness(other: Words) -> float:
        return 2 * len(words & other) / (len(words) + len(other) or 1)

    nearest = max(wordings, key=likeness, default=None)
    if nearest is not None and likeness(nearest) >= _SAME:
        return wordings[nearest]
    # Speech recognisers leave question marks out.
    is_question = (asks(question) and bool(words)) or len(words) > 3
    is_passing = _SMALL_TALK.match(question) or _FOLLOWS_UP.match(question)
    return question if is_certain or (is_question and not is_passing) else None


def _key_words(text: str) -> Words:
    words = re.findall(r"[\w']+", text.casefold().replace("’", "'"))
    return frozenset(word[:5] for word in words if word not in _NOT_KEY_WORDS)


def _parts(transcript: Transcript, questions: list[str | None]) -> dict[str, str]:
    turns: dict[str, list[tuple[str, str]]] = {}
    current = OPENING
    for (speaker, text), question in zip(transcript.turns, questions, strict=True):
        current = question or current
        if not question or current in turns:
            role = CANDIDATE if transcript.is_candidate(speaker) else INTERVIEWER
            turns.setdefault(current, []).append((role, " ".join(text.split())))
    return {question: _written(said) for question, said in turns.items()}


def _written(turns: list[tuple[str, str]]) -> str:
    while turns and turns[-1][0] == INTERVIEWER:
        turns = turns[:-1]
    if all(role == CANDIDATE for role, _ in turns):
        return " ".join(text for _, text in turns)
    return "\n".join(f"{role}: {text}" for role, text in turns)
