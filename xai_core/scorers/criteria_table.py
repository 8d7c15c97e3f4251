"""A response's passages against a rubric's criteria, and all that follows from that table."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from xai_core.base.arrays import Floats
from xai_core.rubric.dimension import Criterion
from xai_core.text.response import Response
from xai_core.text.units import Span

if TYPE_CHECKING:
    import pandas as pd

_MET = 0.57
_PARTLY_MET = 0.43
State = Literal["met", "partly met", "not shown"]


class CriterionEvidence(NamedTuple):
    """How far a response meets one criterion, and where."""

    criterion: Criterion
    # From 0 to 1.
    met: float
    # The passage that shows it best. An empty response has none.
    span: Span | None
    counts_against: bool

    @property
    def state(self) -> State:
        if self.met >= _MET:
            return "met"
        return "partly met" if self.met >= _PARTLY_MET else "not shown"

    @property
    def evidence(self) -> Span | None:
        return None if self.state == "not shown" else self.span


class CriteriaTable(NamedTuple):
    """One response, as the criteria scorer read it."""

    criteria: tuple[Criterion, ...]
    counts_against: list[bool]
    spans: list[Span]
    # [passages, criteria], from 0 to 1.
    strengths: Floats
    # For each criterion, from 0 to 1, by its two best passages.
    met: Floats

    @property
    def shown(self) -> list[CriterionEvidence]:
        return [
            CriterionEvidence(
                criterion, float(self.met[at]), self._best_passage(at), self.counts_against[at]
            )
            for at, criterion in enumerate(self.criteria)
        ]

    def to_frame(self, response: Response) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            {
                "criterion": shown.criterion.text,
                "level": shown.criterion.level,
                "met": shown.met,
                "start": shown.span.start if shown.span else None,
                "end": shown.span.end if shown.span else None,
                "text": shown.span.text_in(response) if shown.span else "",
                "segment": response[shown.span.segment].name if shown.span else "",
                "state": shown.state,
            }
            for shown in self.shown
        ]
        return pd.DataFrame(rows)

    def _best_passage(self, criterion: int) -> Span | None:
        return self.spans[self.strengths[:, criterion].argmax()] if self.spans else None
