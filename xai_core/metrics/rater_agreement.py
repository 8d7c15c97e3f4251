"""How well experts agree with each other. NaN stands for undefined."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import rankdata

from xai_core.base.arrays import Floats
from xai_core.base.ties import tied
from xai_core.metrics.intervals import Statistic, resampled


def krippendorff_alpha(
    responses: Sequence[Floats], candidates: Sequence[str] | None = None
) -> Statistic:
    """Interval alpha over all units. Each response is [experts, units]."""
    shared = [index for index, w in enumerate(responses) if len(w) > 1]
    sums = np.array(
        [
            [w.size, w.sum(), (w**2).sum(), len(w) * w.var(axis=0, ddof=1).sum()]
            for w in (responses[index] for index in shared)
        ]
    ).reshape(-1, 4)

    def alpha(times: Floats) -> Floats:
        count, total, squares, within = (times @ sums).T
        spread = squares - total**2 / count
        return np.where(spread > 1e-9, 1 - (within / count) / (spread / (count - 1)), np.nan)

    whose = shared if candidates is None else np.array(candidates)[shared]
    return resampled(alpha, whose)[0]._replace(n=len(shared))


def pairwise(responses: Sequence[Mapping[str, Floats]]) -> tuple[list[str], Floats]:
    """The experts, and each pair's mean Spearman over the responses that both marked."""
    names = sorted({name for response in responses for name in response})
    places = {name: place for place, name in enumerate(names)}
    totals, counts = np.zeros((2, len(names), len(names)))
    for response in responses:
        if varied := {places[name]: tied(w) for name, w in response.items() if np.ptp(tied(w))}:
            pairs = np.ix_(list(varied), list(varied))
            totals[pairs] += np.corrcoef(rankdata(list(varied.values()), axis=1))
            counts[pairs] += 1
    return names, np.where(counts, totals / np.maximum(counts, 1), np.nan)
