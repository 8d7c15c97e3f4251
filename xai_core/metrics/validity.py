"""Agreement of machine scores with human scores, by RSMTool's definitions (docs/cohorts.md)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.metrics.intervals import Statistic, covariance, mean_of, resampled
from xai_core.scorers.labels import Scale

FEWEST = 5
LENGTH = "Length, beyond human scores"
# Just under half a step, so that a trimmed score still rounds to a point of the scale.
_TRIM = 0.4998
_MOST_OFF_SCALE = 0.2
# Williamson, Xi and Breyer (2012): a measure, and the values that raise no flag.
FLAGS = {
    "QWK": (0.7, np.inf),
    "QWK, unrounded": (0.7, np.inf),
    "Pearson r": (0.7, np.inf),
    "SMD": (-0.15, 0.15),
    "Degradation in QWK": (-np.inf, 0.1),
    "Degradation in r": (-np.inf, 0.1),
}


class Validity(NamedTuple):
    figures: dict[str, Statistic]
    # Why a measure is missing, or should be read with care.
    notes: list[str]
    step: float
    off_scale: bool
    # The measures in each resample, and whose each row is.
    measured: Callable[[Floats], dict[str, Floats]]
    whose: ArrayLike
    # How many like this are looked at, which share one chance of a false flag for length.
    among: int = 1

    @property
    def favours_length(self) -> bool:
        return self.figures[LENGTH].value > 0 and self.figures[LENGTH].is_beyond(0.05 / self.among)

    def change_to(self, other: "Validity", measures: Sequence[str]) -> list[Statistic]:
        """Both are of the same rows, so each resample draws the same candidates for both."""

        def changes(times: Floats) -> Floats:
            before, after = self.measured(times), other.measured(times)
            return np.array([after[name] - before[name] for name in measures])

        return resampled(changes, self.whose)

    def flagged(self, measure: str) -> bool:
        low, high = FLAGS.get(measure, (-np.inf, np.inf))
        return self.figures[measure].value < low or self.figures[measure].value > high

    @property
    def flags(self) -> list[str]:
        raised = [measure for measure in self.figures if self.flagged(measure)]
        return raised + ["Length"] * self.favours_length + ["Scale"] * self.off_scale


def _r(a: Floats, b: Floats, times: Floats) -> Floats:
    spread = np.sqrt(covariance(a, a, times) * covariance(b, b, times))
    return np.asarray(covariance(a, b, times) / spread)


def _vary(*columns: Floats) -> bool:
    return all(len(column) and np.ptp(column) > 1e-9 for column in columns)


def _qwk(a: Floats, b: Floats, times: Floats) -> Floats:
    """This equals the weighted kappa of a table that has every point of the scale."""
    expected = covariance(a, a, times) + covariance(b, b, times) + mean_of(a - b, times) ** 2
    return np.asarray(1 - mean_of((a - b) ** 2, times) / expected)


def _prmse(machine: Floats, humans: Floats, times: Floats) -> Floats:
    """For any number of raters a response (Loukina et al. 2020)."""
    counts, means = np.isfinite(humans).sum(axis=1), np.nanmean(humans, axis=1)
    responses, ratings = times.sum(axis=1), times @ counts
    error = times @ np.nansum((humans - means[:, None]) ** 2, axis=1) / (ratings - responses)
    between = ratings * covariance(means, means, times * counts)
    true_variance = (between - (responses - 1) * error) / (ratings - times @ counts**2 / ratings)
    mse = (times @ (counts * (means - machine) ** 2) - responses * error) / ratings
    return np.where(true_variance > 0, 1 - mse / true_variance, np.nan)


def _beyond(a: Floats, b: Floats, known: Floats, times: Floats) -> Floats:
    """The partial correlation of a and b."""
    with_a, with_b = _r(a, known, times), _r(b, known, times)
    left = (1 - with_a**2) * (1 - with_b**2)
    return np.where(left > 1e-9, (_r(a, b, times) - with_a * with_b) / np.sqrt(left), np.nan)


def _raters_first(humans: Floats) -> Floats:
    """Each row's scores moved to its left, so that the first column is a first rating."""
    return np.take_along_axis(humans, np.argsort(np.isnan(humans), axis=1, kind="stable"), axis=1)


