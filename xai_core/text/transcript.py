"""A transcript as a response. The interviewers' turns are context, not the candidate's words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from xai_core.base.names import folded, listed
from xai_core.text.labels import ANSWERER, Role, person_of, role_of
from xai_core.text.remarks import labels_within, without_remarks
from xai_core.text.response import Response, Segment, as_response
from xai_core.text.turns import Turn, asks, turns_in

INTERVIEWER = "Interviewer"
CANDIDATE = "Candidate"
# In characters. A longer turn is an answer, even if it holds a question.
_LONGEST_QUESTION = 400
_ONE_OF_SEVERAL = re.compile(r"(?!a ?\d|answer|r ?\d)\D+\d+", re.I)


class Transcript(NamedTuple):
    """An interview's turns, and which of the speakers is the candidate."""

    turns: list[Turn]
    # Empty where nobody is named.
    candidate: str
    # Whether neither the speakers' names nor the user said who that is.
    is_guess: bool
    # The first line of each heading or remark that was taken out.
    left_out: tuple[str, ...] = ()

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker))

    @property
    def is_unclear(self) -> bool:
        """Whether the candidate is a guess that the talk does not bear out. In an interview, they
        speak mostly in reply to questions, or at least say more than the only other speaker.
        """
        if not self.is_guess:
            return False
        said = len(self.candidates_words)
        replied = sum(
            len(reply.text)
            for turn, reply in pairwise(self.turns)
            if asks(turn.text) and self.is_candidate(reply.speaker)
        )
        says_most = len(self.speakers) == 2 and 2 * said > sum(len(t.text) for t in self.turns)
        return not (says_most or 2 * replied > said)

    def is_candidate(self, speaker: str) -> bool:
        return not speaker or _person(speaker) == _person(self.candidate)

    @property
    def response(self) -> Response:
        if len(self.turns) == 1:
            return as_response(self.turns[0].text)
        return as_response([self._segment_of(turn) for turn in self.turns])

    def _segment_of(self, turn: Turn) -> Segment:
        if self.is_candidate(turn.speaker):
            return Segment(CANDIDATE, turn.text)
        return Segment(INTERVIEWER, turn.text, context=True)

    @property
    def candidates_words(self) -> str:
        return "\n".join(text for speaker, text in self.turns if self.is_candidate(speaker))


def _person(speaker: str) -> str:
    """ "A1" and "A2" are one person, as "Ann" and "Ann (Student)" are. "Student 2" is another."""
    if re.fullmatch(ANSWERER, speaker, re.I) and not _ONE_OF_SEVERAL.fullmatch(speaker):
        return CANDIDATE
    return folded(person_of(speaker))


def transcript_in(text: str, interviewers: Sequence[str] = ()) -> Transcript | None:
    turns = turns_in(text, interviewers)
    return transcript_of(turns, interviewers) if turns else None


def transcript_of(turns: list[Turn], interviewers: Sequence[str] = ()) -> Transcript | None:
    """The candidate is the one so called, or else whoever says most without asking."""
    turns, left_out = without_remarks(turns)
    answered = _characters_answered(turns, interviewers)
    if not answered:
        has_speakers = any(turn.speaker for turn in turns)
        return None if has_speakers else Transcript(turns, candidate="", is_guess=False)
    # A list of who is present has "Candidate: Ann Lee", and then Ann Lee does the answering.
    replying = {reply.speaker for turn, reply in pairwise(turns) if asks(turn.text)} & set(answered)
    so_called = [
        name
        for name in answered
        if role_of(name) == Role.ANSWERER and (name in replying or not replying)
    ]
    # One who asks in most turns is no candidate, however much else they say.
    answering = [name for name in answered if not _mostly_asks(name, turns)]
    candidate = max(so_called or answering or answered, key=answered.__getitem__)
    # A single letter may be an initial.
    is_named = len(set(map(_person, so_called))) == 1 and len(candidate) > 1
    has_rivals = len(set(map(_person, answered))) > 1
    return Transcript(turns, candidate, has_rivals and not is_named, tuple(left_out))


def _mostly_asks(speaker: str, turns: list[Turn]) -> bool:
    runs = (list(run) for name, run in groupby(turns, lambda turn: turn.speaker) if name == speaker)
    endings = [run[-1].text[-_LONGEST_QUESTION // 2 :] for run in runs]
    return 2 * sum(map(asks, endings)) >= len(endings)


def _characters_answered(turns: list[Turn], interviewers: Sequence[str]) -> Counter[str]:
    """How much each speaker who may be the candidate says, apart from questions."""
    named_interviewers = set(map(folded, interviewers))
    characters = Counter[str]()
    for speaker, said in turns:
        is_interviewer = folded(speaker) in named_interviewers or role_of(speaker) == Role.ASKER
        if speaker and not is_interviewer:
            is_question = asks(said) and len(said) < _LONGEST_QUESTION
            characters[speaker] += 0 if is_question else len(said)
    return characters


def as_turns(text: str, interviewers: Sequence[str] = ()) -> Response:
    """A text that is no transcript stays as it is."""
    transcript = transcript_in(text, interviewers)
    return transcript.response if transcript else as_response(text)


def guesses_note(transcripts: Sequence[Transcript | None]) -> list[str]:
    """What was decided for the user, and should be checked."""
    read = list(filter(None, transcripts))
    notes = []
    if guessed := [each.candidate for each in read if each.is_guess]:
        notes.append(
            f"The speaker who answers most was taken for the candidate: {listed(guessed)}. Name "
            "the interviewers if that is wrong."
        )
    if left_out := [line[:40] for each in read for line in each.left_out]:
        notes.append(f"Left out as headings or an assessor's remarks: {listed(left_out)}.")
    answers = (text for each in read for name, text in each.turns if each.is_candidate(name))
    if labels := [label for text in answers for label in labels_within(text)]:
        notes.append(
            f"Lines that open with {listed(labels)} count as the candidate's words. If someone "
            "else says them, name them as interviewers."
        )
    return notes
