"""Each candidate's totals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xai_core.analysis.evidence import Evidence
from xai_core.analysis.totals import Totals, machine_totals, raters_totals
from xai_core.base.errors import XaiError
from xai_core.base.names import counted, listed, unused_name
from xai_core.views.blocks import Block, Chart, Say, failures_of, number, section
from xai_core.views.validity import histogram, require_scores


def totals_table(evidence: Evidence, found: Totals) -> pd.DataFrame:
    """With the raters' total beside the machine's, where they rated the same parts."""
    table = found.table.copy()
    try:
        by_raters = raters_totals(evidence)
    except XaiError:
        by_raters = None
    if by_raters and by_raters.parts == found.parts:
        table.insert(1, unused_name("raters' total", table), by_raters.table["total"])
    table[unused_name("missing", table)] = found.missing
    return table.reset_index()


@section
def totals_section(evidence: Evidence) -> Iterator[Block]:
    require_scores(evidence)
    found = machine_totals(evidence)
    totals, in_percent = found.table["total"].dropna(), "total" in found.in_percent
    lacking = len(found.table) - len(totals)
    if len(totals):
        yield Say(
            f"{len(totals):,} of {counted(len(found.table), 'candidate')} have a total: mean "
            f"{number(totals.mean())}, SD {number(totals.std())}. A total is the weighted mean of "
            f"{counted(len(found.parts), 'score')}." + failures_of(evidence.basis)
        )
    if lacking:
        yield Say(
            f"No total, for want of an answer or a score: {counted(lacking, 'candidate')}. What is "
            "missing is never counted as 0.",
            "flag",
        )
    yield from (Say(note, "flag") for note in found.notes)
    if uneven := [d for d in evidence.dimensions if d.weight != 1]:
        weights = listed(f"{d.item}, {d.name}: {d.weight:g}" for d in uneven)
        yield Say(f"Weights other than 1: {weights}.", "note")
    if len(totals):
        scales = {evidence.scale_of(d) for d in evidence.dimensions if d.id in found.parts} - {None}
        ends = (0, 100) if in_percent else next(iter(scales), None)
        title = "Total" + ", % of the scale" * in_percent
        cut = evidence.chosen_cut if evidence.chosen_cut is not None and not in_percent else np.nan
        chart, data = histogram(totals, ends, title, "Candidates", cut)
        yield Chart("totals-distribution", chart, "Taller bars hold more candidates.", data)
