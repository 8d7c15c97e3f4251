"""Rubrics: the interview question and the dimensions scored."""

from collections.abc import Mapping
from typing import Self

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.rubric.choices import Choice
from xai_core.rubric.dimension import Dimension, Level
from xai_core.rubric.passages import Passage, fingerprint_of, passages_of
from xai_core.rubric.reading import Reading, sound_reading
from xai_core.text.response import well_formed

__all__ = ["Dimension", "Level", "Rubric"]


class Rubric(Frozen):
    """`notes` says what was assumed in reading the text; `unused` holds the lines left out."""

    dimensions: tuple[Dimension, ...]
    question: str = ""
    source: str = ""
    notes: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()

    @classmethod
    def from_text(cls, text: str, *, question: str = "", accept: bool = False) -> Self:
        """Read prose, levels, bullets, tables, Markdown, CSV, JSON or YAML.

        Raises an `XaiError` that names the lines, where no reading accounts for the whole text.
        If that error shows a reading and it is right, `accept` takes it.
        """
        reading = sound_reading(checked_text(text, question), {}, accept=accept)
        return cls.of_reading(reading, text, question)

    @classmethod
    def of_reading(cls, reading: Reading, text: str, question: str) -> Self:
        dimensions, notes = reading.finish()
        question = well_formed(question).strip()
        if question and reading.question.split() not in ([], question.split()):
            notes += (f"The question given is used, not the rubric's own: “{reading.question}”",)
        return cls(
            dimensions=dimensions,
            question=question or reading.question,
            source=well_formed(text),
            notes=notes,
            unused=reading.unused,
            passages=passages_of(well_formed(text), dimensions),
        )

    def as_written(self, name: str | None = None) -> str | None:
        """The user's own text for a dimension. None once it is corrected, or if none was kept."""
        reading = fingerprint_of(self.dimension(name))
        return next((passage.text for passage in self.passages if passage.reading == reading), None)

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
    reading = sound_reading(checked_text(text, question), answers)
    return Rubric.of_reading(reading, text, question), reading.choices


def checked_text(text: str, question: str = "") -> str:
    limits.refuse_above(
        limits.RUBRIC_CHARACTERS,
        len(text) + len(question),
        "characters in the rubric and question",
        "Paste one question's rubric at a time.",
    )
    return well_formed(text)
