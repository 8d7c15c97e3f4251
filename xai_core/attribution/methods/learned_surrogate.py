"""A Gaussian process over the scores, which learns its own shape from them.

It has an effect of length, a value for each unit, and interactions of every order. How strong each
is at each length, and which units matter, are chosen by marginal likelihood. Its Shapley values
are exact, and stand in for the scorer's. The priors were tuned on the games in benchmarks/peers.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from xai_core.attribution.methods.likeness import kept_likeness, paired_likeness
from xai_core.attribution.methods.surrogate import prominence
from xai_core.attribution.perturbation import Masks
from xai_core.base.arrays import Floats

# Before learning, for scores of variance 1: the spread of the values' sum and of the interactions.
_STRENGTHS = np.array([[1.0], [0.75]])
# Then how far the likeness of two sizes reaches for each of the two, the order that interactions
# reach, and the variances of length and of noise. Each has a typical value and a log spread.
_TYPICAL = np.array([6.0, 6.0, 6.0, 0.6, 0.01])
_DOUBT = np.array([1.0, 1.0, 0.7, 1.0, 2.0])
# A strength is learned at a few sizes. These are its log spread, and that between neighbours.
_KNOTS = 4
_STRENGTH_DOUBT = 3.0
_KNOT_DOUBT = 0.5
_PROMINENCE_DOUBT = 0.6
_LENGTH_REACH = 8.0
# More steps fit the sample better, but not the truth.
_STEPS = 15


class CovarianceParts(NamedTuple):
    """What the process's settings come to: the parts of its covariance."""

    # [2, sizes, sizes]: the covariance between sizes, of the values and of the interactions.
    by_size: Floats
    reaches: Floats
    # [units]: the variance of a unit's value, and the log likeness lost by differing in it.
    slopes: Floats
    decays: Floats
    length: float
    # [sizes]
    noise: Floats


class GaussianProcess:
    """A Gaussian process over the scores of some masks. Its settings are standard normal before
    learning, and all 0 at their typical values.
    """

    def __init__(self, masks: Masks, rough: Floats) -> None:
        self.masks = masks
        self.sizes = masks.sum(axis=1)
        self.units = len(rough)
        self.signs = 2.0 * masks - 1
        self.rows = masks - self.sizes[:, None] / self.units
        self.prominence = prominence(rough)
        self.settings = 2 * _KNOTS + len(_TYPICAL) + self.units

        every = np.arange(self.units + 1)
        place = np.log((every + 0.5) / (self.units - every + 0.5))
        self.size_gaps = np.abs(place[:, None] - place)
        self.gaps = self._for_masks(self.size_gaps)
        self.by_length = 0.5 + np.exp(-self.gaps / _LENGTH_REACH)

        knots = np.linspace(1, self.units**0.5, _KNOTS)
        each = np.eye(_KNOTS)
        steps = np.diff(each, axis=0)
        precision = each / _STRENGTH_DOUBT**2 + steps.T @ steps / _KNOT_DOUBT**2
        between = np.column_stack([np.interp(every**0.5, knots, knot) for knot in each])
        self.curves = between @ np.linalg.cholesky(np.linalg.inv(precision))

    def _for_masks(self, by_size: Floats) -> Floats:
        return np.asarray(by_size.take(self.sizes, axis=-2).take(self.sizes, axis=-1))

    def shape(self, settings: Floats) -> CovarianceParts:
        knots, general, by_unit = np.split(settings, [2 * _KNOTS, -self.units])
        strengths = _STRENGTHS * np.exp(knots.reshape(2, -1) @ self.curves.T)
        reaches, (depth, length, noise) = np.split(_TYPICAL * np.exp(_DOUBT * general), [2])
        likeness = np.exp(-self.size_gaps / reaches[:, None, None])
        shares = self.prominence * np.exp(_PROMINENCE_DOUBT * by_unit) / self.units
        by_size = strengths[:, :, None] * likeness * strengths[:, None]
        return CovarianceParts(
            by_size, reaches, shares, depth * shares, length, noise * strengths[1] ** 2
        )

    def covariance(self, shape: CovarianceParts) -> tuple[Floats, Floats]:
        """The whole, and the parts of it from the values and from the interactions."""
        parts = self._for_masks(shape.by_size)
        parts[0] *= (self.rows * shape.slopes) @ self.rows.T
        parts[1] *= np.exp(((self.signs * shape.decays) @ self.signs.T - shape.decays.sum()) / 2)
        whole = parts[0] + parts[1] + shape.length * self.by_length
        whole[np.diag_indices_from(whole)] += shape.noise[self.sizes]
        return whole, parts

    def surprise(self, settings: Floats, scores: Floats) -> tuple[float, Floats]:
        """The negative log posterior of the settings, and its gradient."""
        shape = self.shape(settings)
        whole, parts = self.covariance(shape)
        precision, log_determinant = _inverse(whole)
        pull = precision @ scores
        # Twice the gradient with respect to each entry of the covariance.
        entries = precision - np.outer(pull, pull)
        parts *= entries
        by_mask = parts.sum(axis=2)
        noise = np.diag(entries) * shape.noise[self.sizes]
        sized = entries * self._for_masks(shape.by_size[0])
        slopes = shape.slopes * (sized @ self.rows * self.rows).sum(axis=0)
        decays = shape.decays * ((parts[1] @ self.signs * self.signs).sum(0) - by_mask[1].sum()) / 2
        by_mask[1] += noise
        reaches = np.tensordot(parts, self.gaps) / shape.reaches
        length = shape.length * np.vdot(entries, self.by_length)
        gradient = np.r_[
            2 * (by_mask @ self.curves[self.sizes]).ravel(),
            _DOUBT * np.r_[reaches, decays.sum(), length, noise.sum()],
            _PROMINENCE_DOUBT * (slopes + decays),
        ]
        doubled = log_determinant + pull @ scores + settings @ settings
        return float(doubled / 2), gradient / 2 + settings

    def values(self, shape: CovarianceParts) -> Floats:
        """[units, masks]: the Shapley values, less their mean, of each column of the covariance."""
        units = self.units
        sizes = self.sizes
        inner = np.arange(1, units)
        # Less its mean, a Shapley value sums over sizes: this times the mean of kept·score.
        weight = np.r_[0, units / (inner * (units - inner)), 0]
        linear = self.rows.T * shape.slopes[:, None] * shape.by_size[0, sizes, 1:-1].mean(axis=1)
        counts = np.array([float(comb(units, size)) for size in range(units + 1)])
        from_noise = self.masks.T * (weight * shape.noise / counts)[sizes]
        by_size = weight[:, None] * shape.by_size[1][:, sizes]
        values = linear + from_noise + kept_likeness(self.masks, shape.decays, by_size)
        return np.asarray(values - values.mean(axis=0))

    def variances(self, shape: CovarianceParts) -> Floats:
        """Of each Shapley value less their mean, before any score is seen."""
        units = self.units
        sizes = np.arange(self.units + 1)
        weight = np.r_[0, units / (sizes * (units - sizes))[1:-1], 0]
        slopes = shape.slopes * (1 - 2 / units) + shape.slopes.mean() / units
        counts = np.array([float(comb(units, size)) for size in sizes])
        from_noise = (weight * shape.noise / counts).sum() / units
        together = paired_likeness(shape.decays, np.outer(weight, weight) * shape.by_size[1])
        return np.asarray(shape.by_size[0, 1:-1, 1:-1].mean() * slopes + from_noise + together)


