"""Scores, pass rates, agreement and impact, by month or batch."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from xai_core.checks.drift.figures import dated_people, rated_people, rescored_people
from xai_core.checks.drift.periods import Periods, periods_of
from xai_core.data.evidence import Evidence
from xai_core.data.groupings import FEWEST_TO_JUDGE, holds_a_few, single_groupings
from xai_core.data.totals import raters_totals, scorer_decisions
from xai_core.metrics.intervals import Statistic, share_of, student_mean
from xai_core.views.drawing.blocks import Block, Chart, Table, figures_table, number
from xai_core.views.drawing.timeline import timeline_chart
from xai_core.views.words.pass_marks import at_pass_mark

_MARGINS = "The upright lines show the margin of error."


def drift_section(evidence: Evidence) -> Iterator[Block]:
    periods = periods_of(evidence)
    people = dated_people(evidence)
    is_personal = holds_a_few(people[["period"]])
    totals = {"Scorer": _means(periods, people.total)}
    by_raters = raters_totals(evidence)
    how_to_read = _MARGINS
    is_any_personal = is_personal
    rated = by_raters.total[by_raters.total.index.isin(people.index)]
    if len(rated) and by_raters.scale == scorer_decisions(evidence).totals.scale:
        totals["Raters, of those they scored"] = _means(periods, rated)
        how_to_read = f"Where both lines move, the candidates changed. {_MARGINS}"
        is_any_personal |= holds_a_few(people.loc[rated.index, ["period"]])
    yield _chart("totals", periods, totals, "Average total", how_to_read, is_any_personal)

    rescored = rescored_people(evidence)
    if len(rescored):
        yield _chart(
            "rescoring",
            periods,
            {"Rise": _means(periods, rescored.rise)},
            "New score less the first, in points",
            f"The same answers were scored again. A steady judge stays near 0. {_MARGINS}",
            is_personal,
        )
    yield _overview(evidence, periods, people, is_personal)
    for column, membership in single_groupings(evidence.interview.groups).items():
        members = people.assign(group=membership)
        if (members.group != "").any():
            yield _impact(column, periods, members)


def _means(periods: Periods, values: pd.Series) -> list[Statistic]:
    period_of = periods.of[values.index]
    return [student_mean(values[period_of == period]) for period in range(len(periods.names))]


def _chart(
    name: str,
    periods: Periods,
    lines: Mapping[str, list[Statistic]],
    y_title: str,
    how_to_read: str,
    is_personal: bool,
) -> Chart:
    data = pd.concat(
        figures_table(periods.unit, zip(periods.names, figures, strict=True)).assign(of=line)
        for line, figures in lines.items()
    )
    figure = timeline_chart(periods.names, lines, periods.unit.capitalize(), y_title)
    return Chart(f"drift-{name}", figure, how_to_read, data, is_personal)


def _overview(
    evidence: Evidence, periods: Periods, people: pd.DataFrame, is_personal: bool
) -> Table:
    rated = rated_people(evidence)
    shown = []
    data = []
    for period, members in people.groupby("period"):
        passing = share_of(int(members.passes.sum()), len(members))
        with_ratings = rated[rated.period == period]
        gap = (with_ratings.scorer - with_ratings.raters).mean()
        distance = with_ratings.distance.mean()
        row = {
            periods.unit.capitalize(): periods.names[period],
            "Candidates": f"{len(members):,}",
            "Average total": number(members.total.mean()),
            "Pass": f"{passing.value:.0%} ({passing.low:.0%} to {passing.high:.0%})",
        }
        if len(rated):
            row["Rated"] = f"{len(with_ratings):,}"
            row["Scorer less raters"] = number(gap, "+.2f")
            row["Distance from raters"] = number(distance)
        shown.append(row)
        data.append(
            {periods.unit: periods.names[period], "candidates": len(members)}
            | {"mean total": members.total.mean(), "pass rate": passing.value}
            | {"rated": len(with_ratings), "scorer less raters": gap, "distance": distance}
        )
    note = (
        f"Passing is counted {at_pass_mark(scorer_decisions(evidence).mark)}, and its brackets "
        "hold 95% intervals."
    )
    if len(rated):
        note += " The distance is how many points a score lies from the raters', on average."
    return Table("drift", pd.DataFrame(shown), pd.DataFrame(data), note, is_personal)


def _impact(column: str, periods: Periods, people: pd.DataFrame) -> Table:
    known = people[people.group != ""]
    data = known.groupby(["period", "group"]).passes.agg(candidates="size", passed="sum")
    rates = (data.passed / data.candidates).where(data.candidates >= FEWEST_TO_JUDGE)
    data["impact ratio"] = rates / rates.groupby("period").transform("max").replace(0, np.nan)
    cells = [
        f"{number(ratio)} ({passed:,} of {size:,})" if np.isfinite(ratio) else f"{passed} of {size}"
        for size, passed, ratio in data.itertuples(index=False)
    ]
    names = dict(enumerate(periods.names))
    shown = pd.Series(cells, data.index).unstack(fill_value="").rename(index=names)
    shown = shown.reset_index(names=f"Impact ratio by {column}", allow_duplicates=True)
    data = data.rename(index=names, level="period").reset_index(names=[periods.unit, "group"])
    note = (
        f"Each group's pass rate, divided by the highest in that {periods.unit}, with how many "
        f"passed. A group of under {FEWEST_TO_JUDGE} has no ratio. Small groups swing by chance."
    )
    return Table(f"drift-{column}", shown, data, note, holds_a_few(people[["period", "group"]]))
