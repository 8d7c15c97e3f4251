"""Does a scorer treat groups as human raters do, and pass them at like rates?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import zscore

from xai_core.attribution.noise import LEVEL
from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, covariance, mean_of, resampled

LARGEST_DIFFERENCE = 0.1
LOWEST_RATIO = 0.8
# A handful of people who all pass would make every other group look held back.
SMALL_GROUP = 10
_SHUFFLES = 499


class Subgroup(NamedTuple):
    name: str
    size: int
    # The mean of z(machine) - z(human), over those with a human score.
    difference: Statistic
    share_above: float
    impact_ratio: Statistic
    # Of "difference" and "impact ratio": those that shuffling the groups seldom gives any group.
    beyond_chance: frozenset[str]

    @property
    def over_the_line(self) -> list[str]:
        passed = {
            "difference": abs(self.difference.value) > LARGEST_DIFFERENCE,
            "impact ratio": self.impact_ratio.value < LOWEST_RATIO,
        }
        return [name for name, is_over in passed.items() if is_over]

    @property
    def flags(self) -> list[str]:
        sure = [name for name in self.over_the_line if name in self.beyond_chance]
        return sure + ["small group"] * (self.size < SMALL_GROUP)


def _unusual(values: Floats, belongs: Floats, among: int) -> NDArray[np.bool_]:
    """Groups whose mean is further from the rest than the furthest group's is, in nearly all
    shuffles.
    """
    members, sizes = (
        belongs.any(axis=1) & np.isfinite(values),
        belongs[np.isfinite(values)].sum(axis=0),
    )
    if members.sum() < 2 or not np.ptp(values[members]):
        return np.zeros(len(sizes), dtype=bool)
    centred, rng = values[members] - values[members].mean(), np.random.default_rng(0)
    shuffles = max(_SHUFFLES, 100 * among)
    spread = np.sqrt(np.maximum(sizes * (len(centred) - sizes), 1))
    own = np.abs(centred @ belongs[members]) / spread
    furthest = [
        (np.abs(rng.permutation(centred) @ belongs[members]) / spread).max()
        for _ in range(shuffles)
    ]
    return np.asarray(
        (1 + (np.array(furthest)[:, None] >= own - 1e-12).sum(axis=0)) / (1 + shuffles)
        <= LEVEL / among
    )


def subgroups(
    machine: Floats,
    human: Floats,
    groups: Sequence[str],
    cut: float,
    where_rated: Floats | None = None,
    among: int = 1,
) -> list[Subgroup]:
    """A row is a candidate. `human` is NaN where there is none, and an empty group is not known.

    `where_rated` is the machine's figure over only the answers that `human` covers. The groups are
    one way of grouping `among` several, which share one chance of a false flag.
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
    gaps = np.full(len(machine), np.nan)
    if rated.sum() > 1 and all(map(np.ptp, compared)):
        gaps[rated] = zscore(compared[0]) - zscore(compared[1])
    unusual = _unusual(gaps, belongs * known, among)
    # One group's low rate and another's high one are the same finding.
    rates_differ = _unusual((machine > cut).astype(float), belongs * known, among).any()
    found = []
    for i in np.flatnonzero(known):
        members = codes == i
        difference = figures[i]._replace(n=int(rated[members].sum()))
        ratio = figures[len(names) + i]._replace(n=int(sizes[i]))
        share = float(np.mean(machine[members] > cut))
        # Resampling cannot vary a group whose members all fall on one side of the cut.
        if share in (0, 1):
            ratio = ratio._replace(low=np.nan, high=np.nan)
        sure = frozenset(["difference"] * bool(unusual[i]) + ["impact ratio"] * bool(rates_differ))
        found.append(Subgroup(str(names[i]), int(sizes[i]), difference, share, ratio, sure))
    return found
