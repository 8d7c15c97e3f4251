"""How alike several explanations of one response are."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import spearmanr

from xai_core.attribution.explanation import Explanation
from xai_core.base.errors import XaiError
from xai_core.base.ties import tied


def rank_correlation(first: Explanation, second: Explanation) -> float | None:
    """Spearman's rho; of sizes alone if either has no sign. None if either has no ranking."""
    if first.spans != second.spans:
        raise XaiError("These models split the text into different tokens. Compare by word.")
    signed = first.signed and second.signed
    a, b = (e.tied_values if signed else tied(np.abs(e.tied_values)) for e in (first, second))
    if len(a) < 3 or not (np.ptp(a) and np.ptp(b)):
        return None
    return float(spearmanr(a, b).statistic)


def rank_correlations(explanations: Sequence[Explanation]) -> list[list[float | None]]:
    return [[rank_correlation(a, b) for b in explanations] for a in explanations]
