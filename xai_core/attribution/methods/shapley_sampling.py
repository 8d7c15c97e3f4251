"""Shapley value sampling (Castro, Gómez and Tejada 2009), over antithetic pairs of orders."""

import numpy as np

from xai_core.attribution.methods.base import (
    MethodEstimate,
    PerturbationMethod,
    SampledMethod,
    ScoredMasks,
    widened,
)
from xai_core.attribution.methods.kernel_shap import KernelShap
from xai_core.attribution.noise import pooled
from xai_core.attribution.perturbation import Masks
from xai_core.base.ties import tied


class ShapleySampling(SampledMethod):
    """Each unit's mean gain when the units are added in random orders and their reverses."""

    name = "shapley_sampling"
    title = "Shapley value sampling"
    tells = (
        "The same fair shares as KernelSHAP, found by adding the parts one at a time "
        "in many random orders."
    )
    misleads = "It needs more calls than KernelSHAP for the same precision."

    def fewest_texts(self, units: int) -> int:
        return units + 1

    def at(self, units: int, texts: int, seed: int) -> PerturbationMethod:
        return KernelShap() if texts >= 2**units else self

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        orders = count // (units - 1)
        ranks = [rng.permutation(units) for _ in range(max(1, orders // 2))]
        both_ways = [way for rank in ranks for way in (rank, units - 1 - rank)][:orders]
        return np.vstack([rank < np.arange(1, units)[:, None] for rank in both_ways])

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        units = sample.size
        steps = sample.size - 1
        orders = (len(sample.masks) - 2) // steps
        if orders > 1:
            orders -= orders % 2
        rows = 2 + np.arange(orders * steps).reshape(orders, steps)
        # Each order's path runs from the empty text (row 1) to the full one (row 0).
        paths = np.hstack([np.ones((orders, 1), int), rows, np.zeros((orders, 1), int)])
        ranks = steps - sample.masks[rows].sum(axis=1)
        before = np.take_along_axis(paths, ranks, axis=1)
        after = np.take_along_axis(paths, ranks + 1, axis=1)
        gains = sample.scores[after] - sample.scores[before]
        noise = (sample.noise[after] + sample.noise[before]).sum(axis=0) / orders**2
        pairs = orders // 2
        if pairs < 2:
            return MethodEstimate(gains.mean(axis=0), None, noise_variance=noise)

        spread = gains.reshape(pairs, 2, units).mean(axis=1).var(axis=0, ddof=1)
        # Equal gains do not show that the next is equal too, so one is taken to be the least seen.
        sizes = np.abs(tied(gains.ravel()))
        if sizes.any() and not sample.noise.any():
            spread += (sizes[sizes > 0].min() / 2) ** 2 / pairs
        between_orders, freedom = pooled(spread / pairs, pairs - 1, noise, sample.noise_freedom)
        # Every order shares the two ends, so their noise does not show between orders.
        shared = (sample.noise[0] + sample.noise[1]) / units**2
        variance = widened(between_orders, freedom) + widened(
            np.full(units, shared), sample.noise_freedom
        )
        return MethodEstimate(
            gains.mean(axis=0), np.sqrt(variance), noise_variance=noise, freedom=freedom
        )