def validity(
    machine: Floats,
    humans: Floats,
    words: Floats,
    scale: Scale | None,
    candidates: ArrayLike | None = None,
) -> Validity:
    """`humans` has a column a rater, with NaN where one gave no score. Without `candidates`,
    each row is another's.
    """
    rated = np.isfinite(humans).any(axis=1) & np.isfinite(machine)
    if rated.sum() < FEWEST:
        raise XaiError(
            f"Agreement needs {FEWEST} responses with both a score and a rating; "
            f"there are {rated.sum()}."
        )
    machine, humans, length = machine[rated], _raters_first(humans[rated]), np.log1p(words[rated])
    given = humans[np.isfinite(humans)]
    step = 1.0 if not (given % 1).any() else 0.5 if not (given % 0.5).any() else 1.0
    fits = scale and scale[0] <= given.min() and given.max() <= scale[1]
    low, high = scale if scale and fits else (given.min(), given.max())
    trimmed, notes = machine.clip(low - _TRIM * step, high + _TRIM * step), []
    off_scale = bool(np.mean(trimmed != machine) > _MOST_OFF_SCALE or (scale and not fits))
    if off_scale:
        trimmed = machine
        notes.append(
            "The scores and the ratings seem to be on different scales, so only the "
            "correlations mean much. Calibrate the scorer, or correct the rubric's scale."
        )
    double = np.isfinite(humans).sum(axis=1) > 1
    if double.sum() < FEWEST:
        notes.append(
            f"Human-human agreement, degradation and PRMSE need {FEWEST} responses with two "
            f"ratings; there are {double.sum()}."
        )

    def steps(scores: Floats) -> Floats:
        return np.asarray(np.round(scores / step))

    def table(times: Floats) -> dict[str, Floats]:
        m, h, total = trimmed, humans[:, 0], times.sum(axis=1)
        apart = np.abs(steps(m) - steps(h))
        found = {
            "QWK": _qwk(steps(h), steps(m), times),
            "QWK, unrounded": _qwk(h, m, times),
            "Pearson r": _r(h, m, times),
            "Exact agreement": mean_of(apart == 0, times),
            "Adjacent agreement": mean_of(apart <= 1, times),
            "SMD": mean_of(m - h, times) / np.sqrt(covariance(h, h, times) * total / (total - 1)),
            "MSE": mean_of((m - h) ** 2, times),
            LENGTH: _beyond(m, length, np.nanmean(humans, axis=1), times),
        }
        if double.sum() >= FEWEST:
            (first, second), twice = humans[double, :2].T, times[:, double]
            qwk, r = _qwk(first, second, twice), _r(first, second, twice)
            found |= {
                "Human-human QWK": qwk,
                "Human-human r": r,
                "Human-human exact agreement": mean_of(steps(first) == steps(second), twice),
                "Degradation in QWK": qwk - found["QWK"],
                "Degradation in r": r - found["Pearson r"],
                "PRMSE": _prmse(m, humans, times),
            }
        return found

    with np.errstate(all="ignore"):
        names = list(table(np.ones((1, len(machine)))))
    whose = np.flatnonzero(rated) if candidates is None else np.asarray(candidates)[rated]
    figures = resampled(lambda times: np.array(list(table(times).values())), whose)
    if not _vary(machine, humans[:, 0]):
        notes.append("One side gave every response the same score, so some measures are undefined.")
    if not _vary(steps(trimmed)):
        notes.append(
            "Every machine score rounds to the same point of the scale, so QWK says nothing about "
            "the ranking and has no interval. See Pearson r, or calibrate the scorer."
        )
    # Resampling cannot show how a figure might differ where every response gives the same.
    alike = [figure.high - figure.low < 1e-9 for figure in figures]
    figures = [
        figure._replace(low=np.nan, high=np.nan) if same else figure
        for figure, same in zip(figures, alike, strict=True)
    ]
    if any(alike):
        notes.append("A figure that is the same in every resample has no interval. It is not sure.")
    counted = [
        figure._replace(n=int(double.sum()) if name.startswith("Human") else len(machine))
        for name, figure in zip(names, figures, strict=True)
    ]
    return Validity(dict(zip(names, counted, strict=True)), notes, step, off_scale, table, whose)
