"""What stands in a transcript and was said by nobody: headings, and an assessor's remarks. It must
earn the candidate nothing, and a judge must not see another's scores.
"""

import re
from collections import Counter
from itertools import takewhile

from xai_core.text.labels import NAME, Role, label_at, role_of
from xai_core.text.turns import Turn, asks

_RULE = re.compile(r"(?:[-=_~─━═]{3,}.*|\*{3,})")
_SECTION_MARK = re.compile(
    rf"#+ .*|{_RULE.pattern}|\W*[^\W\d_]+ #?\d+(?:\W[^.?!]{{0,30}})?|[\W\d]*[A-Z]{{3}}[^a-z.?!]*"
    r"|[\W\d]+"
)
_FACT = re.compile(rf"\W*(?:{NAME})?[^\w.?!]*")


def without_remarks(turns: list[Turn]) -> tuple[list[Turn], list[str]]:
    """With the first line of each passage that is taken out."""
    if len({turn.speaker for turn in turns} - {""}) < 2:
        return turns, []
    # Headings in an answer are the candidate's own, unless the document opens with one.
    has_headings = not turns[0].speaker and turns[0].text.startswith("#")
    opening = list(takewhile(_is_before_the_interview, turns))
    if not any(asks(turn.text) for turn in turns[len(opening) :]):
        opening = [turn for turn in opening if not turn.speaker]
    removed = _first_line([f"{name}: {text}" if name else text for name, text in opening])
    fields = _fields_of_a_log(turns[len(opening) :])
    kept = []
    for turn in turns[len(opening) :]:
        lines = turn.text.split("\n")
        end = _end_of_speech(lines, has_headings, fields)
        removed += _first_line(lines[end:])
        kept.append(turn._replace(text="\n".join(lines[:end]).strip()))
    return kept, removed


def _first_line(passages: list[str]) -> list[str]:
    lines = "\n".join(passages).split("\n")
    return [line.strip() for line in lines if re.search(r"[^\W_]", line)][:1]


def _is_before_the_interview(turn: Turn) -> bool:
    """A title, some facts, or who is present. What else names no speaker starts an answer."""
    lines = [line.strip() for line in turn.text.split("\n")]
    if turn.speaker:
        is_a_question = re.match(r"(?i)q(?:uestion)?\b|q\d", turn.speaker)
        return not is_a_question and bool(_FACT.fullmatch(lines[0]))
    is_a_sentence = lines[-1].endswith((".", "!")) or len(lines[-1].split()) > 15
    has_facts = len(labels_within(f"\n{turn.text}")) > 1
    return not is_a_sentence or has_facts or any(map(_SECTION_MARK.fullmatch, lines))


def _fields_of_a_log(turns: list[Turn]) -> set[str]:
    """A label that follows nearly every answer was put there by a program."""
    taken = Counter(turn.speaker for turn in turns)
    uses = Counter((name, label) for name, text in turns for label in set(labels_within(text)))
    return {label for (name, label), n in uses.items() if n > 1 and 4 * n >= 3 * taken[name]}


def _end_of_speech(lines: list[str], has_headings: bool, fields: set[str]) -> int:
    for place, line in enumerate(lines[1:], 1):
        closes_the_turn = not lines[place - 1].strip() and all(
            _SECTION_MARK.fullmatch(rest.strip()) for rest in lines[place:] if rest.strip()
        )
        label = label_at(line) or label_at(f"{line}:")
        is_a_remark = label and (role_of(label.name) == Role.REMARK or label.name in fields)
        is_a_break = _RULE.fullmatch(line.strip()) or (has_headings and line.startswith("#"))
        if is_a_remark or is_a_break or closes_the_turn:
            return place
    return len(lines)


def labels_within(text: str) -> list[str]:
    """Lines of an answer that open as another speaker's would."""
    labels = (label.name for label in map(label_at, text.split("\n")[1:]) if label)
    return [label for label in labels if role_of(label) != Role.PART_OF_AN_ANSWER]
