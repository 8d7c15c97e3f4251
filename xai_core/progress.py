"""How a run reports where it is. A listener stops the run by raising `Stopped`."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    done: int
    total: int
    # The result so far, built only when it is asked for.
    partial: Callable[[], object] | None = None


Listener = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The listener of a run that nobody watches."""
