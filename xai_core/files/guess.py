"""A table while its columns are being given their roles."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from xai_core.base.names import folded
from xai_core.data.interview import DEFAULT_ITEM
from xai_core.files.columns import is_blank
from xai_core.files.existing_items import ExistingItems
from xai_core.files.roles import Chosen, Role
from xai_core.files.table import FileTable
from xai_core.files.worded_ratings import RubricLabels, score_in
from xai_core.text.turns import asks

# Only a short name is a label. A long one is the question itself, and may hold any word.
LONGEST_LABEL = 5
_SAMPLE = 5_000


class Guess:
    """The roles so far, and what the cells of each column are like."""

    def __init__(
        self,
        table: FileTable,
        known: ExistingItems,
        chosen: Chosen,
        only_answer: str | None,
        labels: RubricLabels,
    ) -> None:
        self.table = table
        self.known = known
        self.chosen = chosen
        self.only_answer = only_answer
        self.roles = {name: Role(said["kind"]) for name, said in chosen.items() if "kind" in said}
        self.cells = {name: table.column(name) for name in table.header}
        self.filled: dict[str, list[str]] = {}
        # The columns that mostly hold numbers, or the labels that stand for them.
        self.numeric = set()
        every_label = dict.fromkeys(labels.anywhere(), 0.0)
        for name, cells in self.cells.items():
            blanks = set(filter(is_blank, set(cells)))
            self.filled[name] = [cell for cell in cells if cell not in blanks]
            if _mostly_scores(self._sample(name), every_label):
                self.numeric.add(name)

    @property
    def free(self) -> list[str]:
        taken = {*self.roles, self.table.sheet_column, self.only_answer, *self.table.bookkeeping}
        return [name for name in self.table.header if name not in taken]

    def columns_of(self, *kinds: str) -> list[str]:
        return [n for n in self.table.header if n in self.roles and self.roles[n].kind in kinds]

    def mean_words(self, name: str) -> float:
        cells = self._sample(name)
        return sum(len(cell.split()) for cell in cells) / max(len(cells), 1)

    def holds_questions(self, name: str) -> bool:
        different = set(self._sample(name))
        return 2 * sum(map(is_a_question, different)) > len(different)

    def _sample(self, name: str) -> list[str]:
        return self.filled[name][:: len(self.filled[name]) // _SAMPLE + 1]

    @cached_property
    def items(self) -> dict[str, Sequence[str]]:
        """Those that scores may be of, with their dimensions where they are known."""
        by_row = [cell.strip() for name in self.columns_of("item") for cell in self.filled[name]]
        names = by_row or [i for n in self.columns_of("answer") if (i := self.roles[n].item)]
        known = {folded(name): dimensions for name, dimensions in self.known.items.items()}
        items = {n: known.get(folded(n), self.known.shared) for n in names or self.known.items}
        return items or {DEFAULT_ITEM: self.known.shared}


def _mostly_scores(cells: list[str], labels: Mapping[str, float]) -> bool:
    """A stray "absent" does not make a column of scores into text."""
    counts = Counter(cells)
    scores = [c for c in counts if score_in(c, labels) is not None or score_in(c, {}) is not None]
    return 2 * sum(counts[cell] for cell in scores) > len(cells)


def is_a_question(cell: str) -> bool:
    """An answer may quote a question, but among other sentences."""
    unnumbered = re.sub(r"^\W*\d+[.)] ", "", cell.strip())
    return asks(unnumbered) and not re.search(r"\n|[.!] ", unnumbered) and unnumbered[:2] != "I "
