"""Do two runs of a scorer match its operational scores as well as they match each other?

If it is the same scorer, the three scores of a response are interchangeable. Drawing which of them
counts as the operational one gives an exact test, however noisy the scorer is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean

# A shortfall in matches that is small enough to call it the same scorer.
NEAR_ENOUGH = 0.15
_DRAWS = 9_999


class MatchRates(NamedTuple):
    """How often two runs give the operational score, and how often each other's."""

    # The share of scores that are equal.
    with_operational: float
    with_itself: float
    shortfall: Statistic
    # Ours less the operational score.
    shift: Statistic
    p_value: float


def match_of(scores: Floats, candidates: ArrayLike) -> MatchRates:
    """`scores` has three rows: the operational scores, then our two runs. Ours are rounded as the
    operational ones are. If those are not, 1% of their range counts as equal.
    """
    step = next((step for step in (1, 0.5) if not np.any(scores[0] % step)), 0)
    tolerance = 0 if step else float(np.ptp(scores[0])) / 100
    if step:
        scores = np.floor(scores / step + 0.5) * step

    # From here on, row i is about the two scores other than score i.
    one = np.roll(scores, 1, axis=0)
    other = np.roll(scores, 2, axis=0)
    apart = np.abs(one - other)
    is_equal = (apart <= tolerance).astype(float)
    with_itself = is_equal[0]
    with_operational = is_equal[1:].mean(axis=0)
    distances = _rows_by_candidate(apart.mean(axis=0) - apart, candidates)
    shifts = _rows_by_candidate((one + other) / 2 - scores, candidates)
    return MatchRates(
        with_operational=float(by_candidate(with_operational, candidates).mean()),
        with_itself=float(by_candidate(with_itself, candidates).mean()),
        shortfall=student_mean(by_candidate(with_itself - with_operational, candidates), step=1),
        shift=student_mean(shifts[0], step=step),
        p_value=_p_value(distances, shifts),
    )


def _rows_by_candidate(rows: Floats, candidates: ArrayLike) -> Floats:
    return np.array([by_candidate(row, candidates) for row in rows])


def _p_value(distances: Floats, shifts: Floats) -> float:
    """Each is [3, candidates]: how far a score stands from the other two, and to which side."""
    candidates = distances.shape[1]
    # Which score counts as the operational one. The first draw is the truth.
    roles = np.random.default_rng(0).integers(3, size=(_DRAWS + 1, candidates), dtype=np.int8)
    roles[0] = 0
    mean_distances = np.take_along_axis(distances, roles, axis=0).mean(axis=1)
    mean_shifts = np.abs(np.take_along_axis(shifts, roles, axis=0).mean(axis=1))
    p_values = [np.mean(drawn >= drawn[0] - 1e-12) for drawn in (mean_distances, mean_shifts)]
    return min(1.0, 2 * float(min(p_values)))
