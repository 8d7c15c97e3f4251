"""A figure with its 95% interval, from resampling responses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from xai_core.base.arrays import Floats

RESAMPLES = 1000
_FEWEST_TO_RESAMPLE = 3


class Statistic(NamedTuple):
    """NaN stands for undefined. Views say so, and never draw it as 0."""

    value: float
    low: float
    high: float
    n: int

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def resampled(statistics: Callable[[NDArray[np.intp]], ArrayLike], n: int) -> list[Statistic]:
    """Percentile intervals for several statistics of the same rows."""
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        values = np.atleast_1d(np.asarray(statistics(np.arange(n)), dtype=float))
        count = RESAMPLES * (n >= _FEWEST_TO_RESAMPLE)
        draws = np.array([statistics(rng.integers(n, size=n)) for _ in range(count)], dtype=float)
    figures = []
    for value, column in zip(values, draws.reshape(count, len(values)).T, strict=True):
        defined = column[np.isfinite(column)]
        usable = np.isfinite(value) and len(defined) > 0.9 * RESAMPLES
        low, high = np.quantile(defined, [0.025, 0.975]) if usable else (np.nan, np.nan)
        figures.append(
            Statistic(float(value if np.isfinite(value) else np.nan), float(low), float(high), n)
        )
    return figures


def _defined(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.asarray(numbers[np.isfinite(numbers)])


def bootstrap_mean(values: ArrayLike) -> Statistic:
    numbers = _defined(values)
    if not len(numbers):
        return Statistic(np.nan, np.nan, np.nan, 0)
    return resampled(lambda rows: numbers[rows].mean(), len(numbers))[0]


def student_mean(values: ArrayLike, confidence: float = 0.95) -> Statistic:
    """With few values, Student's interval keeps its coverage where resampling does not."""
    numbers = _defined(values)
    n, mean = len(numbers), float(numbers.mean()) if len(numbers) else np.nan
    if n < 2:
        return Statistic(mean, np.nan, np.nan, n)
    margin = float(stdtrit(n - 1, (1 + confidence) / 2) * numbers.std(ddof=1) / n**0.5)
    return Statistic(mean, mean - margin, mean + margin, n)
