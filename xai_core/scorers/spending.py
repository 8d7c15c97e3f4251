"""What paid calls have cost, and the cap that they cannot pass."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen

Price = tuple[float, float]


class Usage(Frozen):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None where no price is set.
    cost: float | None = None

    @classmethod
    def of(cls, requests: int, sent: int, received: int, price: Price | None) -> "Usage":
        cost = None if price is None else (sent * price[0] + received * price[1]) / 1e6
        return cls(requests=requests, input_tokens=sent, output_tokens=received, cost=cost)

    def plus(self, other: "Usage", sign: int = 1) -> "Usage":
        priced = self.cost is not None or other.cost is not None
        return Usage(
            requests=self.requests + sign * other.requests,
            input_tokens=self.input_tokens + sign * other.input_tokens,
            output_tokens=self.output_tokens + sign * other.output_tokens,
            cost=(self.cost or 0) + sign * (other.cost or 0) if priced else None,
        )


class Meter:
    """Each request sets aside the most that it could cost, so that no overlap passes the cap."""

    def __init__(self) -> None:
        self.used = Usage()
        self._held: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def request(self, worst: Usage, cap: float | None) -> Iterator[Callable[[Usage], None]]:
        """Yields a function that takes the true usage. If it is not called, `worst` is charged."""
        most = worst.cost or 0.0
        with self._changed:
            while cap is not None and (self.used.cost or 0) + sum(self._held) + most > cap:
                if not self._held:
                    raise XaiError(
                        f"The next call could pass the spending cap of {money(cap)} "
                        f"({money(self.used.cost or 0)} is spent). Finished calls are saved. "
                        "Raise the cap and run again to go on."
                    )
                self._changed.wait()
            self._held.append(most)
        charges = [worst]
        try:
            yield charges.append
        finally:
            with self._changed:
                self._held.remove(most)
                self.used = self.used.plus(charges[-1])
                self._changed.notify_all()


def usage_since_now(meter: Meter | None) -> Callable[[], Usage | None]:
    if meter is None:
        return lambda: None
    before = meter.used
    return lambda: meter.used.plus(before, -1)


def money(amount: float) -> str:
    return (
        f"${amount:,.2f}"
        if amount >= 0.1 or not amount
        else f"${amount:.{6 if amount < 1e-4 else 4}f}"
    )
