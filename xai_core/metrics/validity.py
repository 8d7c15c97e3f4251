"""Agreement of machine scores with raters' scores (docs/checks.md).

The figures against all raters do not depend on which rater's column came first. Those against
the first rater are RSMTool's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.metrics.intervals import Statistic, percentile_interval, resampled_sums
from xai_core.metrics.levels import ScalePoints, steps_of
from xai_core.metrics.moments import Moments, ratio

FEWEST = 5
# The customary least for QWK and for r (Williamson, Xi and Breyer 2012).
LOWEST_AGREEMENT = 0.7
QWK = "QWK, all raters"
CORRELATION = "Pearson r, all raters"
SMD = "SMD, all raters"
SHIFT = "Mean difference in points, all raters"
EXACT = "Exact agreement, all raters"
ADJACENT = "Adjacent agreement, all raters"
RATERS_QWK = "QWK between raters"
RATERS_EXACT = "Exact agreement between raters"
SHORTFALL = "Degradation in QWK, all raters"
LENGTH = "Length, beyond human scores"
PRMSE = "PRMSE"
_ON_TWO_RATINGS = ("Human-human", RATERS_QWK, RATERS_EXACT)
# Just under half a step, so that a trimmed score still rounds to a point of the scale.
_TRIM = 0.4998
_MOST_OFF_SCALE = 0.2
_ROUNDING = 1e-9


class Validity(NamedTuple):
    """How well one set of scores agrees with the raters' on the same responses."""

    figures: dict[str, Statistic]
    # Why a measure is missing, or should be read with care.
    notes: list[str]
    steps: ScalePoints
    off_scale: bool
    # Each measure in the sample, and then in each resample.
    draws: dict[str, Floats]
    candidates: int

    def change_to(self, other: "Validity", measure: str) -> Statistic:
        """Both are of the same rows, so each resample drew the same candidates for both."""
        return percentile_interval(other.draws[measure] - self.draws[measure], self.candidates)


class _Sample(NamedTuple):
    """The responses that have both a score and a rating."""

    machine: Floats
    # [responses, raters], with each row's ratings at its left and NaN after them.
    humans: Floats
    candidates: ArrayLike
    steps: ScalePoints

    @property
    def ratings(self) -> Floats:
        return np.asarray(np.isfinite(self.humans).sum(axis=1), dtype=float)

    def means(self, terms: dict[str, Floats], counted: ArrayLike = True) -> dict[str, Floats]:
        weights = np.broadcast_to(counted, len(self.machine))
        weighted = {name: np.where(weights, term, 0) for name, term in terms.items()}
        sums = resampled_sums(weighted | {"": weights}, self.candidates)
        return {name: ratio(sums[name], sums[""]) for name in terms}


def validity(
    machine: Floats,
    humans: Floats,
    words: Floats,
    levels: Sequence[float] | None,
    candidates: ArrayLike | None = None,
) -> Validity:
    """`humans` has a column a rater, with NaN where one gave no score. `levels` holds the ends of
    the scale, and any levels between them. Without `candidates`, each row is another's.
    """
    rated = np.isfinite(humans).any(axis=1) & np.isfinite(machine)
    if rated.sum() < FEWEST:
        raise XaiError(
            f"Agreement needs {FEWEST} answers with both a score and a rating; "
            f"there are {rated.sum()}."
        )
    machine = machine[rated]
    humans = _moved_left(humans[rated])
    given = humans[np.isfinite(humans)]
    ratings_fit = not levels or (min(levels) <= given.min() and given.max() <= max(levels))
    steps = steps_of(levels if levels and ratings_fit else [given.min(), given.max()], given)
    trimmed = machine.clip(steps.low - _TRIM * steps.grain, steps.high + _TRIM * steps.grain)
    off_scale = bool(np.mean(trimmed != machine) > _MOST_OFF_SCALE or not ratings_fit)
    names = np.flatnonzero(rated) if candidates is None else np.asarray(candidates)[rated]
    # Numbered once, as each figure sorts them and text is slow to sort.
    people, whose = np.unique(names, return_inverse=True)
    sample = _Sample(machine if off_scale else trimmed, humans, whose, steps)

    rated_twice = int((sample.ratings > 1).sum())
    draws = _against_all_raters(sample, np.log1p(words[rated])) | _against_first_rater(sample)
    if rated_twice >= FEWEST:
        draws |= _between_all_raters(sample) | _between_first_two(sample)
        draws[SHORTFALL] = draws[RATERS_QWK] - draws[QWK]
        draws["Degradation in QWK"] = draws["Human-human QWK"] - draws["QWK"]
        draws["Degradation in r"] = draws["Human-human r"] - draws["Pearson r"]
        draws[PRMSE] = _prmse(sample)
    figures = {
        name: _figure(values, rated_twice if name.startswith(_ON_TWO_RATINGS) else len(machine))
        for name, values in draws.items()
    }
    notes = _notes(sample, figures, off_scale, rated_twice)
    return Validity(figures, notes, steps, off_scale, draws, len(people))


