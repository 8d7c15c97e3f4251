"""The tables and charts of agreement with the raters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.base.names import counted
from xai_core.checks.agreement.cells import agreement_table, cells_of
from xai_core.data.evidence import SET_ASIDE, Evidence
from xai_core.metrics import validity as measures
from xai_core.metrics.validity import Validity
from xai_core.views.answer.charts import framed
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import (
    FLAG,
    Block,
    Chart,
    Heading,
    Paragraph,
    Table,
    figures_table,
    interval,
    number,
    section,
    under,
)
from xai_core.views.drawing.dots import GREY

_MOST_DOTS = 1500
_MOST_POINTS = 12
_MEANINGS = {
    measures.QWK: "Quadratic weighted kappa of rounded scores: 1 is full agreement, 0 is chance.",
    measures.CORRELATION: "Whether higher scores go with higher ratings.",
    measures.EXACT: "The share of ratings that the rounded score equals.",
    measures.ADJACENT: "The share of ratings that the rounded score is at most one level from.",
    measures.SHIFT: "The judge's mean less the raters'.",
    measures.SMD: "That difference, divided by the usual spread of the ratings.",
    measures.LENGTH: "Above 0, longer answers gain more than raters give them.",
    measures.RATERS_QWK: "How well two raters agree on the same answer.",
    measures.RATERS_EXACT: "How often two raters give the same score.",
    measures.SHORTFALL: "How far the judge falls short of another rater.",
    measures.PRMSE: "The share of real differences between answers that the judge captures.",
}
_FLAG_NAMES = {
    "QWK": "low agreement",
    "Pearson r": "low agreement",
    "Degradation in QWK": "below the raters",
    "SMD": "strictness",
    "Length": "length",
    "Scale": "scale",
}


def agreement_section(evidence: Evidence) -> Iterator[Block]:
    evidence.require_scores()
    if evidence.ratings.empty:
        return
    yield from _left_out(evidence)
    if aside := evidence.samples.get(SET_ASIDE):
        yield from under("On the candidates who are set aside", [_overview(aside)])
        yield Heading("On all candidates")
    yield _overview(evidence)
    for part in evidence.by_dimension:
        blocks = [*in_detail(part), *_length(part)]
        if len(part.dimensions) > 1:
            note = (
                "These figures pool the questions. If some are harder than others, agreement "
                "looks better here than on any one question."
            )
            blocks.insert(0, Paragraph(note, "note"))
        yield from under(part.scope, blocks) if len(evidence.dimensions) > 1 else blocks


def _left_out(evidence: Evidence) -> Iterator[Paragraph]:
    rows = evidence.rows
    counts = {
        "Left out, as the judge was trained, prompted or calibrated on them": (
            rows.response_id[rows.seen].nunique(),
            "answer",
        ),
        "Given under an earlier wording of the rubric": (evidence.ratings.reworded.sum(), "rating"),
        "Given before the answer was corrected": (evidence.ratings.on_earlier_text.sum(), "rating"),
    }
    for what, (count, noun) in counts.items():
        if count:
            yield Paragraph(f"{what}: {counted(count, noun)}.", "note")


def _overview(evidence: Evidence) -> Table:
    rows = []
    for cell in cells_of(evidence):
        flags = ", ".join(dict.fromkeys(_FLAG_NAMES[flag] for flag in cell.flags))
        rows.append(
            {
                "Question": cell.dimension.item,
                "Competency": cell.dimension.name,
                "Answers": f"{cell.evidence.counted.human.count():,}",
                "Kappa": interval(cell.figure(measures.QWK)),
                "Between raters": number(cell.figure(measures.RATERS_QWK).value),
                "Same score": number(cell.figure(measures.EXACT).value, ".0%"),
                "Difference": number(cell.figure(measures.SHIFT).value, "+.2f"),
                "Flags": f"{FLAG} {flags}" if flags else cell.reason,
            }
        )
    note = (
        "Against all the raters. Brackets hold 95% intervals. The flags are customary (Williamson, "
        "Xi and Breyer 2012), and having none does not make a judge valid."
    )
    return Table("agreement-by-item", pd.DataFrame(rows), agreement_table(evidence), note)


@section
def in_detail(evidence: Evidence) -> Iterator[Block]:
    """Of one competency."""
    yield from measures_of(evidence)
    yield confusion_table(evidence)


def measures_of(evidence: Evidence) -> Iterator[Block]:
    if evidence.scorer and (calibration := evidence.scorer.settings.calibration):
        held_out = evidence.rows.fingerprint.map(calibration.held_out)
        yield Paragraph(
            "The next table is of the answers that calibrated the judge. Each was scored with a "
            "calibration made from the other candidates."
        )
        yield measures_table("agreement-out-of-fold", evidence.validity_of(evidence.rows, held_out))
    validity = evidence.validity
    yield from (Paragraph(note, "note") for note in validity.notes)
    yield measures_table("agreement-with-raters", validity)
    yield _first_rater_table(validity)


def measures_table(name: str, validity: Validity) -> Table:
    figures = {m: validity.figures[m] for m in _MEANINGS if m in validity.figures}
    shown = pd.DataFrame(
        {
            "Measure": measure.removesuffix(", all raters"),
            "Value (95% interval)": interval(figure),
            "Answers": f"{figure.n:,}",
            "Meaning": _MEANINGS[measure],
        }
        for measure, figure in figures.items()
    )
    return Table(name, shown, figures_table("measure", figures.items()), "Against all the raters.")


def _first_rater_table(validity: Validity) -> Table:
    figures = {m: figure for m, figure in validity.figures.items() if m not in _MEANINGS}
    shown = pd.DataFrame(
        {"RSMTool's measure": measure, "Against the first rater": interval(figure)}
        for measure, figure in figures.items()
    )
    note = "These depend on which rater's column comes first, so no flag rests on them."
    return Table("first-rater", shown, figures_table("measure", figures.items()), note)


def confusion_rows(evidence: Evidence) -> pd.DataFrame:
    """A row for each rating of a counted row, with it as `rater` and the score as `machine`, both
    on points of the scale.
    """
    rows = evidence.counted.dropna(subset="human")
    steps = evidence.validity.steps
    width = steps.high - steps.low
    if width / steps.grain > _MOST_POINTS:
        steps = steps._replace(grain=width / 10)
    rounded = rows.assign(
        rater=list(steps.rounded(evidence.ratings_of(rows))),
        machine=steps.rounded(rows.score.clip(steps.low, steps.high).to_numpy()),
    )
    return (
        rounded.explode("rater", ignore_index=True).dropna(subset="rater").astype({"rater": float})
    )


def confusion_table(evidence: Evidence) -> Table:
    rows = confusion_rows(evidence)
    points = sorted({*rows.rater, *rows.machine})
    counts = pd.crosstab(rows.rater, rows.machine).reindex(points, columns=points, fill_value=0)
    counts = counts.rename(index="{:g}".format, columns="Judge gave {:g}".format)
    table = counts.rename_axis("A rater gave", columns=None).reset_index()
    note = "Each cell counts ratings. Where judge and rater agree, they lie on the diagonal."
    return Table("confusion", table, table, note)


def _length(evidence: Evidence) -> list[Chart]:
    is_rated = evidence.counted.human.notna()
    return [length_chart(evidence)] if evidence.counted.words[is_rated].any() else []


def length_chart(evidence: Evidence) -> Chart:
    rows = evidence.counted.dropna(subset="human").sort_values(["candidate", "item"])
    drawn = rows.iloc[np.random.default_rng(0).permutation(len(rows))[:_MOST_DOTS]]
    marker = {"color": palette.rgba(palette.RAISED, 0.5), "size": 9}
    dots = go.Scatter(x=drawn.words, y=drawn.score - drawn.human, mode="markers", marker=marker)
    chart = framed(go.Figure(dots), "Words in the answer", "Judge's score less the raters'", 320)
    chart.add_hline(0, line_color=GREY, line_dash="dash")
    return Chart(
        "length",
        chart,
        f"A dot is an answer, of at most {_MOST_DOTS:,} drawn. A cloud that rises to the right "
        "means that the judge favours length.",
        rows[["item", "words", "human", "score"]],
    )
