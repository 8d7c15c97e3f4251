"""What is followed from period to period. Every figure is in points of the total."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.checks.drift.periods import periods_of
from xai_core.checks.drift.rescoring import latest_look
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.groupings import single_groupings
from xai_core.data.totals import scorer_decisions, share_of_scale
from xai_core.metrics.intervals import UNKNOWN, Statistic, student_mean
from xai_core.metrics.stretches import (
    FEWEST_IN_A_STRETCH,
    Stretch,
    change_in,
    difference_of,
    later_half,
    slope_bounds,
    stretches_in,
)


class StretchShift(NamedTuple):
    """How far a figure stands apart in one stretch."""

    stretch: Stretch
    # One estimate, or the two between which the truth lies.
    estimates: Sequence[Statistic]
    # The group that it is of, if any.
    group: str = ""

    @property
    def figure(self) -> Statistic:
        """With an interval that covers every estimate's."""
        values, lows, highs, sizes = zip(*self.estimates, strict=True)
        return Statistic(float(np.mean(values)), min(lows), max(highs), min(sizes))

    @property
    def strength(self) -> float:
        """In margins of error."""
        return min(abs(each.value) / max(each.high - each.value, 1e-9) for each in self.estimates)

    def is_beyond(self, level: float) -> bool:
        is_up = all(each.is_above(0, level / 2) for each in self.estimates)
        return is_up or all(each.is_below(0, level / 2) for each in self.estimates)

    def is_within(self, margin: float) -> bool:
        return -margin <= self.figure.low and self.figure.high <= margin


class TimeSeries(NamedTuple):
    """One figure over time."""

    # In each stretch that has enough candidates.
    changes: list[StretchShift]
    # Those between the earlier and the later half, which are the most exact.
    halves: list[StretchShift]
    # The one that a change in the latest period would show in, which is the least exact.
    latest: Stretch


def _known(changes: list[StretchShift]) -> list[StretchShift]:
    return [change for change in changes if np.isfinite(change.figure.low)]


@remembered
def dated_people(evidence: Evidence) -> pd.DataFrame:
    """By candidate: `period`, `total` and `passes`. Whoever trained the scorer does not count."""
    periods = periods_of(evidence)
    evidence.require_scores()
    decisions = scorer_decisions(evidence)
    columns = {"period": periods.of, "total": decisions.totals.total, "passes": decisions.passes}
    people = pd.concat(columns, axis=1, join="inner").sort_index()
    people = people.drop(evidence.rows.candidate[evidence.rows.seen].unique(), errors="ignore")
    if people.period.nunique() < 2:
        raise XaiError(
            "Change over time was not tested, as too few dated candidates have a total. Score "
            "the answers first."
        )
    return people


@remembered
def usual_spread(evidence: Evidence) -> float:
    """The totals' SD within periods, which a change does not widen."""
    people = dated_people(evidence)
    return float((people.total - people.groupby("period").total.transform("mean")).std())


def _course_of(evidence: Evidence, periods: pd.Series, *versions: pd.Series) -> TimeSeries:
    """Each version holds a value for each candidate."""
    count = len(periods_of(evidence).names)
    changes = _known(
        [
            StretchShift(stretch, [change_in(stretch, values, periods) for values in versions])
            for stretch in stretches_in(count)
        ]
    )
    half = later_half(periods, count)
    halves = [change for change in changes if change.stretch == half]
    return TimeSeries(changes, halves, periods_of(evidence).stretch_of_latest)


@remembered
def totals_course(evidence: Evidence) -> TimeSeries:
    people = dated_people(evidence)
    return _course_of(evidence, people.period, people.total)


