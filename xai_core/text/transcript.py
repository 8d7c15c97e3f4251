"""A transcript as turns. The interviewer's are context, not the candidate's words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from xai_core.text.response import Response, Segment, as_response

_ASKERS = r"(?:interviewer|assessor|examiner|moderator|recruiter|panel|question|int|q|i)(?: ?\d+)?"
_ANSWERERS = (
    r"(?:candidate|interviewee|applicant|respondent|participant|student|answer|a|c|p|r)(?: ?\d+)?"
)
_TIME = r"(?:[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]?)"
_NAME = r"(?-i:[A-Z][\w.'’-]*(?: [A-Z\d][\w.'’-]*){0,2})"


def as_turns(text: str, interviewers: Sequence[str] = ()) -> Response:
    """A text in which no interviewer is followed by another speaker stays as it is."""
    askers = "|".join([*map(re.escape, interviewers), _ASKERS])
    # A speaker's name opens a line. The plainest roles are also found after a sentence.
    opening = rf"^[ \t]*{_TIME}? *(?P<line>{askers}|{_ANSWERERS}|{_NAME}) *{_TIME}? *:\s*"
    inline = r"(?<=[.?!] )(?P<inline>interviewer|candidate|interviewee): *"
    marks = list(re.finditer(f"{opening}|{inline}", text, re.I | re.M))

    def asks(mark: re.Match[str]) -> bool:
        return bool(re.fullmatch(askers, mark["line"] or mark["inline"], re.I))

    # "Result:" inside an answer is no speaker: only who answers an interviewer is one.
    speakers = {b[0].strip() for a, b in pairwise(marks) if asks(a)}
    marks = [mark for mark in marks if asks(mark) or mark[0].strip() in speakers]
    if all(map(asks, marks)) or not any(map(asks, marks)):
        return as_response(text)
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    turns = [
        Segment(
            "Interviewer" if asks(mark) else "Candidate", text[mark.end() : end].strip(), asks(mark)
        )
        for mark, end in zip(marks, ends, strict=True)
    ]
    if before := text[: marks[0].start()].strip():
        turns.insert(0, Segment("Candidate", before))
    return as_response(turns)
