"""KernelSHAP (Lundberg and Lee 2017), sampled as in Leverage SHAP (Musco and Witter 2024).

Masks come in complementary pairs, without replacement and from every size. A pair's difference
cancels every interaction between two units, and is all that the regression needs. A surrogate that
learns from the scores then refines the finished run.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, zip_longest
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv

from xai_core.attribution.methods.balance import balanced
from xai_core.attribution.methods.base import (
    MethodEstimate,
    Report,
    SampledMethod,
    ScoredMasks,
    widened,
)
from xai_core.attribution.methods.learned_surrogate import learned_fit
from xai_core.attribution.methods.surrogate import prior_for
from xai_core.attribution.perturbation import Game, Masks
from xai_core.base.arrays import Floats
from xai_core.base.ties import tied
from xai_core.scorers.protocols import KnowsShapley

# A little under the jackknife (2), whose intervals are too wide at small budgets. Any lower, and
# they fall short on erratic scores, although smooth ones would allow it.
_LEVERAGE_POWER = 1.9
# Noise is spread evenly over the texts, which allows a little less.
_NOISY_LEVERAGE_POWER = 1.8
# 0 shares pairs evenly over sizes, and 1 follows the kernel. Very short texts score erratically.
_FAVOUR_ENDS = 0.4
# The surrogate's cost grows with the cube of the pairs.
_MOST_PAIRS_FOR_SURROGATE = 2_000
# Learning repeats that cost at each step, and its memory grows with the square of the units.
_MOST_TEXTS_FOR_LEARNING = 1_200
_MOST_UNITS_FOR_LEARNING = 150
# Standard errors this small, as a share of the values, leave nothing to learn.
_SETTLED = 0.01


class Blend(NamedTuple):
    """How the learned fit and the regression are joined. Fitted for coverage and narrowness on the
    games of benchmarks/peers, and on made-up ones like those of benchmarks/calibration.
    """

    # How far the learned value is preferred where the two fits' errors are equal.
    trust: float
    # The weight of each sign of error in a value's variance.
    doubt: float
    jackknife: float
    regression: float
    gap: float


_SMOOTH = Blend(trust=8.0, doubt=0.8, jackknife=0.18, regression=0.11, gap=0.15)
# On scores that jump, the smooth process can be sure of a value that it has shrunk.
_IN_STEPS = Blend(trust=1.2, doubt=0.0, jackknife=0.05, regression=0.85, gap=1.5)
# Scores with no more distinct values than this are taken to jump.
_MOST_STEPS = 11


class KernelShap(SampledMethod):
    """Shapley values from a weighted regression on pairs of complementary masks."""

    name = "kernel_shap"
    title = "KernelSHAP"
    tells = (
        "Each part's fair share of the score: what it adds, on average, to every possible "
        "selection of the other parts. The shares add up to how far the score is above an empty "
        "answer's."
    )
    misleads = (
        "It scores many broken-up texts that no candidate would write, "
        "and a small budget leaves wide intervals."
    )

    def fewest_texts(self, units: int) -> int:
        return 4 if units > 1 else 2

    def run(self, game: Game, texts: int, seed: int, report: Report) -> MethodEstimate:
        if isinstance(game.scorer, KnowsShapley) and not game.masked:
            known = game.scorer.known_shapley(game.response, game.spans)
            if known is not None:
                report(texts, texts, None)
                return MethodEstimate(known, np.zeros(game.size), exact=True)
        return super().run(game, texts, seed, report)

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        strata = [
            _distinct_masks(units, size, pairs, rng)
            for size, pairs in _pairs_by_size(units, count // 2).items()
        ]
        in_turn = [mask for row in zip_longest(*strata) for mask in row if mask is not None]
        firsts = np.array(in_turn, dtype=bool).reshape(-1, units)
        if 1 < len(firsts) < 2 ** (units - 1) - 1:
            sizes = firsts.sum(axis=1)
            firsts = balanced(firsts, _share_of_size(sizes, units), rng)
        return np.stack([firsts, ~firsts], axis=1).reshape(-1, units)

    def finished(self, estimate: MethodEstimate, sample: ScoredMasks) -> MethodEstimate:
        """A scorer whose repeats differ keeps the regression, which accounts for its noise."""
        if sample.is_noisy or estimate.noise_variance is None:
            return estimate
        if not sample.noise.any():
            return _refined(estimate, sample)
        # No repeat has differed yet, but one may.
        quiet = replace(sample, noise=np.zeros(len(sample.noise)))
        refined = _refined(self.estimate(quiet), quiet)
        unseen = widened(estimate.noise_variance, sample.noise_freedom)
        stderr = None if refined.stderr is None else np.sqrt(refined.stderr**2 + unseen)
        return replace(estimate, values=refined.values, stderr=stderr)

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        units = sample.size
        pairs = len(sample.masks) // 2 - 1
        kept = slice(2, 2 + 2 * pairs, 2)
        rest = slice(3, 3 + 2 * pairs, 2)
        masks = sample.masks[kept]
        sizes = masks.sum(axis=1)
        total = sample.scores[0] - sample.scores[1]

        # Values are total/units plus a part that sums to zero, which makes the sum exact.
        tilt = (2 * sizes - units) / units
        rows = 2 * (masks - sizes[:, None] / units)
        targets = sample.scores[kept] - sample.scores[rest] - total * tilt
        # The kernel's whole mass at a size is shared by the masks drawn there: weighted once.
        weights = _share_of_size(sizes, units) / (sizes * (units - sizes))
        complete = pairs == 2 ** (units - 1) - 1
        if not complete and units < pairs <= _MOST_PAIRS_FOR_SURROGATE:
            solver, residuals, leverage = _fit_with_surrogate(
                masks, rows, tilt, weights / weights.mean(), targets, total / units
            )
        else:
            solver, residuals, leverage = _plain_fit(rows, weights, targets)
        values = total / units + solver @ targets

        seen = _share_seen(sizes, units)
        pair_noise = sample.noise[kept] + sample.noise[rest]
        from_ends = (1 / units - solver @ tilt) ** 2 * (sample.noise[0] + sample.noise[1])
        noise = from_ends + solver**2 @ pair_noise
        # Residuals already carry the noise of the share of a stratum that is not enumerated.
        variance = widened(from_ends + solver**2 @ (seen * pair_noise), sample.noise_freedom)
        freedom = sample.noise_freedom if complete else pairs - units + 1
        if not complete:
            if pairs < units + 1:
                return MethodEstimate(values, None, noise_variance=noise)
            power = _NOISY_LEVERAGE_POWER if sample.is_noisy else _LEVERAGE_POWER
            left_out = residuals**2 / np.maximum(1 - leverage, 1e-3) ** power
            variance += widened(solver**2 @ ((1 - seen) * left_out), freedom)
        return MethodEstimate(
            values, np.sqrt(variance), complete and not noise.any(), noise, freedom=freedom
        )


def _refined(first: MethodEstimate, sample: ScoredMasks) -> MethodEstimate:
    if (
        first.stderr is None
        or np.linalg.norm(first.stderr) <= _SETTLED * np.linalg.norm(first.values) + 1e-12
        or len(sample.masks) > _MOST_TEXTS_FOR_LEARNING
        or sample.size > _MOST_UNITS_FOR_LEARNING
    ):
        return first
    # The empty text is unlike any other, and its score may be a declared one.
    masks = np.delete(sample.masks, 1, axis=0)
    scores = np.delete(sample.scores, 1)
    if np.ptp(scores) == 0:
        return first
    learned = learned_fit(masks, scores, first.values)
    jackknife = learned.moves**2 @ (1 - _share_seen(masks[1::2].sum(axis=1), sample.size))
    blend = _IN_STEPS if len(np.unique(tied(scores))) <= _MOST_STEPS else _SMOOTH
    gap = first.values - first.values.mean() - learned.values
    regression = first.stderr**2
    odds = (jackknife / np.maximum(regression, 1e-12 * regression.max())) ** 2 / blend.trust
    moved = learned.values + gap * odds / (1 + odds)
    variance = np.array(blend[1:]) @ [learned.doubt, jackknife, regression, gap**2]
    return replace(
        first, values=first.values.mean() + moved - moved.mean(), stderr=np.sqrt(variance)
    )


def _share_seen(sizes: NDArray[np.int_], units: int) -> Floats:
    """For each pair, the share of all pairs of its size that were drawn."""
    possible = [float(min(pairs_at(units, int(size)), 2**60)) for size in sizes]
    return np.asarray(np.bincount(sizes, minlength=1)[sizes] / possible)


def _share_of_size(sizes: NDArray[np.int_], units: int) -> Floats:
    """A pair stands for two sizes, but at half the units for one."""
    return np.where(2 * sizes == units, 0.5, 1.0) / np.bincount(sizes, minlength=1)[sizes]


def _line(rows: Floats, weighted: Floats) -> Floats:
    return np.linalg.pinv(weighted @ rows, rcond=1e-10, hermitian=True) @ weighted


def _plain_fit(rows: Floats, weights: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """The map from targets to values, and each pair's residual and leverage."""
    solver = _line(rows, rows.T * weights)
    return solver, targets - rows @ (solver @ targets), np.einsum("ij,ji->i", rows, solver)


