"""How a run reports where it is. A listener stops the run by raising `Stopped`."""

import time
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from xai_core.base.errors import Stopped

# The time left is not told before this share of a run, or this many of its steps, has been timed.
_SHARE_TO_TIME = 0.05
_STEPS_TO_TIME = 100


class Progress(NamedTuple):
    """How much of a run is done."""

    done: int
    total: int
    # The result so far, built only when it is asked for.
    partial: Callable[[], object] | None = None
    # Said once, early on, where the rest of the run is unlikely to be worth its calls.
    warning: str | None = None


Listener = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The listener of a run that nobody watches."""


class RunMonitor:
    """Where a run is, for another thread to watch and to stop."""

    def __init__(self) -> None:
        self.stopped = False
        # Which of several things the present stage is about.
        self.subject = ""
        self.begin("Starting")

    def begin(self, stage: str) -> None:
        self.check()
        self.stage = stage
        self.done = 0
        self.total = 0
        # A run that resumes does not start from 0.
        self._done_at_first: int | None = None
        # When each of the later counts was reported.
        self._recent: deque[tuple[float, int]] = deque()
        self._expected_end: float | None = None

    def report(self, progress: Progress) -> None:
        self.check()
        self.done = progress.done
        self.total = progress.total
        self._time_the_rest()

    def _time_the_rest(self) -> None:
        """By the later half of the work so far, as the first steps are often the quick ones."""
        now = time.monotonic()
        if self._done_at_first is None or self.done < self._recent[-1][1]:
            self._done_at_first = self.done
            self._recent.clear()
        self._recent.append((now, self.done))
        timed = self.done - self._done_at_first
        while len(self._recent) > 2 and self._recent[1][1] <= self.done - timed / 2:
            self._recent.popleft()
        then, done_then = self._recent[0]
        if self.done > done_then and timed >= min(_STEPS_TO_TIME, _SHARE_TO_TIME * self.total):
            seconds_each = (now - then) / (self.done - done_then)
            self._expected_end = now + seconds_each * (self.total - self.done)

    def stop(self) -> None:
        self.stopped = True

    def check(self) -> None:
        if self.stopped:
            raise Stopped("Stopped.")

    @property
    def title(self) -> str:
        return f"{self.subject} · {self.stage}" if self.subject else self.stage

    @property
    def seconds_left(self) -> float | None:
        end = self._expected_end
        return None if end is None else max(0.0, end - time.monotonic())


# The run that this thread works for, so that paid calls can stop between two of its reports.
at_work: ContextVar[RunMonitor | None] = ContextVar("at_work", default=None)


def is_stopped() -> bool:
    monitor = at_work.get()
    return monitor is not None and monitor.stopped
