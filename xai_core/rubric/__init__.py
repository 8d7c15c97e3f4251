"""Rubrics: the interview question and the dimensions scored."""

from dataclasses import replace
from typing import Self

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.rubric.dimension import Dimension, Level
from xai_core.rubric.outline import Outline
from xai_core.rubric.table import read_table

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
        """Read pasted prose, levels, bullets or a table."""
        limits.refuse_above(
            limits.RUBRIC_CHARACTERS,
            len(text) + len(question),
            "characters in the rubric and question",
            "Paste one question's rubric at a time.",
        )
        cleaned = "\n".join(text.replace("\xa0", " ").lstrip("\ufeff").splitlines())
        table = read_table(cleaned)
        outline = Outline(table[1] if table else cleaned.split("\n"))
        drafts = table[0] if table else outline.drafts
        if not drafts:
            raise XaiError(
                "The rubric is empty. Paste the levels, or say what a good answer shows."
            )
        notes: list[str] = []
        names = [draft.name for draft in drafts]
        for number, name in enumerate(names):
            if len(names) > 1 and (not name or names.count(name) > 1):
                drafts[number] = replace(drafts[number], name=f"{name or 'Dimension'} {number + 1}")
        dimensions = tuple(draft.finish(outline.scale, notes) for draft in drafts)
        around_table = [line for line in table[1] if line] if table else None
        return cls(
            dimensions=dimensions,
            question=question.strip() or outline.question,
            source=text,
            notes=tuple(dict.fromkeys(notes)),
            unused=tuple(outline.left_over if around_table is None else around_table),
        )

    def dimension(self, name: str | None = None) -> Dimension:
        """The dimension of that name, in any letter case; by default the first."""
        for dimension in self.dimensions:
            if name is None or dimension.name.casefold() == name.strip().casefold():
                return dimension
        names = ", ".join(dimension.name for dimension in self.dimensions)
        raise XaiError(f"The rubric has no dimension “{name}”. Choose one of: {names}.")
