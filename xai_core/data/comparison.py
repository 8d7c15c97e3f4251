"""Two versions of a scorer on the same responses. Every figure is paired, by candidate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.ties import step_of
from xai_core.data.evidence import PLACE, Evidence
from xai_core.data.groupings import FEWEST_TO_JUDGE, gaps_from_raters, single_groupings
from xai_core.data.pass_mark import PassMark, mark_passing
from xai_core.data.totals import scorer_decisions, scorer_totals
from xai_core.metrics.intervals import UNKNOWN, Statistic, by_candidate, student_mean
from xai_core.metrics.validity import LENGTH, QWK

# A scorer that is compared with itself may be found changed 5% of the time in all. These are the
# parts of that which each kind of change gets.
_SHIFT_LEVEL = 0.02
_OTHER_LEVEL = 0.006
_MOVED_MOST = 10
_ROUNDING = 1e-9
# A column of the table, and its measure.
_MEASURES = {"qwk": "QWK", "length": LENGTH, "all_raters_qwk": QWK}


class FigureChange(NamedTuple):
    """One figure, in the two versions."""

    before: float
    after: float
    difference: Statistic
    is_beyond_chance: bool


_NO_CHANGE = FigureChange(np.nan, np.nan, UNKNOWN, False)


class CellChange(NamedTuple):
    """Of one dimension, on one item or on several."""

    item: str
    dimension: str
    score: FigureChange
    # Responses whose two scores differ, and those that cross the pass mark upward and downward.
    differing: int
    up: int
    down: int
    # By the measure's name. Empty without ratings.
    agreement: dict[str, FigureChange]


class Comparison(NamedTuple):
    """On the candidates in view, or on those who are set aside."""

    sample: str
    before: Evidence
    after: Evidence
    cells: list[CellChange]
    # Over all of a dimension's items.
    pooled: list[CellChange]
    groups: dict[str, FigureChange]
    # Those whose decision changes: `candidate`, their total `before` and `after`, and `now_passes`.
    crossing: pd.DataFrame
    # None where the two totals are not of the same parts.
    mark: PassMark | None
    # Scores that only one of the two has.
    unpaired: int

    @property
    def moved_most(self) -> pd.DataFrame:
        rows = self.after.rows.assign(before=self.before.rows.score.to_numpy())
        moved = (rows.score - rows.before).abs()
        return rows.loc[moved[moved > _ROUNDING].nlargest(_MOVED_MOST).index]


def paired_change(
    before: pd.Series, after: pd.Series, level: float, step: float = 0.0
) -> FigureChange:
    """Each is by candidate, who may come several times."""
    each = by_candidate(after.to_numpy() - before.to_numpy(), before.index)
    difference = student_mean(each, step=step * len(each) / max(1, len(before)))
    is_beyond_chance = difference.is_beyond(level)
    return FigureChange(float(before.mean()), float(after.mean()), difference, is_beyond_chance)


def shared_places(before: Evidence, after: Evidence) -> pd.DataFrame:
    """Those that both have scored. It raises where the two cannot be compared."""
    shared = before.on(after.dimensions).dimensions
    if any(before.scale_of(dimension) != after.scale_of(dimension) for dimension in shared):
        raise XaiError(
            "The two scorers use different scales, so they cannot be compared. Calibrate one of "
            "them first."
        )
    places = before.counted[PLACE].merge(after.counted[PLACE]).sort_values(PLACE)
    if places.empty:
        raise XaiError(
            f"No response has a score from both “{before.name}” and “{after.name}” that counts. "
            "Score the responses with each first."
        )
    return places


def comparisons(before: Evidence, after: Evidence) -> list[Comparison]:
    """One for those who are worked on, and one for any who are set aside."""
    places = shared_places(before, after)
    paired_ids = set(places.dimension_id.unique())
    dimensions = [dimension for dimension in after.dimensions if dimension.id in paired_ids]
    old = replace(before.on(dimensions), rows=places.merge(before.rows))
    new = replace(after.on(dimensions), rows=places.merge(after.rows))
    scored = len(before.on(after.dimensions).counted) + len(after.on(before.dimensions).counted)
    mark, crossing = _crossing(before, after)
    shift_level = _SHIFT_LEVEL / len(new.samples)
    other_level = _OTHER_LEVEL / len(new.samples)
    return [
        Comparison(
            sample,
            first,
            second,
            _cells(first.each, second.each, shift_level, other_level),
            _cells(first.by_dimension, second.by_dimension, other_level, other_level),
            _groups(first, second, other_level),
            crossing[crossing.candidate.isin(second.rows.candidate)],
            mark,
            scored - 2 * len(places),
        )
        for (sample, first), second in zip(old.samples.items(), new.samples.values(), strict=True)
    ]


def _crossing(before: Evidence, after: Evidence) -> tuple[PassMark | None, pd.DataFrame]:
    """Both sides are held to the earlier one's mark."""
    earlier, mark = scorer_decisions(before)
    later = scorer_totals(after)
    totals = pd.concat({"before": earlier.total, "after": later.total}, axis=1, join="inner")
    totals["now_passes"] = mark.is_met_by(totals.after)
    changed = totals[mark.is_met_by(totals.before) != totals.now_passes].reset_index()
    if len(totals) and set(earlier.parts.dimension_id) == set(later.parts.dimension_id):
        return mark, changed
    return None, changed.iloc[:0]


