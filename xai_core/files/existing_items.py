"""What a project already has, in the light of which a file is read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xai_core.base.names import folded, plain_name
from xai_core.rubric import Rubric


class ExistingItems(NamedTuple):
    """A project's items with their dimensions, and those of the rubric that a new item gets."""

    items: Mapping[str, Sequence[str]] = {}
    shared: Sequence[str] = ()
    # Items by their question.
    questions: Mapping[str, str] = {}
    # Those of the items that have one, and the rubric that a new one gets.
    rubrics: Mapping[str, Rubric] = {}
    shared_rubric: Rubric | None = None
    # Each item and dimension without a rubric, with each different rating that it has.
    scores_given: Sequence[tuple[str, str | None, float]] = ()

    def has(self, item: str) -> bool:
        return folded(item) in map(folded, self.items)

    def asking(self, question: str) -> str | None:
        return next(
            (i for q, i in self.questions.items() if plain_name(q) == plain_name(question)), None
        )

    def given(self, rubrics: Mapping[str, Sequence[str]]) -> "ExistingItems":
        """With the dimensions that some items are about to get."""
        kept = {
            n: dimensions
            for n, dimensions in self.items.items()
            if folded(n) not in map(folded, rubrics)
        }
        return self._replace(items={**kept, **rubrics})
