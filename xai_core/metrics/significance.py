"""Do groups of results differ by more than chance? Pairwise tests carry Holm's correction."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError

LEVEL = 0.05
_FEWEST = 3


class SignificanceTests(NamedTuple):
    """The p-values of an overall test and of a test of each pair, with the tests' names."""

    overall_name: str
    pair_name: str
    overall: float
    pairs: dict[tuple[str, str], float]


def _refuse_unless_testable(groups: Mapping[str, Floats]) -> None:
    if len(groups) < 2:
        raise XaiError("A test needs two things to compare.")
    if min(map(len, groups.values())) < _FEWEST:
        raise XaiError(f"A test needs at least {_FEWEST} results for each thing that is compared.")
    if not np.ptp(np.concatenate(list(groups.values()))):
        raise XaiError("Every result is the same, so there is nothing to test.")


def paired_tests(groups: Mapping[str, Floats]) -> SignificanceTests:
    """Each array has the same responses in the same order."""
    from statsmodels.stats.multitest import multipletests

    whole = np.isfinite(list(groups.values())).all(axis=0)
    groups = {name: values[whole] for name, values in groups.items()}
    _refuse_unless_testable(groups)
    names = list(combinations(groups, 2))
    differences = [np.round(groups[a] - groups[b], 12) for a, b in names]
    raw = [float(stats.wilcoxon(d).pvalue) if d.any() else 1.0 for d in differences]
    pairs = dict(zip(names, multipletests(raw, method="holm")[1].tolist(), strict=True))
    if len(groups) == 2 or not np.any(differences):
        return SignificanceTests("Wilcoxon", "Wilcoxon", raw[0], pairs)
    overall = float(stats.friedmanchisquare(*groups.values()).pvalue)
    return SignificanceTests("Friedman", "Wilcoxon", overall, pairs)
