"""A score in the rubric's terms: which sentence shows each criterion, and what it did."""

from typing import Literal

from xai_core.attribution.removals import RemovalEffect, Removals
from xai_core.attribution.rescoring import DRAWS
from xai_core.base.frozen import Frozen
from xai_core.scorers.base import Scorer
from xai_core.scorers.criteria_table import CriterionEvidence
from xai_core.text.response import Response


class ByCriterion(Frozen):
    """For each criterion, the sentence that shows it and what that did to the score."""

    format: Literal[1] = 1
    shown: tuple[CriterionEvidence, ...]
    # For each criterion, the fall in the score without its sentence. None where it is not shown.
    falls: tuple[RemovalEffect | None, ...]
    # The model that matched sentences to criteria, where that is not the scorer.
    matcher: str = ""
    served: dict[str, int] = {}


def most_calls(criteria: int, repeatable: bool) -> int:
    return (1 + criteria) * (1 if repeatable else DRAWS)


def by_criterion(
    response: Response, scorer: Scorer, matcher: Scorer, column: int = 0
) -> ByCriterion:
    criteria = matcher.table(response).shown
    removals = Removals(response, scorer, column)
    sentences = list(dict.fromkeys(each.evidence for each in criteria if each.evidence))
    falls = removals.falls([removals.within([sentence]) for sentence in sentences])
    fall_without = dict(zip(sentences, falls, strict=True))
    return ByCriterion(
        shown=tuple(criteria),
        falls=tuple(fall_without[each.evidence] if each.evidence else None for each in criteria),
        matcher="" if matcher.info == scorer.underlying.info else matcher.info.title,
        served=removals.game.served,
    )
