"""Does a scorer treat groups as human raters do, and pass them at like rates?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, resampled

LARGEST_DIFFERENCE = 0.1
LOWEST_RATIO = 0.8
# A handful of people who all pass would make every other group look held back.
SMALL_GROUP = 10


class Subgroup(NamedTuple):
    name: str
    size: int
    # The mean of z(machine) - z(human), over those with a human score.
    difference: Statistic
    share_above: float
    impact_ratio: Statistic

    @property
    def flags(self) -> list[str]:
        raised = {
            "difference": abs(self.difference.value) > LARGEST_DIFFERENCE,
            "impact ratio": self.impact_ratio.value < LOWEST_RATIO,
            "small group": self.size < SMALL_GROUP,
        }
        return [name for name, is_raised in raised.items() if is_raised]


def subgroups(machine: Floats, human: Floats, groups: Sequence[str], cut: float) -> list[Subgroup]:
    """`human` is NaN where there is none. An empty group name means that it is not known."""
    names, codes = np.unique(groups, return_inverse=True)
    limits.refuse_above(limits.GROUPS, len(names), "groups in one column", "Merge them into bands.")
    sizes, rated = np.bincount(codes), np.isfinite(human)
    known = names != ""
    large = known & (sizes >= SMALL_GROUP)
    may_lead = large if large.any() else known

    def by_group(rows: np.ndarray, values: Floats) -> Floats:
        totals = np.bincount(codes[rows], values, len(names))
        return np.asarray(totals / np.bincount(codes[rows], minlength=len(names)))

    def z(scores: Floats) -> Floats:
        return (scores - scores.mean()) / scores.std(ddof=1) if len(scores) > 1 else scores * np.nan

    def statistics(rows: np.ndarray) -> Floats:
        both, above = rows[rated[rows]], by_group(rows, 1.0 * (machine[rows] > cut))
        highest = np.nan_to_num(above[may_lead]).max(initial=0)
        return np.concatenate([by_group(both, z(machine[both]) - z(human[both])), above / highest])

    figures = resampled(statistics, len(machine))
    found = []
    for i in np.flatnonzero(known):
        members = codes == i
        difference = figures[i]._replace(n=int(rated[members].sum()))
        ratio = figures[len(names) + i]._replace(n=int(sizes[i]))
        share = float(np.mean(machine[members] > cut))
        # Resampling cannot vary a group whose members all fall on one side of the cut.
        if share in (0, 1):
            ratio = ratio._replace(low=np.nan, high=np.nan)
        found.append(Subgroup(str(names[i]), int(sizes[i]), difference, share, ratio))
    return found
