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


class Match(NamedTuple):
    # The share of scores that are equal.
    with_operational: float
    with_itself: float
    shortfall: Statistic
    # Ours less the operational score.
    shift: Statistic
    p_value: float


def match_of(scores: Floats, candidates: ArrayLike) -> Match:
    """`scores` has three rows: the operational scores, then our two runs. Ours are rounded as the
    operational ones are. If those are not, 1% of their range counts as equal.
    """
    width = float(np.ptp(scores[0]))
    step = next((s for s in (1, 0.5) if not np.any(scores[0] % s)), 0)
    scores = np.floor(scores / step + 0.5) * step if step else scores
    # Row i is about the two scores other than score i.
    others = np.roll(scores, 1, axis=0), np.roll(scores, 2, axis=0)
    apart = np.abs(others[0] - others[1])
    equal = (apart <= (0 if step else width / 100)).astype(float)
    itself, with_operational = equal[0], equal[1:].mean(axis=0)
    shift = (others[0] + others[1]) / 2 - scores

    def by_role(values: Floats) -> Floats:
        return np.array([by_candidate(row, candidates) for row in values])

    further, shifts = by_role(apart.mean(axis=0) - apart), by_role(shift)
    roles = np.random.default_rng(0).integers(3, size=(_DRAWS + 1, further.shape[1]), dtype=np.int8)
    roles[0] = 0
    drawn = [np.take_along_axis(t, roles, axis=0).mean(axis=1) for t in (further, shifts)]
    p_values = [np.mean(d >= d[0] - 1e-12) for d in (drawn[0], np.abs(drawn[1]))]
    return Match(
        float(by_candidate(with_operational, candidates).mean()),
        float(by_candidate(itself, candidates).mean()),
        student_mean(by_candidate(itself - with_operational, candidates), step=1),
        student_mean(shifts[0], step=step),
        min(1.0, 2 * float(min(p_values))),
    )
