"""How well experts agree with each other. NaN stands for undefined."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, resampled
from xai_core.metrics.plausibility import spearman


def krippendorff_alpha(responses: Iterable[Floats]) -> Statistic:
    """Interval alpha over all units. Each response is [experts, units], and is resampled whole."""
    sums = np.array(
        [
            [w.size, w.sum(), (w**2).sum(), len(w) * w.var(axis=0, ddof=1).sum()]
            for w in responses
            if len(w) > 1
        ]
    ).reshape(-1, 4)

    def alpha(rows: np.ndarray) -> float:
        count, total, squares, within = sums[rows].sum(axis=0)
        spread = squares - total**2 / count
        return float(1 - (within / count) / (spread / (count - 1))) if spread > 1e-9 else np.nan

    return resampled(alpha, len(sums))[0]


def pairwise(responses: Sequence[Mapping[str, Floats]]) -> tuple[list[str], Floats]:
    """The experts, and each pair's mean Spearman over the responses that both marked."""
    names = sorted({name for response in responses for name in response})
    places = {name: place for place, name in enumerate(names)}
    totals, counts = np.zeros((2, len(names), len(names)))
    for response in responses:
        for first, a in response.items():
            for second, b in response.items():
                if np.isfinite(rho := spearman(a, b)):
                    totals[places[first], places[second]] += rho
                    counts[places[first], places[second]] += 1
    return names, np.where(counts, totals / np.maximum(counts, 1), np.nan)