def _moved_left(humans: Floats) -> Floats:
    order = np.argsort(np.isnan(humans), axis=1, kind="stable")
    return np.take_along_axis(humans, order, axis=1)


def _figure(draws: Floats, responses: int) -> Statistic:
    figure = percentile_interval(draws, responses)
    # Resampling cannot show how a figure might differ where every response gives the same.
    if figure.high - figure.low < _ROUNDING:
        return figure._replace(low=np.nan, high=np.nan)
    return figure


def _qwk(moments: Moments, first: str, second: str, within: Floats | float = 0.0) -> Floats:
    """This equals the weighted kappa of a table that has every point of the scale. Where `second`
    is the mean of several ratings, `within` is their variance about it.
    """
    shift = moments.mean(first) - moments.mean(second)
    by_chance = moments.variance(first) + moments.variance(second) + shift**2
    return 1 - ratio(moments.mean_square_gap(first, second) + within, by_chance + within)


def _agreement_shares(machine: Floats, humans: Floats, steps: ScalePoints) -> tuple[Floats, Floats]:
    """For each response, the share of its ratings that the score equals, and is within a level
    of. On a scale of two levels every score is within one, so the second says nothing.
    """
    apart = np.abs(steps.rounded(machine)[:, None] - steps.rounded(humans))
    ratings = np.isfinite(humans).sum(axis=1)
    equal = (apart < steps.grain / 2).sum(axis=1) / ratings
    near = (apart < steps.level + steps.grain / 2).sum(axis=1) / ratings
    return equal, near if steps.has_middle else np.full(len(near), np.nan)


def _against_all_raters(sample: _Sample, log_length: Floats) -> dict[str, Floats]:
    """The score is paired with each of its response's ratings, and each response counts once."""
    rounded_humans = sample.steps.rounded(sample.humans)
    columns = {
        "machine": sample.machine,
        "human": np.nanmean(sample.humans, axis=1),
        "rounded machine": sample.steps.rounded(sample.machine),
        "rounded human": np.nanmean(rounded_humans, axis=1),
        "length": log_length,
    }
    moments = Moments(columns, sample.candidates)
    equal, near = _agreement_shares(sample.machine, sample.humans, sample.steps)
    means = sample.means(
        {
            "within": np.nanvar(sample.humans, axis=1),
            "rounded within": np.nanvar(rounded_humans, axis=1),
            "equal": equal,
            "near": near,
        }
    )
    human_variance = moments.variance("human") + means["within"]
    spread = np.sqrt(moments.variance("machine") * human_variance)
    shift = moments.mean("machine") - moments.mean("human")
    return {
        QWK: _qwk(moments, "rounded machine", "rounded human", means["rounded within"]),
        CORRELATION: ratio(moments.covariance("machine", "human"), spread),
        EXACT: means["equal"],
        ADJACENT: means["near"],
        SHIFT: shift,
        SMD: ratio(shift, _sample_sd(human_variance, moments.rows)),
        LENGTH: moments.partial_correlation("machine", "length", "human"),
    }


