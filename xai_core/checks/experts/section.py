"""How well each method agrees with the experts, over a project."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.attribution.methods import METHODS
from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.experts.figures import CHANCE, MarksAgreement
from xai_core.data.marks import Marks
from xai_core.data.results import EXPERTS
from xai_core.metrics.plausibility import MEASURES
from xai_core.metrics.significance import paired_tests
from xai_core.views.answer.charts import framed
from xai_core.views.answer.comparison import matrix_chart, matrix_table, series_style
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import (
    Block,
    Chart,
    Heading,
    Paragraph,
    Table,
    caveats_of,
    figures_table,
    interval,
    number,
    section,
)
from xai_core.views.drawing.dots import GREY, dot_chart, whiskers
from xai_core.views.drawing.significance import tests_table

_NO_SECOND = (
    "The experts' agreement with each other cannot be measured, as no answer was marked by two "
    "of them."
)
_CONSTANT = (
    "cannot be worked out where the marks, or a method's values, are the same for every part. "
    "Such answers are left out of it."
)


def title_of(name: str) -> str:
    # Not "Experts", as some marks are model-labelled.
    return {EXPERTS: "Markers", CHANCE: "Chance"}.get(name) or METHODS[name].title


def caveats(marks: Marks) -> list[Block]:
    said = {
        "Model-labelled, and not experts' work: the marks of "
        f"{counted(len(marks.by_models), 'marker')}.": marks.by_models,
        f"Unfinished, and left out: {counted(marks.unfinished, 'set')} of marks.": marks.unfinished,
        "Left out, as the answer has been corrected since: "
        f"{counted(marks.on_earlier_text, 'set')} of marks.": marks.on_earlier_text,
        "Made under an earlier wording of the rubric, and counted: "
        f"{counted(marks.earlier_wording, 'set')} of marks.": marks.earlier_wording,
        "Left out, as the judge was trained, prompted or calibrated on them: "
        f"{counted(marks.seen, 'marked response')}.": marks.seen,
        f"Left out by the owner: {counted(marks.left_out, 'set')} of marks.": marks.left_out,
    }
    return [Paragraph(text, "note") for text, applies in said.items() if applies]


@section
def headline(agreement: MarksAgreement, measure: str = MEASURES[0]) -> Iterator[Block]:
    figures = {name: agreement.figure(name, measure) for name in agreement.plausibility}
    methods = {method: figures[method] for method in agreement.methods}
    defined = {method: figure for method, figure in methods.items() if figure.n}
    yield from caveats_of(agreement.tally)
    if not agreement.methods:
        raise XaiError("No method has explained the marked responses yet.")
    if not defined:
        raise XaiError(f"{measure} {_CONSTANT} That leaves none.")
    best = max(defined, key=lambda method: defined[method].value)
    chance = figures[CHANCE].value
    doubt = "" if agreement.beats_chance(best, measure) else " That is not clearly above chance."
    yield Paragraph(
        f"{title_of(best)} has the highest agreement: {interval(defined[best])} over the marked "
        f"responses of {counted(defined[best].n, 'candidate')}.{doubt} "
        f"Chance gives {number(chance)}.{_yardstick(agreement, best, measure)}"
    )
    lines = {"Chance": chance}
    if agreement.is_all_shared(measure):
        lines["Markers"] = figures[EXPERTS].value
    yield Chart(
        "agreement",
        dot_chart({title_of(m): f for m, f in methods.items()}, measure, "Method", lines=lines),
        "Further right is closer to the marks. The lines show the margin of error.",
        figures_table("method", figures.items()),
    )
    if min(f.n for f in methods.values()) < len(set(agreement.candidates)):
        yield Paragraph(f"{measure} {_CONSTANT}", "note")


def in_brief(agreement: MarksAgreement, marks: Marks) -> Iterator[Block]:
    """For a slide: the method that agrees best stands for the judge."""
    measure = MEASURES[0]
    figures = {method: agreement.figure(method, measure) for method in agreement.methods}
    defined = [method for method, figure in figures.items() if figure.n]
    if not defined:
        raise XaiError("No method has explained the marked responses yet.")
    best = max(defined, key=lambda method: figures[method].value)
    markers = "markers" if marks.by_models else "experts"
    how = "better" if agreement.beats_chance(best, measure) else "not clearly better"
    yield Paragraph(f"The words that move the judge match the marks {how} than chance.")
    dots = {"The judge": figures[best]}
    if agreement.is_all_shared(measure):
        dots[f"The {markers}, with each other"] = agreement.figure(EXPERTS, measure)
    chance = {"Chance": agreement.figure(CHANCE, measure).value}
    whose = " The marks are model-labelled, and not experts' work." if marks.by_models else ""
    yield Chart(
        "agreement",
        dot_chart(dots, "Match with the marks (1 is perfect)", "Who", lines=chance),
        f"On the answers of {counted(figures[best].n, 'candidate')}. The lines show the margin of "
        f"error.{whose}",
        figures_table("who", dots.items()),
    )


def _yardstick(agreement: MarksAgreement, method: str, measure: str) -> str:
    shared = agreement.where_markers_meet()
    each_other = shared.figure(EXPERTS, measure)
    if not each_other.n:
        return ""
    if agreement.is_all_shared(measure):
        return f" Markers reach {number(each_other.value)} with each other."
    return (
        f" On the {each_other.n:,} that several marked, it has "
        f"{number(shared.figure(method, measure).value)}, and markers reach "
        f"{number(each_other.value)} with each other."
    )


def every_measure(agreement: MarksAgreement) -> Iterator[Table]:
    """The markers stand beside the methods only where both rest on the same responses."""
    if not all(map(agreement.is_all_shared, MEASURES)):
        names = [*agreement.methods, CHANCE]
        note = f"On all the marked responses. A measure {_CONSTANT}"
        yield _measures_table("agreement-measures", agreement, names, note)
    shared = agreement.where_markers_meet()
    if any(shared.figure(EXPERTS, measure).n for measure in MEASURES):
        note = (
            "On the responses that several marked. Each marker is compared with the rest, and each "
            "method with the same rest, or with the settled marks where those are used."
        )
        yield _measures_table("agreement-beside-markers", shared, list(shared.plausibility), note)


def _measures_table(name: str, agreement: MarksAgreement, names: list[str], note: str) -> Table:
    figures = {
        (measure, title_of(each)): agreement.figure(each, measure)
        for measure in MEASURES
        for each in names
    }
    shown = pd.DataFrame(
        {"Measure": measure}
        | {title_of(each): interval(figures[measure, title_of(each)]) for each in names}
        for measure in MEASURES
    )
    data = figures_table("measure", ((", ".join(key), f) for key, f in figures.items()))
    return Table(name, shown, data, note)


@section
def between_experts(agreement: MarksAgreement) -> Iterator[Block]:
    yield Heading("Do the markers agree with each other?")
    if not agreement.alpha.n:
        raise XaiError(_NO_SECOND)
    if np.isnan(agreement.alpha.value):
        raise XaiError("Every mark is the same, so agreement between markers cannot be measured.")
    yield Paragraph(
        f"Krippendorff's alpha is {interval(agreement.alpha)} over "
        f"{counted(agreement.alpha.n, 'response')}. 1 is full agreement and 0 is chance."
    )
    matrix = [
        [None if np.isnan(rho) else rho for rho in row] for row in agreement.pairwise.tolist()
    ]
    yield Chart(
        "expert-pairs",
        matrix_chart(agreement.experts, matrix, "Mean Spearman"),
        "How closely each pair of markers agree (rank correlation), on the answers that both "
        "marked. A pair who share no answer have no figure.",
        matrix_table(agreement.experts, matrix),
        personal=True,
    )


@section
def against_faithfulness(agreement: MarksAgreement, measure: str) -> Iterator[Block]:
    yield Heading("Convincing, or true to the model?")
    tested = {name: agreement.comprehensiveness(name) for name in agreement.faithfulness}
    names = [name for name in [*agreement.methods, EXPERTS] if tested[name].n]
    if not names:
        raise XaiError("These explanations have had no deletion test.")
    shared = agreement.where_markers_meet()
    alike = shared if shared.figure(EXPERTS, measure).n else agreement
    chart = go.Figure()
    for index, name in enumerate(names):
        x = tested[name]
        y = alike.figure(name, measure)
        colour = palette.SERIES[index % len(palette.SERIES)]
        if y.n:
            chart.add_scatter(
                x=[x.value],
                y=[y.value],
                error_x=whiskers([x], colour),
                error_y=whiskers([y], colour),
                name=title_of(name),
                mode="markers",
                **series_style(index),
            )
        elif name == EXPERTS:
            chart.add_vline(x.value, line_color=colour, annotation_text="The marks")
    chart.update_traces(marker_size=15)
    line = {"line_color": GREY, "line_dash": "dot", "annotation_text": "Chance"}
    chart.add_vline(tested[CHANCE].value, **line)
    if (chance := alike.figure(CHANCE, measure)).n:
        chart.add_hline(chance.value, **line)
    yield Chart(
        "plausibility-and-faithfulness",
        framed(chart, "Comprehensiveness: the fall when top parts go", measure, 420),
        "Higher agrees better with the marks; further right is truer to the model. Markers far to "
        "the left would mean that the model does not rest on what they marked.",
        figures_table("comprehensiveness of", tested.items()),
    )


@section
def differences(agreement: MarksAgreement, measure: str) -> Iterator[Block]:
    yield Heading("Do the methods differ by more than chance?")
    groups = {method: agreement.column(method, measure) for method in agreement.methods}
    if len(groups) < 2:
        raise XaiError("A test needs two methods.")
    yield tests_table("method-tests", paired_tests(groups), title_of)


def criteria_section(
    by_criterion: Mapping[str, MarksAgreement], measure: str = MEASURES[0]
) -> list[Block]:
    if not by_criterion:
        return []
    figures = {
        criterion: {"Markers' alpha": agreement.alpha}
        | {title_of(n): agreement.figure(n, measure) for n in (*agreement.methods, CHANCE)}
        for criterion, agreement in by_criterion.items()
    }
    shown = pd.DataFrame(
        {"Criterion": criterion, "Responses": len(by_criterion[criterion].candidates)}
        | {n: interval(f) for n, f in row.items()}
        for criterion, row in figures.items()
    )
    named = ((f"{c}: {n}", f) for c, row in figures.items() for n, f in row.items())
    note = f"{measure} against only the marks that are tied to each, where any are."
    return [
        Heading("By criterion"),
        Table("agreement-by-criterion", shown.fillna("not run"), figures_table("of", named), note),
    ]


def agreement_section(agreement: MarksAgreement, measure: str = MEASURES[0]) -> list[Block]:
    return [
        *headline(agreement, measure),
        *every_measure(agreement),
        *between_experts(agreement),
        *against_faithfulness(agreement, measure),
        *differences(agreement, measure),
    ]
