"""Ratings that are written with words: "Strong yes", "3 - Meets" or "Good (4)"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from xai_core.base.errors import XaiError
from xai_core.base.names import folded
from xai_core.files.columns import as_number, is_number
from xai_core.rubric import Dimension, Rubric

# The score of each label, by its `label_key`.
Labels = Mapping[str, float]
_NUMBER = r"(?P<number>-?\d{1,3}(?:[.,]\d)?)"
# "3 or 4" and "3 - 4" are no one rating, so a label has no digits. A gloss may follow a colon.
_LABEL = r"(?P<label>[^\W\d_][^\d:()]{0,60}?)"
_NUMBER_AND_LABEL = [
    re.compile(rf"{_NUMBER} ?[-–—=:.)] ?{_LABEL}(?::.*)?", re.S),
    re.compile(rf"{_NUMBER} ?\({_LABEL}\)"),
    re.compile(rf"{_LABEL} ?\({_NUMBER}(?: ?(?:points?|pts?))?\)"),
    re.compile(rf"{_NUMBER} ?(?P<label>stars?|points?|pts?|marks?)", re.I),
    re.compile(rf"(?P<label>level|band|score) {_NUMBER}", re.I),
]
_LONGEST_LABEL = 6
_RIGHT_OR_WRONG = {"correct": 1.0, "incorrect": 0.0}


def label_key(text: str) -> str:
    """Signs are kept, as "A+" is not "A-"."""
    return folded(unicodedata.normalize("NFKC", text).replace("_", " ")).rstrip(".")


def score_in(cell: str, labels: Labels) -> float | None:
    """None if the cell does not plainly give one."""
    if is_number(cell):
        return as_number(cell)
    key = label_key(cell)
    if key in labels:
        return labels[key]
    match = next(filter(None, (form.fullmatch(key) for form in _NUMBER_AND_LABEL)), None)
    if not match or len(match["label"].split()) > _LONGEST_LABEL:
        return None
    score = as_number(match["number"]) if is_number(match["number"]) else None
    # Where the rubric gives that label another score, the file is on another scale.
    return score if labels.get(label_key(match["label"]), score) == score else None


def labels_given(scores: str | Mapping[str, object]) -> dict[str, float]:
    """From a mapping, or from text such as "Yes:3|No:1"."""
    if isinstance(scores, str):
        pairs = (pair.rpartition(":") for pair in scores.split("|"))
        scores = {label: score for label, _, score in pairs}
    if not isinstance(scores, Mapping) or not all(
        str(label).strip() and is_number(str(score)) for label, score in scores.items()
    ):
        raise XaiError('Give each word of a rating its number, as in "scores=Yes:3|No:1".')
    return {label_key(str(label)): as_number(str(score)) for label, score in scores.items()}


class RubricLabels:
    """What the rubrics call their levels, by item and dimension."""

    def __init__(self, by_item: Mapping[str, Rubric], for_others: Rubric | None) -> None:
        self._by_item = {folded(item): rubric for item, rubric in by_item.items()}
        self._for_others = for_others
        self._worked_out: dict[tuple[str | None, str | None], Labels] = {}

    def of(self, item: str | None, dimension: str | None) -> Labels:
        """None stands for any. A label that has different scores there is left out."""
        if (item, dimension) not in self._worked_out:
            scores = self._scores(item, dimension)
            sure = {label: min(each) for label, each in scores.items() if len(each) == 1}
            # On any other scale, what a correct answer earns is for the user to say.
            is_binary = all((d.low, d.high) == (0, 1) for d in self._dimensions(item, dimension))
            self._worked_out[item, dimension] = _RIGHT_OR_WRONG | sure if is_binary else sure
        return self._worked_out[item, dimension]

    def anywhere(self) -> set[str]:
        return set(self._scores(None, None))

    def _dimensions(self, item: str | None, dimension: str | None) -> list[Dimension]:
        if item is None:
            rubrics = [*self._by_item.values(), self._for_others]
        else:
            rubrics = [self._by_item.get(folded(item), self._for_others)]
        dimensions = [each for rubric in rubrics if rubric for each in rubric.dimensions]
        named = [each for each in dimensions if folded(each.name) == folded(dimension or "")]
        return named or dimensions

    def _scores(self, item: str | None, dimension: str | None) -> dict[str, set[float]]:
        scores = defaultdict(set)
        for level in (level for each in self._dimensions(item, dimension) for level in each.levels):
            # In "3 = Meets", the label is all that describes the level.
            if label := level.label or level.descriptor:
                scores[label_key(label)].add(level.score)
        return scores


NO_LABELS = RubricLabels({}, None)
