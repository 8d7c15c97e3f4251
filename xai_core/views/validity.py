"""A cohort's scores, their agreement with human scores, and calibration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.base.errors import XaiError
from xai_core.cohort.evidence import Evidence
from xai_core.metrics.validity import FLAGS, Validity
from xai_core.scorers.settings import Calibration
from xai_core.views import palette
from xai_core.views.blocks import Block, Chart, Say, Table, figures_table, interval, number, section
from xai_core.views.charts import framed
from xai_core.views.dots import GREY

_BLUE = palette.rgba(palette.RAISED)
_LENGTH = "Length, beyond human scores"
_MOST_DOTS = 1500
_MEANINGS = {
    "QWK": "Quadratic weighted kappa of rounded scores: 1 is full agreement, 0 is chance.",
    "Pearson r": "Whether higher machine scores go with higher ones from raters.",
    "Adjacent agreement": "The share within one step of the rater's score.",
    "SMD": "The machine's mean less the rater's, in the rater's SDs.",
    "MSE": "Mean squared difference.",
    _LENGTH: "Partial correlation with length. Above 0, longer answers gain more than raters give.",
    "Degradation in QWK": "How far the machine falls short of a second rater.",
    "PRMSE": "The share of true-score variance explained, allowing for raters' error.",
}


def require_scores(evidence: Evidence) -> None:
    if evidence.rows.score.isna().all():
        raise XaiError("Not run: no response has been scored yet.")


@section
def distribution(evidence: Evidence) -> Iterator[Block]:
    require_scores(evidence)
    rows = evidence.rows
    scores, failed = rows.score.dropna(), int((rows.error != "").sum())
    yield Say(
        f"{len(scores):,} of {len(rows):,} responses have a score: mean {number(scores.mean())}, "
        f"SD {number(scores.std())}. {(scores > evidence.cut).mean():.0%} are above the cut of "
        f"{number(evidence.cut)}."
    )
    if failed:
        yield Say(f"{failed:,} got no score, and count in no figure. The table says why.", "flag")
    counts, edges = np.histogram(scores, 20, _span(scores, evidence))
    bars = go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=_BLUE)
    chart = framed(go.Figure(bars), "Machine score", "Responses", 260).update_layout(bargap=0.05)
    chart.add_vline(evidence.cut, line_color=GREY, line_dash="dash", annotation_text="Cut")
    data = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "responses": counts})
    yield Chart("score-distribution", chart, "Taller bars hold more responses.", data)


def _span(scores: pd.Series, evidence: Evidence) -> tuple[float, float]:
    ends = [scores.min(), scores.max(), *(evidence.scale or ())]
    return min(ends), max(ends)


def _flag(found: Validity, measure: str) -> str:
    if not found.flagged(measure):
        return ""
    low, high = FLAGS[measure]
    return f"⚑ under {number(low)}" if found.figures[measure].value < low else f"⚑ over {high:.2f}"


def _measures(name: str, found: Validity) -> Table:
    shown = pd.DataFrame(
        {
            "Measure": measure,
            "Value (95% interval)": interval(figure),
            "n": f"{figure.n:,}",
            "Flag": _flag(found, measure),
            "Meaning": _MEANINGS.get(measure, ""),
        }
        for measure, figure in found.figures.items()
    )
    data = figures_table("measure", found.figures.items()).assign(flag=shown["Flag"])
    note = (
        "Against the first rater. The flags are customary (Williamson, Xi and Breyer 2012); "
        "having none does not make a scorer valid."
    )
    return Table(name, shown, data, note)


@section
def validity_section(evidence: Evidence) -> Iterator[Block]:
    require_scores(evidence)
    if seen := int(evidence.rows.seen.sum()):
        yield Say(
            f"{seen:,} responses are left out: the scorer was trained, prompted or calibrated "
            "on them.",
            "note",
        )
    if evidence.scorer and (calibration := evidence.scorer.settings.calibration):
        yield from out_of_fold(evidence, calibration)
    found = evidence.validity
    qwk, flags = found.figures["QWK"], [m for m in found.figures if found.flagged(m)]
    humans = found.figures.get("Human-human QWK")
    yield Say(
        f"Agreement with raters (QWK) is {interval(qwk)} over {qwk.n:,} responses."
        + (f" Two raters reach {number(humans.value)} with each other." if humans else "")
    )
    if flags:
        yield Say(f"Customary flags are raised by: {'; '.join(flags)}.", "flag")
    if found.figures[_LENGTH].low > 0:
        yield Say("Longer answers get higher scores than raters' scores account for.", "flag")
    yield from (Say(note, "note") for note in found.notes)
    yield _measures("agreement-with-raters", found)
    rows = evidence.counted.dropna(subset="human")
    yield Chart(
        "machine-and-human",
        _scatter(rows.human, rows.score, "Raters' mean score", "Machine score", equal=True),
        f"A dot is a response, of at most {_MOST_DOTS:,} drawn. On the line, the two agree.",
        rows[["id", "human", "score"]],
    )
    yield Chart(
        "length",
        _scatter(rows.words, rows.score - rows.human, "Words", "Machine less raters' score"),
        "A cloud that rises to the right means that the machine favours length.",
        rows[["id", "words", "human", "score"]],
    )


def _scatter(x: pd.Series, y: pd.Series, *titles: str, equal: bool = False) -> go.Figure:
    drawn = np.random.default_rng(0).permutation(len(x))[:_MOST_DOTS]
    marker = {"color": palette.rgba(palette.RAISED, 0.5), "size": 9}
    chart = go.Figure(go.Scatter(x=x.iloc[drawn], y=y.iloc[drawn], mode="markers", marker=marker))
    if equal:
        ends = [x.min(), x.max()]
        chart.add_scatter(x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dash"})
    return framed(chart, titles[0], titles[1], 320).update_layout(showlegend=False)


@section
def out_of_fold(evidence: Evidence, calibration: Calibration) -> Iterator[Block]:
    found = evidence.out_of_fold(calibration)
    yield Say(
        f"Calibrated, QWK is {interval(found.figures['QWK'])} out of fold: each response is "
        "scored by a map that was fitted without it."
    )
    yield _measures("agreement-out-of-fold", found)


def calibration_chart(calibration: Calibration) -> Chart:
    line = go.Scatter(
        x=calibration.outputs, y=calibration.scores, mode="lines+markers", line_color=_BLUE
    )
    return Chart(
        "calibration-map",
        framed(go.Figure(line), "The scorer's output", "Calibrated score", 300),
        "The map never reverses the order of two responses. Past its ends it is flat.",
        pd.DataFrame({"output": calibration.outputs, "score": calibration.scores}),
    )
