"""The parts that findings' sentences share."""

import numpy as np

from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.metrics.intervals import Statistic
from xai_core.views.drawing.blocks import number

MORE_CANDIDATES = "More candidates would decide it."
MORE_RATINGS = "More answers with raters' scores would decide it."
MORE_CALLS = "A review with a larger budget would decide it."
MAY_BE_CHANCE = "A review makes so many comparisons that this one could still be chance."


def place_of(evidence: Evidence, dimension: ItemDimension) -> str:
    """As much as tells it from the project's other dimensions."""
    every = evidence.interview.dimensions
    question = f"question “{dimension.item}”" if len({d.item for d in every}) > 1 else ""
    competency = competency_of(evidence, dimension)
    return " in ".join(filter(None, [competency, question]))


def competency_of(evidence: Evidence, dimension: ItemDimension) -> str:
    names = {d.name for d in evidence.interview.dimensions}
    return f"“{dimension.name}”" if len(names) > 1 else ""


def sentence(place: str, rest: str) -> str:
    return f"On {place}, {rest}." if place else f"{rest[0].upper()}{rest[1:]}."


def likely_range(figure: Statistic, pattern: str = ".2f") -> str:
    """Its 95% interval, in words."""
    if not np.isfinite(figure.low):
        return "no margin of error can be estimated"
    return f"likely between {number(figure.low, pattern)} and {number(figure.high, pattern)}"


def points_more_or_less(gap: Statistic) -> str:
    way = "more" if gap.value >= 0 else "less"
    return f"{number(abs(gap.value))} points {way} on average ({likely_size(gap, 'more', 'less')})"


def likely_size(gap: Statistic, up: str, down: str) -> str:
    """Its 95% interval, to follow its size and direction, with no sign to interpret."""
    if not np.isfinite(gap.low):
        return likely_range(gap)
    if gap.low < 0 < gap.high:
        return f"likely between {number(-gap.low)} {down} and {number(gap.high)} {up}"
    nearest, furthest = sorted([abs(gap.low), abs(gap.high)])
    return f"likely between {number(nearest)} and {number(furthest)}"


def why_undecided(gap: Statistic, *, is_large: bool) -> str:
    """For a gap that is not flagged, though its margin of error leaves out zero."""
    if not gap.excludes_zero:
        return ""
    return f" {MAY_BE_CHANCE}" if is_large else " That may be too little to matter."


def joined_with_and(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
