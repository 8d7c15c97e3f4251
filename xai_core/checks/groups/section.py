"""The tables and charts of groups."""

from collections.abc import Iterator

import pandas as pd

from xai_core.base.names import counted
from xai_core.checks.groups.audit import audit_blocks
from xai_core.checks.groups.figures import Group, Grouping, against_raters, groupings_of
from xai_core.data.evidence import Evidence
from xai_core.data.totals import final_scores_in, scorer_decisions
from xai_core.metrics.intervals import UNKNOWN, Statistic
from xai_core.views.drawing.blocks import (
    Block,
    Chart,
    Heading,
    Paragraph,
    Table,
    figures_table,
    interval,
    number,
)
from xai_core.views.drawing.dots import dot_chart
from xai_core.views.words.pass_marks import at_pass_mark

LOWEST_RATIO = 0.8


def groups_section(evidence: Evidence) -> Iterator[Block]:
    for grouping in groupings_of(evidence):
        yield Heading(f"By {grouping.name}")
        yield from grouping_blocks(evidence, grouping)
    yield Paragraph(
        "A flag calls for a closer look. It does not prove bias, and having none does not prove "
        "compliance. No model is told anyone's group.",
        "note",
    )
    yield from audit_blocks(evidence)


def grouping_blocks(evidence: Evidence, grouping: Grouping) -> Iterator[Block]:
    groups = [group for group in grouping.groups if group.size]
    if not groups:
        yield Paragraph("No candidate with a total has a group here.", "missing")
        return
    ratios = {group.name: grouping.ratio_of(group) for group in groups}
    if not grouping.is_crossed:
        yield _ratio_chart(grouping, groups, ratios)
    yield _groups_table(evidence, grouping, groups, ratios)


def _ratio_chart(grouping: Grouping, groups: list[Group], ratios: dict[str, Statistic]) -> Chart:
    drawn = {f"{group.name} ({group.size:,})": ratios[group.name] for group in groups}
    low = [name for name, ratio in drawn.items() if ratio.high < LOWEST_RATIO]
    return Chart(
        f"impact-{grouping.name}",
        dot_chart(
            drawn,
            f"Pass rate, as a share of that of “{grouping.passes_most.name}”",
            grouping.name,
            flagged=low,
            lines={"The usual warning sign": LOWEST_RATIO},
        ),
        "1 is the same rate. The lines show the margin of error.",
        figures_table("group", ratios.items()),
        grouping.singles_people_out,
    )


def _groups_table(
    evidence: Evidence, grouping: Grouping, groups: list[Group], ratios: dict[str, Statistic]
) -> Table:
    compared = against_raters(evidence, grouping)
    shown = []
    data = []
    for group in groups:
        ratio = ratios[group.name]
        difference = compared[group.name].difference if group.name in compared else UNKNOWN
        row = {
            "Group": group.name,
            "Candidates": f"{group.size:,}",
            "Pass": f"{group.rate.events:,} ({group.rate.share:.0%})",
            "Impact ratio": interval(ratio),
            "Average total": number(group.totals.mean()),
        }
        if compared:
            row["Scorer less raters, in SDs"] = interval(difference, "+.2f")
        shown.append(row)
        data.append(
            {
                "group": group.name,
                "n": group.size,
                "pass": group.rate.events,
                "mean total": group.totals.mean(),
                "without a total": group.without_total,
                **{f"impact ratio {name}": value for name, value in ratio._asdict().items()},
                **{f"difference {name}": value for name, value in difference._asdict().items()},
            }
        )
    return Table(
        f"groups-{grouping.name}",
        pd.DataFrame(shown),
        pd.DataFrame(data),
        _how_counted(evidence, grouping),
        grouping.singles_people_out,
    )


def _how_counted(evidence: Evidence, grouping: Grouping) -> str:
    without_total = sum(group.without_total for group in grouping.groups)
    note = (
        f"Passing is counted {at_pass_mark(scorer_decisions(evidence).mark)}. Brackets hold 95% "
        f"intervals. Left out: {counted(grouping.unknown, 'candidate')} whose group is not known, "
        f"and {without_total:,} without a total."
    )
    if len(final_scores_in(evidence)):
        note += " Passes and totals include people's final scores."
    return note
