"""A figure with its 95% interval, from resampling candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from xai_core.base.arrays import Floats

RESAMPLES = 1000
_ROUNDING = 1e-9
_FEWEST_TO_RESAMPLE = 3
# Resamples are made this many counts at a time.
_CELLS = 1_000_000


class Statistic(NamedTuple):
    """NaN stands for undefined. Views say so, and never draw it as 0."""

    value: float
    low: float
    high: float
    n: int

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def is_beyond(self, level: float) -> bool:
        """Whether it would still exclude zero if it were stretched to this level of a test."""
        reach = self.value - self.low if self.value > 0 else self.high - self.value
        stretch = stdtrit(self.n - 1, 1 - level / 2) / stdtrit(self.n - 1, 0.975)
        return bool(abs(self.value) > stretch * reach + _ROUNDING)


def resampled(statistics: Callable[[Floats], Floats], candidates: ArrayLike) -> list[Statistic]:
    """Percentile intervals for several statistics of the same rows, drawing whole candidates.

    `candidates` says whose each row is. `statistics` is given how often each row is drawn, as
    [resamples, rows], and returns [statistics, resamples].
    """
    people, whose = np.unique(np.asarray(candidates), return_inverse=True)
    rng, n, found = np.random.default_rng(0), len(people), []
    count, step = RESAMPLES * (n >= _FEWEST_TO_RESAMPLE), max(1, _CELLS // max(1, len(whose)))
    with np.errstate(all="ignore"):
        values = np.atleast_2d(statistics(np.ones((1, len(whose)))))[:, 0]
        for start in range(0, count, step):
            picks = rng.integers(n, size=(min(step, count - start), n))
            times = np.array([np.bincount(row, minlength=n) for row in picks], dtype=float)
            found.append(np.atleast_2d(statistics(times[:, whose])))
    draws = np.hstack([np.empty((len(values), 0)), *found])
    figures = []
    for value, column in zip(values, draws, strict=True):
        defined = column[np.isfinite(column)]
        usable = np.isfinite(value) and len(defined) > 0.9 * RESAMPLES
        low, high = np.quantile(defined, [0.025, 0.975]) if usable else (np.nan, np.nan)
        figures.append(
            Statistic(float(value if np.isfinite(value) else np.nan), float(low), float(high), n)
        )
    return figures


def mean_of(values: ArrayLike, times: Floats) -> Floats:
    """In each resample."""
    return np.asarray(times @ np.asarray(values, dtype=float) / times.sum(axis=1))


def covariance(a: Floats, b: Floats, times: Floats) -> Floats:
    """In each resample. It is exactly 0 where either does not vary, but for rounding."""
    a, b = (x - x.mean() if np.ptp(x) > _ROUNDING else np.zeros(len(x)) for x in (a, b))
    found = mean_of(a * b, times) - mean_of(a, times) * mean_of(b, times)
    return np.where(np.abs(found) > _ROUNDING * a.std() * b.std(), found, 0)


def by_candidate(values: ArrayLike, candidates: ArrayLike) -> Floats:
    """Each candidate's mean of what is defined. One person's answers are not independent."""
    numbers = np.asarray(values, dtype=float)
    _, whose = np.unique(np.asarray(candidates), return_inverse=True)
    defined = np.isfinite(numbers)
    with np.errstate(invalid="ignore"):
        totals = np.bincount(whose, np.where(defined, numbers, 0))
        return np.asarray(totals / np.bincount(whose, defined))


def _defined(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.asarray(numbers[np.isfinite(numbers)])


def student_mean(values: ArrayLike, confidence: float = 0.95, step: float = 0.0) -> Statistic:
    """With few values, Student's interval keeps its coverage where resampling does not. Where they
    move by a `step`, equal ones do not show that the next is equal too, so one is taken to differ.
    """
    numbers = _defined(values)
    n, mean = len(numbers), float(numbers.mean()) if len(numbers) else np.nan
    if n < 2:
        return Statistic(mean, np.nan, np.nan, n)
    variance = numbers.var(ddof=1) + step**2 / (n - 1)
    margin = float(stdtrit(n - 1, (1 + confidence) / 2) * (variance / n) ** 0.5)
    return Statistic(mean, mean - margin, mean + margin, n)


def share_of(count: int, among: int) -> Statistic:
    """With Wilson's interval."""
    from scipy.stats import binomtest

    if not among:
        return Statistic(np.nan, np.nan, np.nan, 0)
    low, high = binomtest(count, among).proportion_ci(method="wilson")
    return Statistic(count / among, float(low), float(high), among)