def _fit_with_surrogate(
    masks: Masks, rows: Floats, tilt: Floats, weights: Floats, targets: Floats, mean: float
) -> tuple[Floats, Floats, Floats]:
    """The surrogate's exact values, plus the plain fit of what it leaves."""
    # The ridge settles what the masks leave open, which includes the mean.
    gram = (rows.T * weights) @ rows + 1e-6 * np.eye(masks.shape[1])
    rough = mean + np.linalg.solve(gram, rows.T @ (weights * targets))
    covariance, values = prior_for(masks, rows, tilt, weights, rough)
    covariance[np.diag_indices_from(covariance)] += 1 / weights
    precision = inv(covariance.T, overwrite_a=True, assume_a="pos")
    weighted = rows.T @ precision
    line = _line(rows, weighted)
    # The surrogate sees `precision - weighted.T @ line`, which is used without being formed.
    solver = line + values @ precision - (values @ weighted.T) @ line
    residuals = (precision @ targets - weighted.T @ (line @ targets)) / weights
    leverage = 1 - (np.diag(precision) - (weighted * line).sum(axis=0)) / weights
    return solver, residuals, leverage


def pairs_at(units: int, size: int) -> int:
    return comb(units, size) // (2 if 2 * size == units else 1)


def _pairs_by_size(units: int, pairs: int) -> Counter[int]:
    """Shared out like seats by the highest quotient. What a small size cannot take goes on."""

    def quotients(size: int) -> Iterator[tuple[float, int]]:
        cost = (size * (units - size)) ** _FAVOUR_ENDS * (2 if 2 * size == units else 1)
        return (((seat + 0.5) * cost, size) for seat in range(min(pairs, pairs_at(units, size))))

    seats = heapq.merge(*map(quotients, range(1, units // 2 + 1)))
    return Counter(size for _, size in islice(seats, pairs))


def _distinct_masks(units: int, size: int, count: int, rng: np.random.Generator) -> list[Masks]:
    # At half size a mask's complement has the same size, so unit 0 tells the two apart.
    fixed = (0,) if 2 * size == units else ()
    free = range(len(fixed), units)
    take = size - len(fixed)
    if 2 * count > pairs_at(units, size):
        every = list(combinations(free, take))
        chosen = [every[i] for i in rng.permutation(len(every))[:count]]
    else:
        distinct: dict[tuple[int, ...], None] = {}
        while len(distinct) < count:
            picked = rng.choice(len(free), take, replace=False) + len(fixed)
            distinct[tuple(np.sort(picked).tolist())] = None
        chosen = list(distinct)
    masks = np.zeros((count, units), dtype=bool)
    for mask, members in zip(masks, chosen, strict=True):
        mask[list(fixed + members)] = True
    return list(masks)
