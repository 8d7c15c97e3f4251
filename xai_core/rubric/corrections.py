"""A user's correction to a dimension, carried over to a later reading of the edited text."""

from typing import NamedTuple, TypeVar

from xai_core.base.errors import XaiError
from xai_core.rubric.dimension import Dimension

Value = TypeVar("Value")


class Correction(NamedTuple):
    read: Dimension
    corrected: Dimension

    def applied_to(self, now: Dimension) -> Dimension | None:
        """What the edit changed is the edit's, and the rest is as corrected. None where `now` is
        another dimension, or the two cannot both hold.
        """
        if not _lines(self.read) & _lines(now):
            return None
        versions = (self.read, self.corrected, now)
        fields = {
            name: _merged(*(getattr(v, name) for v in versions)) for name in Dimension.model_fields
        }
        by_score = [{level.score: level for level in version.levels} for version in versions]
        scores = sorted({score for levels in by_score for score in levels})
        merged = (_merged(*(levels.get(score) for levels in by_score)) for score in scores)
        try:
            return Dimension(**fields | {"levels": tuple(filter(None, merged))})
        except XaiError:
            return None


def _merged(read: Value, corrected: Value, now: Value) -> Value:
    return corrected if now == read else now


def _lines(dimension: Dimension) -> set[str]:
    levels = (level.descriptor for level in dimension.levels)
    return {*levels, *dimension.indicators, *dimension.description.split("\n")} - {""} or {
        dimension.name
    }
