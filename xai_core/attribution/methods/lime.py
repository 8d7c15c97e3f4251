"""LIME for text (Ribeiro, Singh and Guestrin 2016), with positions as features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import comb

from xai_core.attribution.methods.base import (
    LEAST_DEFAULT_CALLS,
    Z95,
    MethodEstimate,
    PerturbationMethod,
    SampledMethod,
    ScoredMasks,
    widened,
)
from xai_core.attribution.perturbation import Masks
from xai_core.base.arrays import Floats

_KERNEL_WIDTH = 25.0
_RIDGE = 1.0
# The lime package's default. The ridge penalty is weighed against this many samples.
_PACKAGE_SAMPLES = 5000


class _WeightedRidge(NamedTuple):
    """A weighted ridge regression of scores on masks, with a free intercept."""

    # The masks and the scores, each less its weighted mean.
    rows: Floats
    targets: Floats
    # The linear map from scores to coefficients.
    solver: Floats

    @property
    def coefficients(self) -> Floats:
        return self.solver @ self.targets


def _regression(masks: Masks, scores: Floats, weights: Floats, ridge: float) -> _WeightedRidge:
    rows = masks - np.average(masks, axis=0, weights=weights)
    targets = scores - np.average(scores, weights=weights)
    weighted = rows.T * weights
    solver = np.linalg.solve(weighted @ rows + ridge * np.eye(masks.shape[1]), weighted)
    return _WeightedRidge(rows, targets, np.asarray(solver, dtype=float))


def _nearness(masks: Masks) -> Floats:
    """LIME's kernel, of the cosine distance to the whole response."""
    distance = 100 * (1 - np.sqrt(masks.mean(axis=1)))
    return np.asarray(np.sqrt(np.exp(-((distance / _KERNEL_WIDTH) ** 2))))


class Lime(SampledMethod):
    """The published method: one random selection of units for each call of the budget."""

    name = "lime"
    title = "LIME"
    tells = "Each part's weight in a straight-line model that imitates the scorer near this text."
    misleads = (
        "The weights do not add up to the score, are pulled towards zero at small budgets, "
        "and hide parts that only matter together."
    )

    def fewest_texts(self, units: int) -> int:
        return 4

    def default_texts(self, units: int) -> int:
        return max(LEAST_DEFAULT_CALLS, super().default_texts(units))

    def at(self, units: int, texts: int, seed: int) -> PerturbationMethod:
        return _LimeOnEverySelection() if texts >= 2**units else self

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        removed = rng.integers(1, units + 1, size=count)
        ranks = rng.permuted(np.tile(np.arange(units), (count, 1)), axis=1)
        return np.asarray(ranks >= removed[:, None])

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        # The empty text is scored for display; it joins the fit only when it is drawn.
        used = np.arange(len(sample.masks)) != 1
        masks = sample.masks[used]
        weights = _nearness(masks)
        rows, targets, solver = _regression(masks, sample.scores[used], weights, _RIDGE)
        values = solver @ targets

        # A mask drawn twice has one score, so its noise does not average out.
        _, first, group = np.unique(
            np.packbits(masks, axis=1), axis=0, return_index=True, return_inverse=True
        )
        merged = np.zeros((len(first), sample.size))
        np.add.at(merged, group.ravel(), solver.T)
        noise = merged.T**2 @ sample.noise[used][first]
        freedom = len(masks) - sample.size - 1
        if freedom < 2:
            return MethodEstimate(values, None, noise_variance=noise)
        leverage = np.einsum("ij,ji->i", rows, solver) + weights / weights.sum()
        sampling = solver**2 @ ((targets - rows @ values) ** 2 / (1 - leverage))
        unseen_noise = np.maximum(noise - solver**2 @ sample.noise[used], 0)
        variance = widened(sampling, freedom) + widened(unseen_noise, sample.noise_freedom)
        return MethodEstimate(values, np.sqrt(variance), noise_variance=noise, freedom=freedom)


class _LimeOnEverySelection(Lime):
    """For few units. Each selection is scored once, and counts as often as the lime package is
    expected to draw it.
    """

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        selections = rng.permutation(np.arange(1, 2**units - 1))
        return np.asarray((selections[:, None] >> np.arange(units)) & 1, dtype=bool)

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        fit = self._fit(sample, _RIDGE)
        noise = fit.solver**2 @ sample.noise
        if len(sample.masks) < 2**sample.size:
            return MethodEstimate(fit.coefficients, None, noise_variance=noise)
        return MethodEstimate(
            values=fit.coefficients,
            stderr=np.sqrt(widened(noise, sample.noise_freedom)),
            exact=not noise.any(),
            noise_variance=noise,
            freedom=sample.noise_freedom or MethodEstimate.freedom,
        )

    def finished(self, estimate: MethodEstimate, sample: ScoredMasks) -> MethodEstimate:
        """The penalty hands some of one unit's effect to the others, with the sign reversed. A
        value that only the penalty made is no finding.
        """
        unpenalised = self._fit(sample, ridge=0).coefficients
        invented = np.maximum(np.sign(estimate.values) * (estimate.values - unpenalised), 0)
        stderr = estimate.stderr if estimate.cautious_stderr is None else estimate.cautious_stderr
        assert stderr is not None
        return replace(estimate, cautious_stderr=stderr + invented / Z95)

    def _fit(self, sample: ScoredMasks, ridge: float) -> _WeightedRidge:
        # The package draws how many units to remove, then which. The whole text counts once.
        removed = sample.size - sample.masks.sum(axis=1)
        chances = 1 / (sample.size * comb(sample.size, removed))
        draws = np.where(removed == 0, 1, (_PACKAGE_SAMPLES - 1) * chances)
        return _regression(sample.masks, sample.scores, draws * _nearness(sample.masks), ridge)
