"""How far apart the levels of a scale are, and how finely raters score between them."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from xai_core.base.arrays import Floats

# A rubric that describes fewer levels than this only anchors its scale, as in "5 = ..., 1 = ...".
_FULLY_DESCRIBED = 4
# On a whole-number scale up to this long, any whole rating is a level, however seldom it is given.
_LONGEST_SHORT_SCALE = 10
_FINEST = 100
# A few ratings between the levels do not make a finer scale.
_MOST_BETWEEN = 0.1
_ROUNDING = 1e-6


class ScalePoints(NamedTuple):
    """The points of a scale."""

    low: float
    high: float
    # From one level of the rubric to the next.
    level: float
    # From one score that raters commonly give to the next: the level, or half of it, or less.
    grain: float

    @property
    def has_middle(self) -> bool:
        return self.high - self.low > 1.5 * self.level

    def rounded(self, scores: Floats) -> Floats:
        """To the nearest point. Halves go to the even one, counting the lowest as the first."""
        place = np.round((scores - self.low) / self.grain + 1, 9)
        return np.asarray(self.low + (np.round(place) - 1) * self.grain)


def steps_of(levels: Sequence[float], ratings: Floats) -> ScalePoints:
    """`levels` holds the ends of the scale, and any levels that the rubric describes."""
    points = np.unique(levels)
    low = float(points[0])
    if len(points) == 1:
        return ScalePoints(low, low, 1.0, 1.0)
    if len(points) >= _FULLY_DESCRIBED:
        level = float(np.median(np.diff(points)))
        grain = _grain(_common_step(points - low), ratings - low)
    elif (points % 1).any() or np.ptp(points) > _LONGEST_SHORT_SCALE:
        grain = _grain(_common_step(points - low), ratings - low)
        level = grain
    else:
        whole_ratings = ratings[ratings % 1 == 0]
        level = _common_step(np.append(points, whole_ratings) - low)
        grain = _grain(level, ratings - low)
    return ScalePoints(low, float(points[-1]), level, grain)


def _common_step(offsets: Floats) -> float:
    """The largest step of which each is a multiple."""
    fractions = [Fraction(offset).limit_denominator(10_000) for offset in np.unique(offsets)]
    denominator = lcm(*(fraction.denominator for fraction in fractions))
    return gcd(*(int(fraction * denominator) for fraction in fractions)) / denominator


def _grain(step: float, offsets: Floats) -> float:
    """The largest part of the step that nearly all ratings are a multiple of."""
    allowed = max(1, _MOST_BETWEEN * len(offsets))
    for parts in range(1, _FINEST + 1):
        places = offsets * parts / step
        if (np.abs(places - np.round(places)) > _ROUNDING).sum() <= allowed:
            return step / parts
    return step
