"""What some calls would take in money and time, said before they are made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from xai_core.rubric import Rubric
from xai_core.scorers.api.forecast import ExpectedRequests
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.base import Scorer
from xai_core.scorers.protocols import BilledScorer
from xai_core.text.response import Response


class PlannedCalls(NamedTuple):
    """Calls to one scorer, about texts like those of the sample."""

    # An API's judge can stand for its scorer, so that a cost is shown before a key is given.
    scorer: Scorer | Judge
    rubric: Rubric | None
    sample: Sequence[Response]
    number: int

    @property
    def judge(self) -> Judge | None:
        """None where the calls are made on this computer."""
        if isinstance(self.scorer, Judge):
            return self.scorer
        underlying = self.scorer.underlying
        return underlying.judge if isinstance(underlying, BilledScorer) else None


class CostEstimate(NamedTuple):
    """The cost of some work."""

    # One for each group of scorers that a call serves.
    planned: list[PlannedCalls]

    @property
    def calls(self) -> int:
        return sum(part.number for part in self.planned)

    @property
    def paid(self) -> list[ExpectedRequests]:
        """For `forecast`, which prices them."""
        return [
            ExpectedRequests(part.judge, part.sample, part.number)
            for part in self.planned
            if part.judge and part.sample
        ]

    @property
    def sample(self) -> list[Response]:
        """The responses that stand for all."""
        return list(dict.fromkeys(text for part in self.planned for text in part.sample))

    def scaled_to(self, calls: int) -> "CostEstimate":
        """For this many calls of the same sorts."""
        factor = calls / max(1, self.calls)
        planned = [part._replace(number=int(part.number * factor)) for part in self.planned]
        rest = calls - sum(part.number for part in planned)
        return CostEstimate([planned[0]._replace(number=planned[0].number + rest), *planned[1:]])


def estimate(planned: Iterable[PlannedCalls]) -> CostEstimate:
    merged: dict[int, PlannedCalls] = {}
    for part in planned:
        key = id(part.scorer)
        earlier = merged.get(key)
        merged[key] = earlier._replace(number=earlier.number + part.number) if earlier else part
    return CostEstimate(list(merged.values()))


def estimate_scoring(
    rubric: Rubric | None, work: Iterable[tuple[Scorer, Response]]
) -> CostEstimate:
    """Of scoring each text once. Scorers that one call serves, as of several dimensions, count
    once.
    """
    scorers: dict[str, Scorer] = {}
    texts: dict[str, set[Response]] = defaultdict(set)
    sharing_of = cache(lambda scorer: scorer.shares_calls_with)
    for scorer, response in work:
        sharing = sharing_of(scorer)
        scorers.setdefault(sharing, scorer)
        texts[sharing].add(response)
    return estimate(
        PlannedCalls(scorer, rubric, sorted(texts[sharing]), len(texts[sharing]))
        for sharing, scorer in scorers.items()
    )
