"""LIME for text (Ribeiro, Singh and Guestrin 2016), with positions as features."""

import numpy as np

from xai_core.attribution.methods.base import (
    LEAST_DEFAULT_CALLS,
    Estimate,
    Sample,
    SampledMethod,
    widened,
)
from xai_core.attribution.perturbation import Masks

_KERNEL_WIDTH = 25.0
_RIDGE = 1.0


class Lime(SampledMethod):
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

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        removed = rng.integers(1, units + 1, size=count)
        ranks = rng.permuted(np.tile(np.arange(units), (count, 1)), axis=1)
        return np.asarray(ranks >= removed[:, None])

    def estimate(self, sample: Sample) -> Estimate:
        # The empty text is scored for display; it joins the fit only when it is drawn.
        used = np.arange(len(sample.masks)) != 1
        masks, scores = sample.masks[used].astype(float), sample.scores[used]
        distance = 100 * (1 - np.sqrt(masks.mean(axis=1)))
        weights = np.sqrt(np.exp(-((distance / _KERNEL_WIDTH) ** 2)))
        rows = masks - np.average(masks, axis=0, weights=weights)
        targets = scores - np.average(scores, weights=weights)
        weighted = rows.T * weights
        solver = np.linalg.solve(weighted @ rows + _RIDGE * np.eye(sample.size), weighted)
        values = solver @ targets

        # A mask drawn twice has one score, so its noise does not average out.
        _, first, group = np.unique(
            np.packbits(sample.masks[used], axis=1), axis=0, return_index=True, return_inverse=True
        )
        merged = np.zeros((len(first), sample.size))
        np.add.at(merged, group.ravel(), solver.T)
        noise = merged.T**2 @ sample.noise[used][first]
        freedom = len(masks) - sample.size - 1
        if freedom < 2:
            return Estimate(values, None, noise_variance=noise)
        leverage = np.einsum("ij,ji->i", rows, solver) + weights / weights.sum()
        sampling = solver**2 @ ((targets - rows @ values) ** 2 / (1 - leverage))
        unseen_noise = np.maximum(noise - solver**2 @ sample.noise[used], 0)
        variance = widened(sampling, freedom) + widened(unseen_noise, sample.noise_freedom)
        return Estimate(values, np.sqrt(variance), noise_variance=noise, freedom=freedom)