class LearnedValues(NamedTuple):
    """The fitted process's Shapley values, with two measures of their error."""

    # Less their mean.
    values: Floats
    # [units, pairs]: how far leaving out each pair of masks would move them.
    moves: Floats
    # What the process itself takes to be their variance.
    doubt: Floats


def learned_fit(masks: Masks, scores: Floats, rough: Floats) -> LearnedValues:
    """Row 0 keeps every unit, and pairs follow. `rough` is a first estimate of the values."""
    # numpy and scipy each have their own threads, and taking turns they get in each other's way.
    with threadpool_limits(1, "blas"):
        return _fit(masks, scores, rough)


def _fit(masks: Masks, scores: Floats, rough: Floats) -> LearnedValues:
    process = GaussianProcess(masks, rough)
    centred = scores - scores.mean()
    learned = minimize(
        process.surprise,
        np.zeros(process.settings),
        (centred / centred.std(),),
        "L-BFGS-B",
        jac=True,
        bounds=[(-4, 4)] * process.settings,
        options={"maxfun": _STEPS},
    )
    shape = process.shape(learned.x)
    precision, _ = _inverse(process.covariance(shape)[0])
    values = process.values(shape)
    solver = values @ precision
    pairs = np.arange(1, len(masks)).reshape(-1, 2)
    blocks = precision[pairs[:, :, None], pairs[:, None]]
    left_out = np.linalg.solve(blocks, (precision @ centred)[pairs, None])[..., 0]
    doubt = (process.variances(shape) - (solver * values).sum(axis=1)).clip(0) * centred.var()
    return LearnedValues(solver @ centred, (solver[:, pairs] * left_out).sum(axis=2), doubt)


def _inverse(covariance: Floats) -> tuple[Floats, float]:
    """With the log determinant. A trace of noise keeps it defined at any settings."""
    covariance[np.diag_indices_from(covariance)] += 1e-10 * covariance.max()
    factor = cholesky(covariance, check_finite=False)
    upper, _ = lapack.dpotri(factor)
    return upper + np.triu(upper, 1).T, 2 * np.log(np.diag(factor)).sum()
