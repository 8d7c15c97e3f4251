"""A visitor's word on how a rubric is read. It outlasts edits of the text."""

from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from xai_core import XaiError
from xai_core.rubric import Rubric, rubric_as_answered
from xai_core.rubric.choices import Choice
from xai_core.rubric.corrections import Correction

EXPLAIN = "explain"


class Understood(NamedTuple):
    rubric: Rubric
    # As read, before any correction.
    plain: Rubric
    choices: tuple[Choice, ...]


@dataclass
class RubricEdits:
    # By the name that each dimension was read with.
    corrections: dict[str, Correction] = field(default_factory=dict)
    answers: dict[str, bool] = field(default_factory=dict)

    def undo(self, name: str) -> None:
        self.corrections.pop(name, None)

    def applied_to(self, text: str, question: str) -> Understood:
        read, choices = rubric_as_answered(text, question, self.answers)
        dimensions = tuple(
            (own.applied_to(d) if (own := self.corrections.get(d.name)) else None) or d
            for d in read.dimensions
        )
        if dimensions == read.dimensions:
            return Understood(read, read, choices)
        corrected = Rubric(dimensions=dimensions, question=read.question, unused=read.unused)
        return Understood(corrected, read, choices)


def edits_in(editor: str) -> RubricEdits:
    edits: RubricEdits = st.session_state.setdefault(f"rubric edits {editor}", RubricEdits())
    return edits


def corrections_toward(saved: Rubric, text: str) -> dict[str, Correction]:
    """Those that a saved rubric holds, so that they too outlast an edit of its text."""
    try:
        read = Rubric.from_text(text).dimensions
    except XaiError:
        return {}
    pairs = zip(read, saved.dimensions, strict=True) if len(read) == len(saved.dimensions) else ()
    return {plainly.name: Correction(plainly, kept) for plainly, kept in pairs if plainly != kept}
