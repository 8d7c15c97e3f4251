"""The scale that an item's ratings are on, for criteria that state none."""

from collections import defaultdict
from collections.abc import Sequence

from xai_core.base.names import folded
from xai_core.data.intake import Intake, strays
from xai_core.files.existing_items import ExistingItems
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.scorers.labels import Scale


class RatedScales:
    """The lowest and the highest rating of some items, in the files and in the project."""

    def __init__(self, intake: Intake, known: ExistingItems, items: Sequence[str]) -> None:
        self._scores: dict[str, dict[str, list[float]]] = {
            folded(item): defaultdict(list) for item in items
        }
        given = [(r.item, r.dimension, r.score) for r in intake.ratings if r.source.kind == "rater"]
        for item, dimension, score in [*given, *known.scores_given]:
            if (by_dimension := self._scores.get(folded(item))) is not None:
                by_dimension[""].append(score)
                if dimension not in (None, DEFAULT_NAME):
                    by_dimension[folded(dimension or "")].append(score)
        self._of_all = _span([s for scores in self._scores.values() for s in scores[""]])

    def of(self, item: str) -> dict[str, Scale]:
        """Where all of its ratings are equal, the other items' tell."""
        spans = {name: _span(scores) for name, scores in self._scores[folded(item)].items()}
        spans[""] = spans[""] or self._of_all
        return {name: span for name, span in spans.items() if span}


def _span(scores: Sequence[float]) -> Scale | None:
    kept = {score for score, stray in zip(scores, strays(scores, None), strict=True) if not stray}
    return (min(kept), max(kept)) if len(kept) > 1 else None
