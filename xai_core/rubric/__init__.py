"""Rubrics: the interview question and the dimensions scored."""

from collections.abc import Mapping
from typing import Any, Self

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.rubric.choices import Choice
from xai_core.rubric.dimension import Dimension, Level
from xai_core.rubric.reading import read_rubric
from xai_core.text.response import well_formed

__all__ = ["Dimension", "Level", "Rubric"]


class Rubric(Frozen):
    """`notes` says what was assumed in reading the text; `unused` holds the lines left out."""

    dimensions: tuple[Dimension, ...]
    question: str = ""
    source: str = ""
    notes: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()

    @classmethod
    def from_text(cls, text: str, *, question: str = "") -> Self:
        """Read prose, levels, bullets, tables, Markdown, CSV, JSON or YAML."""
        return cls(**_fields_of(text, question, {})[0])

    def dimension(self, name: str | None = None) -> Dimension:
        """The dimension of that name, in any letter case; by default the first."""
        for dimension in self.dimensions:
            if name is None or dimension.name.casefold() == name.strip().casefold():
                return dimension
        names = ", ".join(dimension.name for dimension in self.dimensions)
        raise XaiError(f"The rubric has no dimension “{name}”. Choose one of: {names}.")


def rubric_as_answered(
    text: str, question: str, answers: Mapping[str, bool]
) -> tuple[Rubric, tuple[Choice, ...]]:
    """With the choices that its reading rests on. `answers` settles those, by their question."""
    fields, choices = _fields_of(text, question, answers)
    return Rubric(**fields), choices


def _fields_of(
    text: str, question: str, answers: Mapping[str, bool]
) -> tuple[dict[str, Any], tuple[Choice, ...]]:
    limits.refuse_above(
        limits.RUBRIC_CHARACTERS,
        len(text) + len(question),
        "characters in the rubric and question",
        "Paste one question's rubric at a time.",
    )
    text, question = well_formed(text), well_formed(question).strip()
    reading = read_rubric(text, answers)
    fields = reading._asdict()
    del fields["choices"]
    if question and reading.question.split() not in ([], question.split()):
        fields["notes"] = (
            *reading.notes,
            f"The question given is used, not the rubric's own: “{reading.question}”",
        )
    return fields | {"question": question or reading.question, "source": text}, reading.choices
