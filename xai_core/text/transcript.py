"""A transcript as a response. The interviewers' turns are context, not the candidate's words."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xai_core.base.names import folded, listed
from xai_core.text.response import Response, Segment, as_response
from xai_core.text.turns import ANSWERER, ASKER, Turn, asks, turns_in

INTERVIEWER, CANDIDATE = "Interviewer", "Candidate"


class Transcript(NamedTuple):
    turns: list[Turn]
    # Empty where nobody is named.
    candidate: str
    # Whether neither the speakers' names nor the user said who that is.
    is_guess: bool

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker))

    def is_candidate(self, speaker: str) -> bool:
        """Numbered labels, as in "A1" and "A2", are one person's."""
        are_roles = all(re.fullmatch(ANSWERER, n, re.I) for n in (speaker, self.candidate))
        return folded(speaker) in ("", folded(self.candidate)) or are_roles

    @property
    def response(self) -> Response:
        if len(self.turns) == 1:
            return as_response(self.turns[0].text)
        return as_response(
            [
                Segment(CANDIDATE, text)
                if self.is_candidate(name)
                else Segment(INTERVIEWER, text, True)
                for name, text in self.turns
            ]
        )

    @property
    def candidates_words(self) -> str:
        return "\n".join(text for speaker, text in self.turns if self.is_candidate(speaker))


def transcript_in(text: str, interviewers: Sequence[str] = ()) -> Transcript | None:
    turns = turns_in(text, interviewers)
    return transcript_of(turns, interviewers) if turns else None


def transcript_of(turns: list[Turn], interviewers: Sequence[str] = ()) -> Transcript | None:
    """The candidate is the one so called, or else whoever says most without asking."""
    given, told = set(map(folded, interviewers)), Counter[str]()
    for speaker, said in turns:
        if speaker and folded(speaker) not in given and not re.fullmatch(ASKER, speaker, re.I):
            told[speaker] += 0 if asks(said) and len(said) < 400 else len(said)
    if not told:
        return None if any(turn.speaker for turn in turns) else Transcript(turns, "", False)
    called = [name for name in told if re.fullmatch(ANSWERER, name, re.I)]
    candidate = max(called or told, key=told.__getitem__)
    is_called = bool(called) and (len(candidate) > 1 or len(told) == 1)
    return Transcript(turns, candidate, not is_called and len(set(map(folded, told))) > 1)


def as_turns(text: str, interviewers: Sequence[str] = ()) -> Response:
    """A text that is no transcript stays as it is."""
    found = transcript_in(text, interviewers)
    return found.response if found else as_response(text)


def guesses_note(transcripts: Sequence[Transcript | None]) -> list[str]:
    guessed = [own.candidate for own in transcripts if own and own.is_guess]
    note = f"Taken for the candidate, as the one who answers most: {listed(guessed)}."
    return [f"{note} Name the interviewers if that is wrong."] * bool(guessed)
