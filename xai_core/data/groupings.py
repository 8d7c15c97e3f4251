"""The ways in which a project's candidates are put into groups, and what groups are compared on."""

from itertools import combinations

import numpy as np
import pandas as pd

from xai_core.base import limits
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.totals import scorer_totals, share_of_scale
from xai_core.metrics.fairness import standardised_gaps

# A smaller group's outcome says nothing of the scorer, and gives its members' own away.
FEWEST_TO_JUDGE = 5


def single_groupings(groups: pd.DataFrame) -> dict[str, pd.Series]:
    """Each column that is not too fine to compare. Empty text is not known."""
    usable = (column for column in groups if groups[column].nunique() <= limits.GROUPS)
    return {column: groups[column] for column in sorted(usable)}


def crossed_groupings(groups: pd.DataFrame) -> dict[str, pd.Series]:
    """Every two of those columns."""
    single = single_groupings(groups)
    crossed = {}
    for first, second in combinations(single, 2):
        is_known = (single[first] != "") & (single[second] != "")
        both = single[first] + ", " + single[second]
        crossed[f"{first} and {second}"] = both.where(is_known, "")
    return crossed


def holds_a_few(cells: pd.DataFrame) -> bool:
    """Whether counts by these columns give away the outcome of a few people. Those whose value is
    not known are a cell too, as their outcome follows by subtraction.
    """
    return bool((cells.value_counts() < FEWEST_TO_JUDGE).any())


@remembered
def _rated_totals(evidence: Evidence) -> pd.DataFrame:
    """By candidate, the `scorer` and the `raters` as shares of the scale, over the answers that
    have both a score and a rating.
    """
    rows = evidence.counted.dropna(subset="human")
    weights = rows.dimension_id.map({d.id: d.weight for d in evidence.dimensions}).astype(float)
    raters_scales = {d.id: evidence.interview.raters_scale(d) for d in evidence.dimensions}
    terms = pd.DataFrame(
        {
            "scorer": share_of_scale(rows, "score", evidence.scales) * weights,
            "raters": share_of_scale(rows, "human", raters_scales) * weights,
            "weight": weights,
        }
    )
    sums = terms[weights > 0].groupby(rows.candidate).sum()
    return sums[["scorer", "raters"]].div(sums.weight, axis=0)


@remembered
def gaps_from_raters(evidence: Evidence) -> pd.Series:
    """z(scorer) - z(raters) by candidate."""
    totals = _rated_totals(evidence)
    gaps = standardised_gaps(totals.scorer.to_numpy(), totals.raters.to_numpy())
    return pd.Series(np.round(gaps, 10), totals.index).dropna()


def points_in_a_gap_of_one(evidence: Evidence) -> float:
    """What turns `gaps_from_raters` into points of the scorer's totals."""
    low, high = scorer_totals(evidence).scale or (0.0, 1.0)
    return float(_rated_totals(evidence).scorer.std()) * (high - low)