def _against_first_rater(sample: _Sample) -> dict[str, Floats]:
    first = sample.humans[:, 0]
    columns = {
        "machine": sample.machine,
        "human": first,
        "rounded machine": sample.steps.rounded(sample.machine),
        "rounded human": sample.steps.rounded(first),
    }
    moments = Moments(columns, sample.candidates)
    equal, near = _agreement_shares(sample.machine, first[:, None], sample.steps)
    shares = sample.means({"Exact agreement": equal, "Adjacent agreement": near})
    shift = moments.mean("machine") - moments.mean("human")
    return {
        "QWK": _qwk(moments, "rounded machine", "rounded human"),
        "QWK, unrounded": _qwk(moments, "machine", "human"),
        "Pearson r": moments.correlation("machine", "human"),
        **shares,
        "SMD": ratio(shift, _sample_sd(moments.variance("human"), moments.rows)),
        "MSE": moments.mean_square_gap("machine", "human"),
    }


def _between_all_raters(sample: _Sample) -> dict[str, Floats]:
    """Over every pair of a response's ratings, in both orders."""
    rounded = sample.steps.rounded(sample.humans)
    ratings = sample.ratings
    is_double = ratings > 1
    within = np.nanvar(rounded, axis=1)
    equal_pairs = sum((rounded == column[:, None]).sum(axis=1) for column in rounded.T) - ratings
    terms = {
        "within": within,
        "error": ratio(within * ratings, ratings - 1),
        "equal": ratio(equal_pairs, ratings * (ratings - 1)),
    }
    means = sample.means(terms, is_double)
    moments = Moments({"mean": np.nanmean(rounded, axis=1)}, sample.candidates, is_double)
    return {
        RATERS_QWK: 1 - ratio(means["error"], moments.variance("mean") + means["within"]),
        RATERS_EXACT: means["equal"],
    }


def _between_first_two(sample: _Sample) -> dict[str, Floats]:
    first, second = sample.humans[:, :2].T
    is_double = np.isfinite(second)
    moments = Moments({"first": first, "second": second}, sample.candidates, is_double)
    equal = (sample.steps.rounded(first) == sample.steps.rounded(second)).astype(float)
    return {
        "Human-human QWK": _qwk(moments, "first", "second"),
        "Human-human r": moments.correlation("first", "second"),
        **sample.means({"Human-human exact agreement": equal}, is_double),
    }


def _prmse(sample: _Sample) -> Floats:
    """For any number of raters a response (Loukina et al. 2020)."""
    counts = sample.ratings
    means = np.nanmean(sample.humans, axis=1)
    centred = means - means.mean()
    terms = {
        "responses": np.ones(len(counts)),
        "ratings": counts,
        "ratings squared": counts**2,
        "within": counts * np.nanvar(sample.humans, axis=1),
        "means": counts * centred,
        "means squared": counts * centred**2,
        "gaps": counts * (means - sample.machine) ** 2,
    }
    sums = resampled_sums(terms, sample.candidates)
    responses = sums["responses"]
    ratings = sums["ratings"]
    error = ratio(sums["within"], ratings - responses)
    between = sums["means squared"] - sums["means"] ** 2 / ratings
    true_variance = ratio(
        between - (responses - 1) * error, ratings - sums["ratings squared"] / ratings
    )
    true_error = (sums["gaps"] - responses * error) / ratings
    return np.where(true_variance > _ROUNDING, 1 - ratio(true_error, true_variance), np.nan)


def _sample_sd(variance: Floats, rows: Floats) -> Floats:
    return np.sqrt(ratio(variance * rows, rows - 1))


def _notes(
    sample: _Sample, figures: dict[str, Statistic], off_scale: bool, rated_twice: int
) -> list[str]:
    notes = []
    if off_scale:
        notes.append(
            "The scores and the ratings seem to be on different scales, so only their order can "
            "be compared. Calibrate the scorer, or correct the rubric's scale."
        )
    if rated_twice < FEWEST:
        notes.append(
            f"The raters' agreement with each other needs {FEWEST} answers with two ratings; "
            f"there are {rated_twice}."
        )
    if np.isnan(figures[CORRELATION].value):
        notes.append(
            "The scorer or the raters gave every answer the same score, so some measures cannot "
            "be worked out."
        )
    if not np.ptp(sample.steps.rounded(sample.machine)):
        notes.append(
            "Every score rounds to the same point of the scale, so kappa cannot show whether the "
            "scorer ranks answers well. Read the correlation (Pearson r), or calibrate the "
            "scorer."
        )
    elif figures[QWK].value > 1 - _ROUNDING:
        notes.append("Every score equals its ratings, so no margin of error can be estimated.")
    return notes
