"""KernelSHAP (Lundberg and Lee 2017), sampled as in Leverage SHAP (Musco and Witter 2024).

Masks come in complementary pairs, without replacement and evenly over sizes. A pair's
difference cancels every interaction between two units, and is all that the fit needs.
"""

from itertools import combinations, zip_longest
from math import comb

import numpy as np

from xai_core.methods.base import Estimate, Sample, SampledMethod, widened
from xai_core.perturbation import Masks


class KernelShap(SampledMethod):
    name = "kernel_shap"
    title = "KernelSHAP"
    tells = (
        "Each part's fair share of the score: what it adds, on average, to every possible "
        "selection of the other parts. The shares add up to the score less the baseline."
    )
    misleads = (
        "It scores many broken-up texts that no candidate would write, "
        "and a small budget leaves wide intervals."
    )

    def fewest_texts(self, units: int) -> int:
        return 4 if units > 1 else 2

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        strata = [
            _distinct_masks(units, size, pairs, rng)
            for size, pairs in _pairs_by_size(units, count // 2, rng).items()
        ]
        firsts = [mask for row in zip_longest(*strata) for mask in row if mask is not None]
        paired = [side for mask in firsts for side in (mask, ~mask)]
        return np.array(paired, dtype=bool).reshape(-1, units)

    def estimate(self, sample: Sample) -> Estimate:
        units, pairs = sample.size, len(sample.masks) // 2 - 1
        kept, rest = slice(2, 2 + 2 * pairs, 2), slice(3, 3 + 2 * pairs, 2)
        masks = sample.masks[kept]
        sizes = masks.sum(axis=1)
        total = sample.scores[0] - sample.scores[1]

        # Values are total/units plus a part that sums to zero, which makes the sum exact.
        tilt = (2 * sizes - units) / units
        rows = 2 * (masks - sizes[:, None] / units)
        targets = sample.scores[kept] - sample.scores[rest] - total * tilt
        drawn = np.bincount(sizes, minlength=1)[sizes]
        # The kernel's whole mass at a size is shared by the masks drawn there: weighted once.
        weights = np.where(2 * sizes == units, 0.5, 1.0) / (sizes * (units - sizes)) / drawn
        weighted = rows.T * weights
        solver = np.linalg.pinv(weighted @ rows, rcond=1e-10, hermitian=True) @ weighted
        spread = solver @ targets
        values = total / units + spread

        seen = drawn / np.array([float(min(pairs_at(units, int(s)), 2**60)) for s in sizes])
        complete = pairs == 2 ** (units - 1) - 1
        pair_noise = sample.noise[kept] + sample.noise[rest]
        from_ends = (1 / units - solver @ tilt) ** 2 * (sample.noise[0] + sample.noise[1])
        noise = from_ends + solver**2 @ pair_noise
        # Residuals already carry the noise of the share of a stratum that is not enumerated.
        variance = widened(from_ends + solver**2 @ (seen * pair_noise), sample.noise_freedom)
        if not complete:
            if pairs < units + 1:
                return Estimate(values, None, noise_variance=noise)
            leverage = np.minimum(np.einsum("ij,ji->i", rows, solver), 0.98)
            left_out = (targets - rows @ spread) ** 2 / (1 - leverage) ** _LEVERAGE_POWER
            variance += widened(solver**2 @ ((1 - seen) * left_out), pairs - units + 1)
        return Estimate(values, np.sqrt(variance), complete and not noise.any(), noise)


# Between HC2 (1), which is too narrow when a few pairs dominate, and the jackknife (2).
_LEVERAGE_POWER = 1.5


def pairs_at(units: int, size: int) -> int:
    return comb(units, size) // (2 if 2 * size == units else 1)


def _pairs_by_size(units: int, pairs: int, rng: np.random.Generator) -> dict[int, int]:
    """Even shares; what a small stratum cannot take goes to the others."""
    room = {size: pairs_at(units, size) for size in range(1, units // 2 + 1)}
    shares = dict.fromkeys(room, 0)
    while pairs and (open_sizes := [size for size in room if shares[size] < room[size]]):
        for size in rng.permutation(open_sizes)[:pairs].tolist():
            shares[size] += 1
            pairs -= 1
    return shares


def _distinct_masks(units: int, size: int, count: int, rng: np.random.Generator) -> list[Masks]:
    # At half size a mask's complement has the same size, so unit 0 tells the two apart.
    fixed = (0,) if 2 * size == units else ()
    free, take = range(len(fixed), units), size - len(fixed)
    if 2 * count > pairs_at(units, size):
        every = list(combinations(free, take))
        chosen = [every[i] for i in rng.permutation(len(every))[:count]]
    else:
        found: dict[tuple[int, ...], None] = {}
        while len(found) < count:
            picked = rng.choice(len(free), take, replace=False) + len(fixed)
            found[tuple(np.sort(picked).tolist())] = None
        chosen = list(found)
    masks = np.zeros((count, units), dtype=bool)
    for mask, members in zip(masks, chosen, strict=True):
        mask[list(fixed + members)] = True
    return list(masks)
