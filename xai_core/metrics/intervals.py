"""A figure with its 95% interval, from resampling candidates."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from xai_core.base.arrays import Floats

Name = TypeVar("Name")
RESAMPLES = 1000
_ROUNDING = 1e-9
_FEWEST_TO_RESAMPLE = 3
# Resamples are worked through this many counts at a time, which fit the processor's cache.
_CELLS = 200_000


class Statistic(NamedTuple):
    """A figure, the ends of its 95% interval, and how many it rests on. NaN stands for undefined:
    views say so, and never draw it as 0.
    """

    value: float
    low: float
    high: float
    n: int

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def is_beyond(self, level: float) -> bool:
        """Whether it differs from zero, in a two-sided test at this level."""
        return self.is_above(0, level / 2) or self.is_below(0, level / 2)

    def is_above(self, line: float, level: float) -> bool:
        """Whether it is above the line, in a one-sided test at this level."""
        reach = self._stretch(level) * (self.value - self.low)
        return bool(self.value - reach > line + _ROUNDING)

    def is_below(self, line: float, level: float) -> bool:
        reach = self._stretch(level) * (self.high - self.value)
        return bool(self.value + reach < line - _ROUNDING)

    def _stretch(self, level: float) -> float:
        return float(stdtrit(self.n - 1, 1 - level) / stdtrit(self.n - 1, 0.975))


UNKNOWN = Statistic(np.nan, np.nan, np.nan, 0)


@lru_cache(maxsize=8)
def _times_drawn(people: int) -> NDArray[np.uint8]:
    """[draws, people]. The first draw is the sample itself, and the rest are its resamples."""
    rng = np.random.default_rng(0)
    resamples = RESAMPLES if people >= _FEWEST_TO_RESAMPLE else 0
    times = np.ones((1 + resamples, people), dtype=np.uint8)
    for row in times[1:]:
        row[:] = np.bincount(rng.integers(people, size=people), minlength=people)
    return times


def _draws_in_blocks(people: int, width: int) -> Iterator[Floats]:
    times = _times_drawn(people)
    step = max(1, _CELLS // max(1, width))
    for start in range(0, len(times), step):
        yield times[start : start + step].astype(float)


def percentile_interval(draws: Floats, n: int) -> Statistic:
    """From a figure's value in the sample, followed by its value in each resample."""
    value = float(draws[0]) if np.isfinite(draws[0]) else np.nan
    defined = draws[1:][np.isfinite(draws[1:])]
    if np.isnan(value) or len(defined) <= 0.9 * RESAMPLES:
        return Statistic(value, np.nan, np.nan, n)
    low, high = np.quantile(defined, [0.025, 0.975])
    return Statistic(value, float(low), float(high), n)


def resampled_sums(terms: Mapping[Name, ArrayLike], candidates: ArrayLike) -> dict[Name, Floats]:
    """Each term's sum over the rows: in the sample, and then in each resample.

    `candidates` says whose each row is. The same candidates get the same resamples in any order
    of the rows, so figures from two calls can be subtracted draw by draw.
    """
    people, whose = np.unique(np.asarray(candidates), return_inverse=True)
    each = [np.bincount(whose, np.asarray(term, dtype=float)) for term in terms.values()]
    by_person = np.column_stack(each)
    blocks = [times @ by_person for times in _draws_in_blocks(len(people), len(people))]
    return dict(zip(terms, np.vstack(blocks).T, strict=True))


def resampled(statistics: Callable[[Floats], Floats], candidates: ArrayLike) -> list[Statistic]:
    """Percentile intervals for several statistics of the same rows, drawing whole candidates.

    `statistics` is given how often each row is drawn, as [draws, rows], and returns
    [statistics, draws].
    """
    people, whose = np.unique(np.asarray(candidates), return_inverse=True)
    with np.errstate(all="ignore"):
        blocks = [
            np.atleast_2d(statistics(times[:, whose]))
            for times in _draws_in_blocks(len(people), len(whose))
        ]
    return [percentile_interval(draws, len(people)) for draws in np.hstack(blocks)]


def mean_of(values: ArrayLike, times: Floats) -> Floats:
    """In each resample."""
    return np.asarray(times @ np.asarray(values, dtype=float) / times.sum(axis=1))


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


def student_mean(values: ArrayLike, step: float = 0.0) -> Statistic:
    """With few values, Student's interval keeps its coverage where resampling does not. Where they
    move by a `step`, equal ones do not show that the next is equal too, so one is taken to differ.
    """
    numbers = _defined(values)
    n = len(numbers)
    mean = float(numbers.mean()) if n else np.nan
    if n < 2:
        return Statistic(mean, np.nan, np.nan, n)
    variance = numbers.var(ddof=1) + step**2 / (n - 1)
    margin = float(stdtrit(n - 1, 0.975) * (variance / n) ** 0.5)
    return Statistic(mean, mean - margin, mean + margin, n)


def share_of(count: int, among: int) -> Statistic:
    """With Wilson's interval."""
    from scipy.stats import binomtest

    if not among:
        return UNKNOWN
    low, high = binomtest(count, among).proportion_ci(method="wilson")
    return Statistic(count / among, float(low), float(high), among)
