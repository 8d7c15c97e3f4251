"""What paid calls have cost, and the cap that they cannot pass."""

import math
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple

from xai_core.base.errors import Stopped, Unavailable, XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import is_stopped
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.call_counter import CallCounter
from xai_core.scorers.ledger import DASHBOARD_LEDGER, Cap, Ledger
from xai_core.scorers.settings import PACING, Price, ScorerSettings
from xai_core.text.response import digest

# What a token costs when the server writes it to its cache, against an ordinary one.
_CACHE_WRITE_FACTOR = 1.25
_WAIT_FOR_ROOM = 0.02
_SECONDS_TO_SETTLE = 30


class Usage(Frozen):
    """Requests and tokens, with what they cost."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None where no price is set.
    cost: float | None = None

    @classmethod
    def of(
        cls,
        requests: int,
        sent: int,
        received: int,
        price: Price | None,
        *,
        cache_writes: int = 0,
        cache_reads: int = 0,
    ) -> "Usage":
        """Cache writes and reads are among the tokens `sent`."""
        cost = None
        if price is not None:
            read_price = min(price[0], price[2]) if len(price) > 2 else price[0]
            ordinary = sent - cache_writes - cache_reads
            sending = (ordinary + _CACHE_WRITE_FACTOR * cache_writes) * price[0]
            cost = (sending + cache_reads * read_price + received * price[1]) / 1e6
        return cls(requests=requests, input_tokens=sent, output_tokens=received, cost=cost)

    def plus(self, other: "Usage", sign: int = 1) -> "Usage":
        priced = self.cost is not None or other.cost is not None
        return Usage(
            requests=self.requests + sign * other.requests,
            input_tokens=self.input_tokens + sign * other.input_tokens,
            output_tokens=self.output_tokens + sign * other.output_tokens,
            cost=(self.cost or 0) + sign * (other.cost or 0) if priced else None,
        )


class SpendingTerms(NamedTuple):
    """What a scorer's calls cost, and every cap that they must stay under."""

    price: Price | None
    caps: list[Cap]

    @property
    def cap(self) -> float | None:
        return min((cap.dollars for cap in self.caps), default=None)