def _cells(
    before: Sequence[Evidence], after: Sequence[Evidence], shift_level: float, other_level: float
) -> list[CellChange]:
    return [
        _cell(old, new, shift_level / len(before), other_level / len(before))
        for old, new in zip(before, after, strict=True)
        if len(old.rows)
    ]


def _cell(before: Evidence, after: Evidence, shift_level: float, other_level: float) -> CellChange:
    old = before.rows.set_index("candidate").score
    new = after.rows.set_index("candidate").score
    mark = after.interview.pass_mark
    if mark is None or mark.scale not in (None, after.scale):
        mark = PassMark(mark_passing(0.5, old), after.scale, "middle")
    passed = mark.is_met_by(old)
    passes = mark.is_met_by(new)
    differing = int((np.abs(old.to_numpy() - new.to_numpy()) > _ROUNDING).sum())
    step = step_of(np.concatenate([old, new])) if differing else 0.0
    return CellChange(
        after.dimensions[0].item if len(after.dimensions) == 1 else "All questions",
        after.dimensions[0].name,
        paired_change(old, new, shift_level, step),
        differing,
        int((passes & ~passed).sum()),
        int((passed & ~passes).sum()),
        _agreement(before, after, other_level),
    )


def _agreement(before: Evidence, after: Evidence, level: float) -> dict[str, FigureChange]:
    try:
        old = before.validity
        new = after.validity
    except XaiError:
        return {}
    changes = {}
    for measure in _MEASURES.values():
        difference = old.change_to(new, measure)
        ends = (old.figures[measure].value, new.figures[measure].value)
        changes[measure] = FigureChange(*ends, difference, difference.is_beyond(level))
    return changes


def _groups(before: Evidence, after: Evidence, level: float) -> dict[str, FigureChange]:
    """A group's standardised mean, less the raters' where there are raters."""
    standings = pd.concat([_standing(before), _standing(after)], axis=1, join="inner")
    groupings = single_groupings(after.interview.groups.loc[standings.index])
    members = {
        f"{column}: {name}": rows
        for column, groups in groupings.items()
        for name, rows in standings.groupby(groups)
        if name and len(rows) >= FEWEST_TO_JUDGE
    }
    return {
        name: paired_change(rows.iloc[:, 0], rows.iloc[:, 1], level / len(members))
        for name, rows in members.items()
    }


def _standing(evidence: Evidence) -> pd.Series:
    if evidence.rows.human.notna().any():
        return gaps_from_raters(evidence)
    total = scorer_totals(evidence).total
    return ((total - total.mean()) / total.std()).dropna()


def comparison_table(compared: Sequence[Comparison]) -> pd.DataFrame:
    """`changed` says whether the shift is beyond chance, given how many rows there are."""
    rows = []
    for comparison in compared:
        for cell in comparison.cells:
            shift = cell.score.difference
            row = {
                "item": cell.item,
                "dimension": cell.dimension,
                "n": shift.n,
                "shift": shift.value,
                "low": shift.low,
                "high": shift.high,
                "changed": cell.score.is_beyond_chance,
                "differing": cell.differing,
                "crossed_up": cell.up,
                "crossed_down": cell.down,
            }
            for name, measure in _MEASURES.items():
                change = cell.agreement.get(measure, _NO_CHANGE)
                row[f"{name}_before"] = change.before
                row[f"{name}_after"] = change.after
                row[f"{name}_change"] = change.difference.value
                row[f"{name}_low"] = change.difference.low
                row[f"{name}_high"] = change.difference.high
            rows.append(row | {"sample": comparison.sample})
    return pd.DataFrame(rows)
