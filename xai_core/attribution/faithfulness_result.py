"""The result of a deletion test."""

from typing import Literal

from xai_core.base.frozen import Frozen
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.spending import Usage

Direction = Literal["raised", "lowered"]
SIGNIFICANCE = 0.05


class Curve(Frozen):
    """Scores as the top units are removed, or put back into an empty text."""

    depths: tuple[int, ...]
    scores: tuple[float, ...]
    # The yardsticks are scored at fewer depths. The band holds 90% of random orders.
    reference_depths: tuple[int, ...]
    best: tuple[float, ...]
    random_mean: tuple[float, ...] = ()
    random_low: tuple[float, ...] = ()
    random_high: tuple[float, ...] = ()


class Aopc(Frozen):
    """The mean change in score over the bins, with its yardsticks."""

    value: float
    by_bin: tuple[float, ...]
    chance: float | None
    lower: float
    upper: float
    # None when every order gives the same value, or the scorer is noisy.
    normalised: float | None


class Faithfulness(Frozen):
    """How far removing and keeping an explanation's top units moves the score."""

    format: Literal[1, 2] = 2
    version: str
    scorer: ScorerInfo
    method: str
    direction: Direction
    budget: int
    seed: int
    calls: int
    billed: Usage | None = None
    # Unit indices, most important first.
    order: tuple[int, ...]
    bins: tuple[int, ...]
    deletion: Curve
    insertion: Curve
    removing: Aopc
    keeping: Aopc
    limits_exact: bool
    # The scorer's repeats differ, so the best and worst orders are only the luckiest.
    noisy: bool = False
    random_orders: int
    # The share of random orders that do as well. None where `undecided` gives the reason.
    p_value: float | None
    undecided: str | None = None
    # How many calls each version of an API's model answered.
    served: dict[str, int] = {}
    warnings: tuple[str, ...] = ()

    @property
    def comprehensiveness(self) -> float:
        """How far the score moves when the top units are removed. Higher is better."""
        return self.removing.value

    @property
    def sufficiency(self) -> float:
        """How far it falls short when only they are kept. Lower is better."""
        return self.keeping.value

    @property
    def beats_chance(self) -> bool | None:
        return None if self.p_value is None else self.p_value <= SIGNIFICANCE