class Meter:
    """Every paid call goes through one. Each sets aside the most that it could cost, so that no
    overlap passes the cap.
    """

    def __init__(self, shared: Callable[[], Ledger] | None = None) -> None:
        """`shared` opens a ledger with prices of its own, and a cap on all scorers together."""
        self._open = shared or Ledger
        self._is_shared = shared is not None
        # By this meter alone.
        self.used = Usage()
        self.counter = CallCounter()
        self._ledger: Ledger | None = None
        self._adding = threading.Lock()

    @property
    def ledger(self) -> Ledger:
        with self._adding:
            self._ledger = self._ledger or self._open()
            return self._ledger

    def terms(self, settings: ScorerSettings) -> SpendingTerms:
        if settings.is_service:
            return SpendingTerms(None, [])
        terms = SpendingTerms(self._price(settings), self._caps(settings))
        # A server on this computer is no exception: it may be a gateway to a paid one.
        if terms.caps and terms.price is None:
            raise XaiError(
                f"A spending cap needs the prices of “{settings.served_as}”. Give the price of a "
                "million tokens sent and of a million received, or 0 if it is free."
            )
        return terms

    def _price(self, settings: ScorerSettings) -> Price | None:
        typed = self.ledger.price(priced_as(settings)) if self._is_shared else None
        if typed is None:
            return settings.price
        if None in typed[:2]:
            raise XaiError("Only one of the model's two prices is filled in. Give both.")
        return tuple(price for price in typed if price is not None)

    def _caps(self, settings: ScorerSettings) -> list[Cap]:
        saved = settings.spend_cap
        if not self._is_shared:
            return [] if saved is None else [Cap(saved)]
        caps = []
        if (overall := self.ledger.cap()) is not None:
            caps.append(Cap(overall))
        if saved is not None:
            account = account_of(settings)
            if (dollars := self.ledger.scorer_cap(account, saved)) is not None:
                caps.append(Cap(dollars, account))
        return caps

    @contextmanager
    def request(
        self, worst: Usage, settings: ScorerSettings, halt: threading.Event
    ) -> Iterator[Callable[[Usage], None]]:
        """Yields a function that takes the true usage. If it is not called, `worst` is charged."""
        hold = self._hold(worst.cost or 0.0, settings, halt)
        charges = [Usage()]
        try:
            self.counter.take(1)
            charges.append(worst)
            yield charges.append
        finally:
            with self._adding:
                self.used = self.used.plus(charges[-1])
            self.ledger.settle(hold, charges[-1].requests, charges[-1].cost or 0.0)

    def _hold(self, most: float, settings: ScorerSettings, halt: threading.Event) -> int:
        """Waits while it is only the calls under way that leave no room."""
        seconds = 2 * settings.timeout + _SECONDS_TO_SETTLE
        while True:
            caps = self.terms(settings).caps
            hold = self.ledger.hold(most, account_of(settings), caps, seconds)
            if hold is not None:
                return hold
            self._room_for(most, caps)
            if halt.wait(_WAIT_FOR_ROOM):
                raise Stopped("Stopped.")

    def _room_for(self, most: float, caps: Sequence[Cap]) -> float:
        """The dollars that every cap still allows. Raises if a call of this cost does not fit."""
        room = math.inf
        for cap in caps:
            spent = self.ledger.spent_against(cap)
            if most and spent + most > cap.dollars:
                whose = "this scorer's own" if cap.scorer else "the"
                raise Unavailable(
                    f"The next call could pass {whose} spending cap of {money(cap.dollars)} "
                    f"({money(spent)} is spent or set aside). Finished calls are saved. "
                    "Raise the cap and run again to go on."
                )
            room = min(room, cap.dollars - spent)
        return room

    def hold_for_batch(self, costs: Sequence[float], settings: ScorerSettings) -> tuple[int, int]:
        """Sets aside the costs of as many calls as fit. Returns the hold, and how many they are."""
        totals = list(accumulate(costs))
        account = account_of(settings)
        while True:
            caps = self.terms(settings).caps
            size = max(1, bisect_right(totals, self._room_for(totals[0], caps)))
            most = totals[size - 1]
            hold = self.ledger.hold(most, account, caps, Ledger.BATCH_SECONDS, is_batch=True)
            if hold is not None:
                return hold, size
            # It is the calls under way that leave no room.
            if is_stopped():
                raise Stopped("Stopped.")
            time.sleep(_WAIT_FOR_ROOM)

    def settle_batch(self, ledger: str, hold: int, usage: Usage, settings: ScorerSettings) -> None:
        """Charges a batch to this meter, which need not be the one that sent it."""
        cost = usage.cost or 0.0
        if ledger == self.ledger.identity:
            self.ledger.settle(hold, usage.requests, cost)
        else:
            if ledger == DASHBOARD_LEDGER:
                Ledger.of_dashboard().settle(hold, usage.requests, cost)
            local_hold = self.ledger.hold(cost, account_of(settings), [], _SECONDS_TO_SETTLE)
            self.ledger.settle(local_hold or 0, usage.requests, cost)
        self.counter.add(usage.requests)
        with self._adding:
            self.used = self.used.plus(usage)


def account_of(settings: ScorerSettings) -> str:
    """The same for a scorer on each of its dimensions, however it is paced or calibrated."""
    apart = {*PACING, "dimension", "calibration", "score_label", "kind", "model", "base_url"}
    request = settings.model_dump_json(exclude=apart, exclude_defaults=True)
    return digest((), f"{priced_as(settings)} {request}")


def priced_as(settings: ScorerSettings) -> str:
    return f"{endpoint_of(settings).url} {settings.served_as}"


def usage_since_now(meter: Meter | None) -> Callable[[], Usage | None]:
    if meter is None:
        return lambda: None
    before = meter.used
    return lambda: meter.used.plus(before, -1)


def money(amount: float) -> str:
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    decimals = 6 if amount < 1e-4 else 4
    return f"${amount:.{decimals}f}"
