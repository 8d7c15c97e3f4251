"""What came of a pinned case."""

from typing import Literal, NamedTuple

from xai_core.data.interview import ItemDimension
from xai_core.data.pins import Measured, Pin

State = Literal["passes", "within noise", "fails", "gave no score", "not run"]
_ROUNDING = 1e-6


class PinOutcome(NamedTuple):
    pin: Pin
    dimension: ItemDimension
    measured: Measured | None
    error: str | None

    @property
    def state(self) -> State:
        """A noisy scorer fails only where its whole interval is outside the range."""
        if not self.measured:
            return "gave no score" if self.error else "not run"
        demand, value = self.pin.demand, self.measured.value
        outside = max(demand.low - value, value - demand.high)
        return (
            "passes"
            if outside <= _ROUNDING
            else "within noise"
            if outside <= self.measured.margin
            else "fails"
        )

    @property
    def holds(self) -> bool:
        return self.state in ("passes", "within noise")
