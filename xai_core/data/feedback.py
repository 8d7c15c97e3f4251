"""What can be said to one candidate about each of their answers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.rubric import Dimension, Level
from xai_core.scorers.criteria_table import CriterionEvidence
from xai_core.text.response import Response

_DECIMALS = 2


class FeedbackPart(NamedTuple):
    """One answer, on one dimension."""

    item: str
    question: str
    dimension: Dimension
    # None where there is no answer, and NaN where it has no score.
    response: Response | None
    score: float
    shown: list[CriterionEvidence]
    # Whether a person gave the score, in the place of the model's.
    is_final: bool = False

    @property
    def reached(self) -> Level | None:
        """The highest level that the score comes up to."""
        within = (level for level in self.dimension.levels if level.score <= self.score)
        return max(within, key=lambda level: level.score, default=None)

    @property
    def next_level(self) -> Level | None:
        above = (level for level in self.dimension.levels if level.score > self.score)
        return min(above, key=lambda level: level.score, default=None)


def feedback_for(
    evidence: Evidence,
    candidate: str,
    matched: Callable[[ItemDimension, int], tuple[Response, list[CriterionEvidence]]],
    *,
    by_raters: bool,
) -> list[FeedbackPart]:
    """`matched` reads a response against a dimension's criteria. A score that is out of date, or
    on another scale than the rubric's, is left out.
    """
    rows = evidence.rows[evidence.rows.candidate == candidate].set_index("dimension_id")
    standing = evidence.interview.standing_scores
    final = standing[standing.candidate == candidate].set_index("dimension_id").score
    parts = []
    asked = evidence.interview.asked
    items = set(asked["item"][asked.candidate == candidate])
    for place in evidence.dimensions:
        if not (place.rubric and place.weight and place.item in items):
            continue
        dimension = place.rubric.dimension(place.name)
        part = FeedbackPart(place.item, place.rubric.question, dimension, None, np.nan, [])
        if place.id in rows.index and (row := rows.loc[place.id]).response_id:
            response, shown = matched(place, int(row.response_id))
            is_usable = not row.stale and evidence.scale_of(place) == place.scale
            machine = row.score if is_usable else np.nan
            # As the candidate will read it, so that the number and the level tell one story.
            given = final.get(place.id, row.human if by_raters else machine)
            score = round(float(given), _DECIMALS)
            is_on_scale = dimension.low <= score <= dimension.high
            part = part._replace(
                response=response,
                score=score if is_on_scale else np.nan,
                shown=shown,
                is_final=place.id in final.index,
            )
        parts.append(part)
    return parts
