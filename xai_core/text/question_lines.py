"""An interview that names no speakers: each question has a line, with its answer below."""

import re
from itertools import pairwise

from xai_core.text.turns import asks

_MARKS = re.compile(r"(?i)(?:[\W_]*q(?:uestion)?(?![a-z]))?(?:[\W_]*\d+(?=[.):\]*]|$))?[\W_]*")
_LONGEST_QUESTION = 400
# A title and some facts may stand above the first question.
_MOST_WORDS_ABOVE = 40


def with_speakers(text: str) -> str:
    """With a label before each question and answer. Any other text stays as it is."""
    lines = text.split("\n")
    filled = [place for place, line in enumerate(lines) if line.strip()]
    first = next((place for place in filled if _is_a_question(lines[place])), None)
    if first is None or len(" ".join(lines[:first]).split()) > _MOST_WORDS_ABOVE:
        return text
    look = _look_of(lines[first])
    alike = [place for place in filled if place >= first and _look_of(lines[place]) == look]
    asking = [place for place in alike if _is_a_question(lines[place])]
    # Where the questions are marked, so is one that is worded as an order.
    questions = set(alike if look and 2 * len(asking) > len(alike) else asking)
    answers = {below for above, below in pairwise(filled) if above in questions} - questions
    if len(answers) < max(2, len(questions) - 1):
        return text
    for place in questions:
        lines[place] = f"Question: {_without_marks(lines[place])}"
    for place in answers:
        lines[place] = f"Answer: {lines[place]}"
    return "\n".join(lines)


def _is_a_question(line: str) -> bool:
    """An answer may hold a question, but goes on after it."""
    words = _without_marks(line)
    is_one_sentence = not re.search(r"[.!?] ", words) and not words.startswith("I ")
    is_short = len(words) < _LONGEST_QUESTION
    return is_short and asks(words) and (is_one_sentence or words.endswith("?"))


def _without_marks(line: str) -> str:
    return _MARKS.sub("", line, count=1).strip(" *_\r")


def _look_of(line: str) -> str:
    marks = _MARKS.match(line.strip())
    return re.sub(r"\d+", "1", marks[0].strip("\"“'( ") if marks else "")
