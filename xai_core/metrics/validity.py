"""Agreement of machine scores with human scores, by RSMTool's definitions (docs/cohorts.md)."""

from typing import NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.metrics.intervals import Statistic, resampled
from xai_core.scorers.labels import Scale

FEWEST = 5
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

    def flagged(self, measure: str) -> bool:
        low, high = FLAGS.get(measure, (-np.inf, np.inf))
        return self.figures[measure].value < low or self.figures[measure].value > high


def _r(a: Floats, b: Floats) -> float:
    return (
        float(np.mean((a - a.mean()) * (b - b.mean())) / (a.std() * b.std()))
        if _vary(a, b)
        else np.nan
    )


def _vary(*columns: Floats) -> bool:
    return all(len(column) and np.ptp(column) > 1e-9 for column in columns)


def _qwk(a: Floats, b: Floats) -> float:
    """This equals the weighted kappa of a table that has every point of the scale."""
    expected = a.var() + b.var() + (a.mean() - b.mean()) ** 2
    return float(1 - np.mean((a - b) ** 2) / expected)


def _prmse(machine: Floats, humans: Floats) -> float:
    """For any number of raters a response (Loukina et al. 2020)."""
    counts, means = np.isfinite(humans).sum(axis=1), np.nanmean(humans, axis=1)
    responses, ratings = len(machine), counts.sum()
    error = np.nansum((humans - means[:, None]) ** 2) / (ratings - responses)
    between = counts @ (means - np.nanmean(humans)) ** 2
    true_variance = (between - (responses - 1) * error) / (ratings - counts @ counts / ratings)
    mse = (counts @ (means - machine) ** 2 - responses * error) / ratings
    return float(1 - mse / true_variance) if true_variance > 0 else np.nan


def _beyond(a: Floats, b: Floats, known: Floats) -> float:
    """The partial correlation of a and b."""
    with_a, with_b = _r(a, known), _r(b, known)
    return float((_r(a, b) - with_a * with_b) / np.sqrt((1 - with_a**2) * (1 - with_b**2)))


def raters_first(humans: Floats) -> Floats:
    """Each row's scores moved to its left, so that the first column is a first rating."""
    return np.take_along_axis(humans, np.argsort(np.isnan(humans), axis=1, kind="stable"), axis=1)


def validity(machine: Floats, humans: Floats, words: Floats, scale: Scale | None) -> Validity:
    """`humans` has a column a rater, with NaN where one gave no score."""
    rated = np.isfinite(humans).any(axis=1) & np.isfinite(machine)
    if rated.sum() < FEWEST:
        raise XaiError(
            f"Agreement needs {FEWEST} responses with both a machine and a human score; "
            f"there are {rated.sum()}."
        )
    machine, humans, length = machine[rated], raters_first(humans[rated]), np.log1p(words[rated])
    given = humans[np.isfinite(humans)]
    step = 1.0 if not (given % 1).any() else 0.5 if not (given % 0.5).any() else 1.0
    fits = scale and scale[0] <= given.min() and given.max() <= scale[1]
    low, high = scale if scale and fits else (given.min(), given.max())
    trimmed, notes = machine.clip(low - _TRIM * step, high + _TRIM * step), []
    if np.mean(trimmed != machine) > _MOST_OFF_SCALE or (scale and not fits):
        trimmed = machine
        notes.append(
            "The machine and human scores seem to be on different scales, so only the "
            "correlations mean much. Calibrate the scorer, or correct the rubric's scale."
        )
    double = np.isfinite(humans).sum(axis=1) > 1
    if double.sum() < FEWEST:
        notes.append(
            f"Human-human agreement, degradation and PRMSE need {FEWEST} responses with two "
            f"human scores; there are {double.sum()}."
        )

    def steps(scores: Floats) -> Floats:
        return np.asarray(np.round(scores / step))

    def table(rows: np.ndarray) -> dict[str, float]:
        m, h = trimmed[rows], humans[rows, 0]
        apart = np.abs(steps(m) - steps(h))
        found = {
            "QWK": _qwk(steps(h), steps(m)),
            "QWK, unrounded": _qwk(h, m),
            "Pearson r": _r(h, m),
            "Exact agreement": float(np.mean(apart == 0)),
            "Adjacent agreement": float(np.mean(apart <= 1)),
            "SMD": float((m.mean() - h.mean()) / h.std(ddof=1)),
            "MSE": float(np.mean((m - h) ** 2)),
            "Length, beyond human scores": _beyond(
                m, length[rows], np.nanmean(humans[rows], axis=1)
            ),
        }
        if double.sum() >= FEWEST:
            twice = rows[double[rows]]
            first, second = (humans[twice, :2] if len(twice) else np.full((1, 2), np.nan)).T
            qwk, r = _qwk(first, second), _r(first, second)
            found |= {
                "Human-human QWK": qwk,
                "Human-human r": r,
                "Human-human exact agreement": float(np.mean(steps(first) == steps(second))),
                "Degradation in QWK": qwk - found["QWK"],
                "Degradation in r": r - found["Pearson r"],
                "PRMSE": _prmse(m, humans[rows]),
            }
        return found

    with np.errstate(all="ignore"):
        names = list(table(np.arange(len(machine))))
    figures = resampled(lambda rows: list(table(rows).values()), len(machine))
    if not _vary(machine, humans[:, 0]):
        notes.append("One side gave every response the same score, so some measures are undefined.")
    if not _vary(steps(trimmed)):
        qwk = names.index("QWK")
        figures[qwk] = figures[qwk]._replace(low=np.nan, high=np.nan)
        notes.append(
            "Every machine score rounds to the same point of the scale, so QWK says nothing about "
            "the ranking and has no interval. See Pearson r, or calibrate the scorer."
        )
    counted = [
        figure._replace(n=int(double.sum())) if name.startswith("Human") else figure
        for name, figure in zip(names, figures, strict=True)
    ]
    return Validity(dict(zip(names, counted, strict=True)), notes, step)
