"""A response's passages against a rubric's criteria, and all that follows from that table."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.rubric.dimension import Criterion
from xai_core.text.response import Response
from xai_core.text.units import Span

if TYPE_CHECKING:
    import pandas as pd

# How much of the score goes when all that marks the worst level is there.
PENALTY = 0.75
_MET, _PARTLY_MET = 0.57, 0.43
State = Literal["met", "partly met", "not shown"]


class Shown(NamedTuple):
    criterion: Criterion
    # From 0 to 1, by the passage that shows it best. An empty response has none.
    met: float
    span: Span | None
    counts_against: bool

    @property
    def state(self) -> State:
        return (
            "met" if self.met >= _MET else "partly met" if self.met >= _PARTLY_MET else "not shown"
        )

    @property
    def evidence(self) -> Span | None:
        return None if self.state == "not shown" else self.span


class CriteriaTable(NamedTuple):
    criteria: tuple[Criterion, ...]
    # For each criterion, its part in the share of the scale, and its part in the penalty.
    earns: Floats
    costs: Floats
    spans: list[Span]
    # [passages, criteria], from 0 to 1.
    strengths: Floats

    @property
    def shown(self) -> list[Shown]:
        best = self.strengths.argmax(axis=0) if self.spans else [None] * len(self.criteria)
        met = self.strengths.max(axis=0, initial=0).tolist()
        return [
            Shown(criterion, strength, None if at is None else self.spans[at], bool(cost))
            for criterion, strength, at, cost in zip(
                self.criteria, met, best, self.costs, strict=True
            )
        ]

    def shapley(self) -> Floats:
        """Of `earned * (1 - cost)`, exactly. Each term is a product of two maxima, one of which
        may be constant.
        """
        values, always = np.zeros(len(self.spans)), np.ones(len(self.spans))
        for earns, earning in zip(self.earns, self.strengths.T, strict=True):
            for cost, costing in [(-1, always), *zip(self.costs, self.strengths.T, strict=True)]:
                if earns and cost:
                    values -= earns * cost * _of_two_maxima(earning, costing)
        return values

    def to_frame(self, response: Response) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (own.criterion.text, own.criterion.level, own.met)
            + (
                (*own.span[1:], own.span.text_in(response), response[own.span.segment].name)
                if own.span
                else (None, None, "", "")
            )
            + (own.state,)
            for own in self.shown
        ]
        names = ["criterion", "level", "met", "start", "end", "text", "segment", "state"]
        return pd.DataFrame(rows, columns=names)


def _of_two_maxima(first: Floats, second: Floats) -> Floats:
    """A maximum is a sum of steps, each won by any of the passages that reach it. Two steps are
    both won when each is, less when either is, and a step's winners share it equally.
    """
    ranks = [np.argsort(np.argsort(-own, kind="stable")) for own in (first, second)]
    steps = [-np.diff(np.sort(own)[::-1], append=0) for own in (first, second)]
    sizes, both = np.arange(1, len(first) + 1), np.zeros((len(first),) * 2)
    both[*ranks] = 1
    either = sizes[:, None] + sizes - both.cumsum(axis=0).cumsum(axis=1)
    shares = np.outer(*steps) / either
    beyond_reach = np.pad(shares.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))[*ranks]
    alone = [
        (own / sizes)[::-1].cumsum()[::-1][rank] for own, rank in zip(steps, ranks, strict=True)
    ]
    return np.asarray(
        alone[0] * second.max() + alone[1] * first.max() - shares.sum() + beyond_reach
    )
