"""Where a rubric can be read in two ways."""

from collections.abc import Mapping
from typing import NamedTuple


class Choice(NamedTuple):
    question: str
    # What it means if the answer is yes, and if it is no.
    readings: tuple[str, str]
    answer: bool
    is_given: bool

    @property
    def note(self) -> str:
        taken, other = self.readings[:: 1 if self.answer else -1]
        return f"{self.question} They are taken as {taken}, and could be {other}."


class Choices:
    def __init__(self, answers: Mapping[str, bool]) -> None:
        self._answers, self.made = answers, dict[str, Choice]()

    def choose(self, question: str, readings: tuple[str, str], *, likely: bool) -> bool:
        answer = self._answers.get(question, likely)
        self.made[question] = Choice(question, readings, answer, question in self._answers)
        return answer
