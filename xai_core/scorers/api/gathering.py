"""Runs adaptive work in batches, without the work knowing.

A piece of work runs until it needs a reply that is not on disk, and is then put aside. What all
the pieces need goes in one batch. They then run again from their start, and so get a step further.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from xai_core.base.errors import Unavailable, XaiError
from xai_core.base.names import counted
from xai_core.base.progress import at_work
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.api.vendors import VENDORS
from xai_core.scorers.settings import ScorerSettings

if TYPE_CHECKING:
    from xai_core.scorers.api.batches import Batches, BatchRequest
    from xai_core.scorers.api.completion import Reply

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")
# After the first so many responses have all failed, for whatever reason, a run ends.
FIRST_ROWS = 10


def takes_batches(settings: ScorerSettings) -> bool:
    """A compatible server has no batches, but one on this computer may be a gateway to them."""
    if not (settings.names_a_vendor and VENDORS[settings.vendor].has_batches):
        return False
    endpoint = endpoint_of(settings)
    return endpoint.is_local or any(map(endpoint.is_under, ("api.openai.com", "anthropic.com")))


def require_batches(settings: ScorerSettings) -> None:
    if not takes_batches(settings):
        raise XaiError("Only OpenAI's and Anthropic's own servers take batches. Run without them.")


class WaitingForBatch(Unavailable):
    """The work needs replies that the next batch will bring."""


class Gathering:
    """The requests for the next batch, and what earlier ones have brought."""

    def __init__(self, batches: "Batches") -> None:
        self.batches = batches
        self._requests: dict[str, BatchRequest] = {}
        # How often each reply has been bought, and why the last try failed where it did.
        self._bought: Counter[str] = Counter()
        self._failures: dict[str, str] = {}
        # How often the piece that is running has asked for each.
        self._asked: Counter[str] = Counter()

    def must_buy(self, key: str) -> bool:
        """For a text with no score. Work that tries a text twice buys it twice, however often
        the work is run again.
        """
        self._asked[key] += 1
        return self._bought[key] < self._asked[key]

    def failure_of(self, key: str) -> str:
        return self._failures.get(key) or "The batch brought no reply to this text."

    def add(self, key: str, request: "BatchRequest") -> None:
        self._requests.setdefault(key, request)

    def run(
        self, perform: Callable[[Piece], Outcome], pieces: Iterable[Piece]
    ) -> Iterator[tuple[Piece, Outcome]]:
        """Yields each piece as it is finished."""
        self._wait_for([])
        while pieces:
            put_aside = []
            for piece in pieces:
                self._asked.clear()
                token = gathering.set(self)
                try:
                    outcome = perform(piece)
                except WaitingForBatch:
                    put_aside.append(piece)
                    continue
                finally:
                    gathering.reset(token)
                yield piece, outcome
            if put_aside:
                self._wait_for(self.batches.send(self._requests))
                self._requests = {}
            pieces = put_aside

    def _wait_for(self, sent: list[str]) -> None:
        """And for any batch that an earlier run left out."""
        if not (out := self.batches.records.open_on(self.batches.route)):
            return
        waiting_for = counted(sum(record.size for record in out), "call")
        if monitor := at_work.get():
            monitor.subject = f"Waiting for a batch of {waiting_for}"
        replies = self.batches.wait()
        if monitor:
            monitor.subject = ""
        # What an earlier run's batch left unanswered, as when it was cancelled, is asked again.
        answered = [key for key, reply in replies.items() if reply.usage.requests]
        self._bought.update({*sent, *answered})
        self._failures |= {key: reply.failure for key, reply in replies.items()}
        if sent:
            _require_any_answered([replies[key] for key in sent if key in replies])


def _require_any_answered(replies: list["Reply"]) -> None:
    if len(replies) >= FIRST_ROWS and all(reply.failure for reply in replies):
        raise Unavailable(
            f"None of a batch's {len(replies):,} calls gave a score, so no more are sent. "
            f"{replies[0].failure}"
        )


# The gathering that this thread's calls go to, if they are not to be made at once.
gathering: ContextVar[Gathering | None] = ContextVar("gathering", default=None)