def _in_points(evidence: Evidence, rows: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    """Each dated candidate's weighted means of their rows' shares of the scale, and `period`."""
    weights = rows.dimension_id.map({d.id: d.weight for d in evidence.dimensions}).astype(float)
    sums = shares.mul(weights, axis=0).groupby(rows.candidate).sum()
    means = sums.div(weights.groupby(rows.candidate).sum(), axis=0)
    low, high = scorer_decisions(evidence).totals.scale or (0.0, 1.0)
    return (
        (means * (high - low)).dropna().join(periods_of(evidence).of.rename("period"), how="inner")
    )


@remembered
def rated_people(evidence: Evidence) -> pd.DataFrame:
    """By candidate, over their rated answers: `period`, the `scorer`'s and the `raters`' level,
    and the `distance` between the two.
    """
    rows = evidence.counted.dropna(subset="human")
    raters_scales = {d.id: evidence.interview.raters_scale(d) for d in evidence.dimensions}
    scorer = share_of_scale(rows, "score", evidence.scales)
    raters = share_of_scale(rows, "human", raters_scales)
    shares = pd.DataFrame({"scorer": scorer, "raters": raters})
    # Which questions were rated may differ by period, and the scorer may be kinder on some.
    usual_gap = (scorer - raters).groupby(rows.dimension_id).transform("mean")
    shares["scorer"] -= usual_gap - (scorer - raters).mean()
    shares["distance"] = (scorer - raters).abs()
    return _in_points(evidence, rows, shares)


@remembered
def raters_course(evidence: Evidence) -> TimeSeries:
    """The scorer's level, beyond what the raters' scores of the same answers explain."""
    people = rated_people(evidence)
    slopes = slope_bounds(people.scorer.to_numpy(), people.raters.to_numpy(), people.period)
    if not slopes:
        return TimeSeries([], [], periods_of(evidence).stretch_of_latest)
    unexplained = (people.scorer - slope * people.raters for slope in slopes)
    return _course_of(evidence, people.period, *unexplained)


@remembered
def agreement_course(evidence: Evidence) -> TimeSeries:
    people = rated_people(evidence)
    return _course_of(evidence, people.period, people.distance)


@remembered
def rescored_people(evidence: Evidence) -> pd.DataFrame:
    """By candidate: `period`, and the `rise` from their answer's recorded score to its new one."""
    look = latest_look(evidence)
    if look is None:
        return pd.DataFrame({"period": [], "rise": []})
    again = share_of_scale(look.rows, "again", evidence.scales)
    rise = again - share_of_scale(look.rows, "score", evidence.scales)
    return _in_points(evidence, look.rows, rise.to_frame("rise"))


@remembered
def rescoring_course(evidence: Evidence) -> TimeSeries:
    """The rise in the answers from before each period, and in each period's own."""
    people = rescored_people(evidence)
    count = len(periods_of(evidence).names)

    def rise_in(stretch: Stretch) -> StretchShift:
        rises = people.rise[stretch.holds(people.period)]
        if len(rises) < FEWEST_IN_A_STRETCH:
            return StretchShift(stretch, [UNKNOWN])
        return StretchShift(stretch, [student_mean(rises, step=usual_spread(evidence))])

    stretches = [Stretch(0, last) for last in range(count)]
    stretches += [Stretch(period, period) for period in range(1, count)]
    changes = _known([rise_in(stretch) for stretch in stretches])
    earlier_half = Stretch(0, later_half(people.period, count).first - 1)
    return TimeSeries(changes, _known([rise_in(earlier_half)]), Stretch(0, count - 2))


def scorers_part_in(evidence: Evidence, stretch: Stretch) -> dict[str, StretchShift]:
    """How much of a change in the totals is the scorer's, by each thing that can tell."""
    parts = {}
    for change in raters_course(evidence).changes:
        if change.stretch == stretch:
            parts["raters"] = change
    look = latest_look(evidence)
    if look and look.is_current:
        people = rescored_people(evidence)
        by_rescoring = change_in(stretch, -people.rise, people.period)
        if np.isfinite(by_rescoring.low):
            parts["rescoring"] = StretchShift(stretch, [by_rescoring])
    return parts


@remembered
def groups_course(evidence: Evidence) -> TimeSeries:
    """How far each group's totals moved, beyond how far the other groups' did."""
    people = dated_people(evidence)
    count = len(periods_of(evidence).names)
    changes = []
    halves = []
    for column, membership in single_groupings(evidence.interview.groups).items():
        names = membership[people.index].to_numpy()
        groups = sorted(set(names) - {""})
        # Of two groups, one's loss is the other's gain.
        for group in groups[-1:] if len(groups) == 2 else groups:
            sides = (people[names == group], people[(names != group) & (names != "")])
            columns = [(side.total.to_numpy(), side.period.to_numpy()) for side in sides]
            for stretch in stretches_in(count):
                moved = difference_of(*(change_in(stretch, *side) for side in columns))
                changes.append(StretchShift(stretch, [moved], f"“{group}” ({column})"))
                if stretch == later_half(people.period, count):
                    halves.append(changes[-1])
    return TimeSeries(_known(changes), _known(halves), periods_of(evidence).stretch_of_latest)
