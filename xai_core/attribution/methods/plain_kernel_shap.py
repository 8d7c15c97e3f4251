"""KernelSHAP as published (Lundberg and Lee 2017), with no surrogate, for checking with shap.

It draws the masks that shap's KernelExplainer draws, so the two give the same values:

    numpy.random.seed(seed)
    explainer.shap_values(numpy.ones(units), nsamples=budget - 2, l1_reg=0)
"""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from xai_core.attribution.methods.base import MethodEstimate, SampledMethod, ScoredMasks, widened
from xai_core.attribution.perturbation import Masks
from xai_core.base.arrays import Floats

_TRIES_PER_MASK = 4
_LEVERAGE_POWER = 1.5


class _Design(NamedTuple):
    """The masks that shap would draw, with their weights."""

    masks: Masks
    weights: Floats
    # How many come first, from sizes that are listed whole.
    listed: int


class PlainKernelShap(SampledMethod):
    """The published estimator. Its weights come from the drawing, so `at` draws the masks."""

    name = "plain_kernel_shap"
    title = "KernelSHAP (plain)"
    tells = "The same fair shares as KernelSHAP, worked out exactly as the shap package does."
    misleads = "It needs several times the calls of the tuned KernelSHAP for the same precision."

    def __init__(self, drawn: _Design | None = None) -> None:
        self._drawn = drawn

    def fewest_texts(self, units: int) -> int:
        return 2 * units + 2

    def at(self, units: int, texts: int, seed: int) -> "PlainKernelShap":
        return PlainKernelShap(_draw(units, texts - 2, np.random.RandomState(seed % 2**32)))

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        assert self._drawn
        return self._drawn.masks

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        assert self._drawn
        units = sample.size
        masks = sample.masks[2:]
        listed = self._drawn.listed
        weights = self._drawn.weights[: len(masks)]
        total = sample.scores[0] - sample.scores[1]
        shares = masks.mean(axis=1)
        rows = masks - shares[:, None]
        targets = sample.scores[2:] - sample.scores[1] - total * shares
        weighted = rows.T * weights
        solver = np.linalg.pinv(weighted @ rows, rcond=1e-10, hermitian=True) @ weighted
        values = total / units + solver @ targets

        ends = np.array([1 / units - solver @ shares, solver @ (shares - 1) - 1 / units])
        by_text = np.hstack([ends.T, solver]) ** 2 * sample.noise
        noise = by_text.sum(axis=1)
        known = by_text[:, : 2 + listed].sum(axis=1)
        variance = widened(known, sample.noise_freedom)
        if len(masks) == 2**units - 2:
            return MethodEstimate(
                values, np.sqrt(widened(noise, sample.noise_freedom)), not noise.any(), noise
            )
        if len(masks) // 2 <= units or len(masks) < listed + 4:
            return MethodEstimate(values, None, noise_variance=noise)
        # A mask is drawn with its complement, so the two are left out together.
        _, draw = np.unique((masks ^ masks[:, :1])[listed:], axis=0, return_inverse=True)
        together = np.eye(draw.max() + 1)[draw.ravel()]
        leverage = np.einsum("ij,ji->i", rows, solver)[listed:] @ together
        missed = (solver * (targets - rows @ (solver @ targets)))[:, listed:] @ together
        moves = missed**2 / np.maximum(1 - leverage, 1e-3) ** _LEVERAGE_POWER
        freedom = min(together.shape[1] - 1, len(masks) // 2 - units + 1)
        unseen = 1 - (len(masks) - listed) / (2.0 ** min(units, 60) - 2 - listed)
        stderr = np.sqrt(variance + widened(unseen * moves.sum(axis=1), freedom))
        return MethodEstimate(values, stderr, noise_variance=noise, freedom=freedom)


def _draw(units: int, count: int, rng: np.random.RandomState) -> _Design:
    sizes = list(range(1, units // 2 + 1))
    sides = {size: 1 if 2 * size == units else 2 for size in sizes}
    mass = {size: sides[size] / (size * (units - size)) for size in sizes}
    weight_of: dict[bytes, float] = {}

    def add(members: list[int], weight: float) -> None:
        mask = np.isin(np.arange(units), members)
        for key in [mask.tobytes(), (~mask).tobytes()][: sides[len(members)]]:
            weight_of[key] = weight_of.get(key, 0) + weight
            if len(weight_of) == count:
                break

    # A size is listed whole once its share of the remaining budget would cover it.
    while sizes:
        every = sides[sizes[0]] * comb(units, sizes[0])
        share = mass[sizes[0]]
        if (count - len(weight_of)) * share / sum(mass[size] for size in sizes) < every * (
            1 - 1e-8
        ):
            break
        for members in combinations(range(units), sizes.pop(0)):
            add(list(members), share / every)
    listed = len(weight_of)
    if sizes:
        chances = np.array([mass[size] / sides[size] for size in sizes])
        tries = _TRIES_PER_MASK * (count - listed)
        for place in rng.choice(len(sizes), tries, p=chances / chances.sum()):
            if len(weight_of) < count:
                add(rng.permutation(units)[: sizes[place]].tolist(), 1.0)
    weights = np.array(list(weight_of.values()))
    weights[listed:] *= sum(mass[size] for size in sizes) / (weights[listed:].sum() or 1)
    masks = np.frombuffer(b"".join(weight_of), dtype=bool).reshape(-1, units)
    return _Design(masks, weights, listed)
