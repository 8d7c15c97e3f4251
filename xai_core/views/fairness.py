"""Whether groups are treated alike."""

from collections.abc import Iterator

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.cohort.evidence import Evidence
from xai_core.metrics.fairness import LARGEST_DIFFERENCE, LOWEST_RATIO, SMALL_GROUP, Subgroup
from xai_core.views.blocks import (
    Block,
    Chart,
    Heading,
    Say,
    Table,
    figures_table,
    interval,
    number,
    section,
)
from xai_core.views.dots import dot_chart
from xai_core.views.validity import require_scores


@section
def fairness_section(evidence: Evidence) -> Iterator[Block]:
    require_scores(evidence)
    if evidence.cohort.groups.empty:
        raise XaiError("Not run: there are no group columns. Import them beside the responses.")
    if not evidence.fairness:
        raise XaiError("The scorer was trained or calibrated on every response, so none counts.")
    for column, groups in evidence.fairness.items():
        yield Heading(f"By {column}")
        if isinstance(groups, XaiError) or not groups:
            yield Say(str(groups or "No scored response has a group here."), "missing")
        else:
            yield from _column(column, groups, evidence.cut)
    yield Say(
        f"Flags: a difference beyond {LARGEST_DIFFERENCE:.2f} SD, an impact ratio under "
        f"{LOWEST_RATIO:.2f}, or fewer than {SMALL_GROUP} people. They call for a closer look, "
        "and are no finding of bias or of compliance. The difference needs human scores, and the "
        "ratio needs someone above the cut. Group columns never reach a model.",
        "note",
    )


def _column(column: str, groups: list[Subgroup], cut: float) -> Iterator[Block]:
    names = [f"{group.name} (n = {group.size:,})" for group in groups]
    differences = {name: g.difference for name, g in zip(names, groups, strict=True)}
    ratios = {name: g.impact_ratio for name, g in zip(names, groups, strict=True)}

    def flagged(flag: str) -> list[str]:
        return [name for name, group in zip(names, groups, strict=True) if flag in group.flags]

    shown = pd.DataFrame(
        {
            "Group": group.name,
            "n": f"{group.size:,}",
            "Machine less raters, SDs": interval(group.difference, "+.2f"),
            f"Above {number(cut)}": f"{group.share_above:.0%}",
            "Impact ratio": interval(group.impact_ratio),
            "Flags": ", ".join(f"⚑ {flag}" for flag in group.flags),
        }
        for group in groups
    )
    data = pd.DataFrame(
        {"group": g.name, "n": g.size, "share above": g.share_above, "flags": ", ".join(g.flags)}
        | {f"difference {part}": value for part, value in g.difference._asdict().items()}
        | {f"impact ratio {part}": value for part, value in g.impact_ratio._asdict().items()}
        for g in groups
    )
    yield Table(f"groups-{column}", shown, data, "Brackets hold 95% intervals.")
    if any(group.difference.n for group in groups):
        title = "Machine less raters' score, in SDs"
        yield Chart(
            f"differences-{column}",
            dot_chart(
                differences, title, column, flagged=flagged("difference"), band=LARGEST_DIFFERENCE
            ),
            "To the right, the machine is kinder to the group than raters are. A diamond is "
            "outside the customary band.",
            figures_table("group", differences.items()),
        )
    lines = {"Four fifths": LOWEST_RATIO}
    yield Chart(
        f"impact-{column}",
        dot_chart(ratios, "Impact ratio", column, flagged=flagged("impact ratio"), lines=lines),
        "A group's share above the cut, over the highest group's share. 1 is the same rate.",
        figures_table("group", ratios.items()),
    )
