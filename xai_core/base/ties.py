"""Numbers that differ only by rounding, and scores that move in steps."""

import numpy as np
from numpy.typing import ArrayLike

from xai_core.base.arrays import Floats

_ROUNDING = 1e-8
# On a scale of 0 to 100, judges move in fives.
_STEPS_IN_A_SCALE = 20


def tied(values: ArrayLike, size: float = 0.0) -> Floats:
    """Neighbours that are a rounding error apart made equal, and those next to 0 made 0. `size`
    is that of the numbers that they were worked out from.
    """
    numbers = np.append(np.asarray(values, dtype=float), 0.0)
    order = np.argsort(numbers)
    tolerance = _ROUNDING * max(size, float(np.abs(numbers).max()))
    starts = np.diff(numbers[order], prepend=-np.inf) > tolerance
    groups = np.empty(len(numbers), dtype=int)
    groups[order] = np.cumsum(starts) - 1
    firsts = numbers[order][starts]
    firsts[groups[-1]] = 0
    return np.asarray(firsts[groups[:-1]])


def step_of(scores: ArrayLike) -> float:
    """The least by which one of these could have come out otherwise. It is next to 0 for scores
    that vary freely.
    """
    distinct = np.unique(tied(scores))
    gap = float(np.diff(distinct).min()) if len(distinct) > 1 else np.inf
    if len(distinct) and not np.any(distinct % 1):
        return min(gap, max(1.0, float(np.abs(distinct).max()) / _STEPS_IN_A_SCALE))
    return gap if np.isfinite(gap) else 0.0
