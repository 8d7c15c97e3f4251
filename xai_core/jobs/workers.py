"""Where work runs: here, or on the workers of a Dask cluster."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

from xai_core.base.errors import XaiError

Work = TypeVar("Work")
Outcome = TypeVar("Outcome")
GRACE_SECONDS = 30
_GO_ON = "What was made is kept. Mend the cluster and run it again."


class Workers(NamedTuple):
    """The place where the pieces of a job are performed."""

    # None to work on the caller's thread, where Ctrl-C reaches it.
    executor: Executor | None = None
    # Pieces handed out at a time. Each is saved before another takes its place.
    room: int = 1
    any_alive: Callable[[], bool] = lambda: True

    @property
    def remote(self) -> bool:
        return self.executor is not None

    def run(
        self, perform: Callable[[Work], Outcome], pieces: Iterable[Work]
    ) -> Iterator[tuple[Work, Outcome]]:
        if self.executor is None:
            yield from ((piece, perform(piece)) for piece in pieces)
            return
        waiting = iter(pieces)
        under_way: dict[Future[Outcome], Work] = {}
        try:
            while True:
                for piece in islice(waiting, self.room - len(under_way)):
                    under_way[self.executor.submit(_on_a_worker, perform, piece)] = piece
                if not under_way:
                    return
                future = self._next_done(under_way)
                yield under_way.pop(future), _result_of(future)
        finally:
            for future in under_way:
                future.cancel()

    def _next_done(self, under_way: Collection[Future[Outcome]]) -> Future[Outcome]:
        """Dask itself would wait for ever for a worker to come back."""
        last_seen = time.monotonic()
        while not (done := wait(under_way, 1, FIRST_COMPLETED).done):
            if self.any_alive():
                last_seen = time.monotonic()
            elif time.monotonic() > last_seen + GRACE_SECONDS:
                raise XaiError(f"The cluster has had no worker for {GRACE_SECONDS} s. {_GO_ON}")
        return done.pop()


def _on_a_worker(perform: Callable[[Work], Outcome], piece: Work) -> Outcome:
    """Left to choose, each worker would take the precision that suits its own hardware, and a
    candidate's score would depend on which worker got the answer.
    """
    from xai_core.scorers.local.runtime.precision import full_by_default

    with full_by_default():
        return perform(piece)


def _result_of(future: Future[Outcome]) -> Outcome:
    from distributed import KilledWorker

    try:
        return future.result()
    except (CancelledError, KilledWorker) as error:
        raise XaiError(
            f"The cluster lost a piece of the work ({type(error).__name__}). {_GO_ON}"
        ) from None


HERE = Workers()


@contextmanager
def workers_at(scheduler: str | None) -> Iterator[Workers]:
    if not scheduler:
        yield HERE
        return
    try:
        from distributed import Client
    except ImportError:
        raise XaiError(
            'A scheduler needs Dask. Install it with: pip install "rubric-lens[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise XaiError(f"Cannot reach the Dask scheduler at {scheduler} ({error}).") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise XaiError(f"The Dask scheduler at {scheduler} has no workers. Start some.")

        def any_alive() -> bool:
            return client.status == "running" and bool(client.scheduler_info().get("n_workers"))

        yield Workers(client.get_executor(pure=False), 2 * threads, any_alive)
