"""Where work runs: here, or on the workers of a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

from xai_core.base.errors import XaiError

Work = TypeVar("Work")
Outcome = TypeVar("Outcome")


class Workers(NamedTuple):
    # None to work on the caller's thread, where Ctrl-C reaches it.
    executor: Executor | None = None
    # Pieces handed out at a time. Each is saved before another takes its place.
    room: int = 1

    @property
    def remote(self) -> bool:
        return self.executor is not None

    def run(
        self, perform: Callable[[Work], Outcome], pieces: Iterable[Work]
    ) -> Iterator[tuple[Work, Outcome]]:
        if self.executor is None:
            yield from ((piece, perform(piece)) for piece in pieces)
            return
        waiting, under_way = iter(pieces), dict[Future[Outcome], Work]()
        try:
            while True:
                for piece in islice(waiting, self.room - len(under_way)):
                    under_way[self.executor.submit(perform, piece)] = piece
                if not under_way:
                    return
                future = wait(under_way, return_when=FIRST_COMPLETED).done.pop()
                yield under_way.pop(future), future.result()
        finally:
            for future in under_way:
                future.cancel()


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
            'A scheduler needs Dask. Install it with: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise XaiError(f"Cannot reach the Dask scheduler at {scheduler} ({error}).") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise XaiError(f"The Dask scheduler at {scheduler} has no workers. Start some.")
        yield Workers(client.get_executor(pure=False), 2 * threads)
