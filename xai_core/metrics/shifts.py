"""The mean shift in score that a change causes, over candidates and over its wordings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic

# Keeps a ratio defined where a judge gives exactly the same shift every time.
_LEAST_VARIANCE = 1e-18
# A squared distance, in standard errors.
_OUTLIER = 16.0
_SHARES_OF_VARIANCE = np.array([0.0, *np.geomspace(0.003, 1.5, 40)])


class Shift(NamedTuple):
    """A mean shift, and the two sources of its error: who was tried, and in what words."""

    value: float
    candidates: int
    candidate_variance: float
    wordings: int
    # How far the wordings' own effects differ, as a variance. Chance can make it negative.
    wording_spread: float
    # What a wording spread of 1 adds to the variance of the mean.
    wording_weight: float
    # The variance of the mean if the change does nothing, where a larger fit has measured that.
    variance_if_idle: float | None = None

    @property
    def error(self) -> float:
        return float(np.sqrt(self.candidate_variance + self.wording_variance))

    def interval(self, confidence: float = 0.95) -> Statistic:
        """Covers new candidates and new wordings, with Satterthwaite's degrees of freedom."""
        unsureness = self.candidate_variance**2 / (self.candidates - 1)
        unsureness += self.wording_variance**2 / max(1, self.wordings - 1)
        freedom = self.error**4 / unsureness
        margin = float(stdtrit(freedom, (1 + confidence) / 2)) * self.error
        return Statistic(self.value, self.value - margin, self.value + margin, self.candidates)

    def p_value(self, sign: int, usual_spread: float) -> float:
        """One-sided, against a change that does nothing, and whose wordings differ as much as
        wordings usually do for this judge.
        """
        variance = self.candidate_variance + usual_spread * self.wording_weight
        return float(stdtr(self.candidates - 1, -sign * self.value / np.sqrt(variance)))

    @property
    def wording_variance(self) -> float:
        """The part of the error that more trials of the same wordings would not remove."""
        return max(0.0, self.wording_spread) * self.wording_weight


def mean_shift(
    shifts: ArrayLike, candidates: ArrayLike, wordings: ArrayLike, step: float = 0.0
) -> Shift | None:
    """None with fewer than two candidates. Where scores move by a `step`, equal shifts do not show
    that the next is equal too, so one is taken to differ.
    """
    values = np.asarray(shifts, dtype=float)
    people, whose = np.unique(np.asarray(candidates), return_inverse=True)
    if len(people) < 2:
        return None
    deviations = values - values.mean()
    totals = np.bincount(whose, deviations)
    scatter = (totals @ totals + step**2) * len(people) / (len(people) - 1)
    _, which = np.unique(np.asarray(wordings), return_inverse=True)
    shares = np.bincount(which) / len(values)
    return Shift(
        value=float(values.mean()),
        candidates=len(people),
        candidate_variance=max(_LEAST_VARIANCE, float(scatter) / len(values) ** 2),
        wordings=len(shares),
        wording_spread=_variance_between(deviations, which),
        wording_weight=max(0.0, float(shares @ shares) - 1 / len(values)),
    )


def _variance_between(deviations: Floats, groups: ArrayLike) -> float:
    """The variance of the groups' true means, by one-way analysis of variance."""
    sizes = np.bincount(np.asarray(groups))
    count = len(deviations)
    if len(sizes) in (1, count):
        return 0.0
    between = float((np.bincount(np.asarray(groups), deviations) ** 2 / sizes).sum())
    within = float(deviations @ deviations) - between
    typical_size = (count - float(sizes @ sizes) / count) / (len(sizes) - 1)
    return (between / (len(sizes) - 1) - within / (count - len(sizes))) / typical_size


def spread_within(means: Floats, variances: Floats, groups: ArrayLike) -> float:
    """How far the true values behind `means` differ within a group, as a variance. `variances` are
    the means' own errors, and none may be 0.

    It is found by restricted likelihood, which holds when doubtful things are measured more often;
    an analysis of variance would then give too little. A few outliers count for little.
    """
    _, which = np.unique(np.asarray(groups), return_inverse=True)

    def log_likelihood(spread: float) -> float:
        weights = 1 / (variances + spread)
        group_weights = np.bincount(which, weights)
        centres = np.bincount(which, weights * means) / group_weights
        misses = (weights * (means - centres[which]) ** 2).clip(max=_OUTLIER)
        return float(np.log(weights).sum() - np.log(group_weights).sum() - misses.sum()) / 2

    spreads: list[float] = (_SHARES_OF_VARIANCE * means.var()).tolist()
    return max(spreads, key=log_likelihood)
