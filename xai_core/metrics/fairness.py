"""Does a scorer treat groups as human raters do, and pass them at like rates?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, covariance, mean_of, resampled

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


def subgroups(
    machine: Floats,
    human: Floats,
    groups: Sequence[str],
    cut: float,
    where_rated: Floats | None = None,
) -> list[Subgroup]:
    """A row is a candidate. `human` is NaN where there is none, and an empty group is not known.

    `where_rated` is the machine's figure over only the answers that `human` covers.
    """
    names, codes = np.unique(groups, return_inverse=True)
    limits.refuse_above(limits.GROUPS, len(names), "groups in one column", "Merge them into bands.")
    sizes, rated = np.bincount(codes), np.isfinite(human)
    known = names != ""
    large = known & (sizes >= SMALL_GROUP)
    may_lead = large if large.any() else known
    belongs = np.eye(len(names))[codes]
    compared = (machine if where_rated is None else where_rated)[rated], human[rated]

    def mean_z(scores: Floats, times: Floats) -> Floats:
        """[groups, resamples]"""
        if not len(scores):
            return np.full((len(names), len(times)), np.nan)
        total = times.sum(axis=1)
        spread = np.sqrt(covariance(scores, scores, times) * total / (total - 1))
        means = (times * scores) @ belongs[rated] / (times @ belongs[rated])
        return np.where(spread > 0, (means.T - mean_of(scores, times)) / spread, np.nan)

    def statistics(times: Floats) -> Floats:
        above = ((times * (machine > cut)) @ belongs / (times @ belongs)).T
        highest = np.nan_to_num(above[may_lead]).max(axis=0, initial=0)
        by_machine, by_raters = (mean_z(scores, times[:, rated]) for scores in compared)
        return np.vstack([by_machine - by_raters, above / highest])

    figures = resampled(statistics, range(len(machine)))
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
