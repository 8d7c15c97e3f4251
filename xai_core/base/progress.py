"""How a run reports where it is. A listener stops the run by raising `Stopped`."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from xai_core.base.errors import Stopped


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
        self._began = time.monotonic()
        self._reported = self._began

    def report(self, progress: Progress) -> None:
        self.check()
        self.done = progress.done
        self.total = progress.total
        self._reported = time.monotonic()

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
        if not self.done:
            return None
        at_last_report = (self._reported - self._began) * (self.total - self.done) / self.done
        return max(0.0, at_last_report - (time.monotonic() - self._reported))


# The run that this thread works for, so that paid calls can stop between two of its reports.
at_work: ContextVar[RunMonitor | None] = ContextVar("at_work", default=None)


def is_stopped() -> bool:
    monitor = at_work.get()
    return monitor is not None and monitor.stopped
