"""A deletion test on the page: verdict, curves, measures and the slider."""

import streamlit as st

from dashboard.response.explanation_panel import draw_warnings
from dashboard.widgets.display import download, plain, show_chart, show_html
from xai_core import Explanation, Faithfulness
from xai_core.views.answer import tables
from xai_core.views.answer.charts import curve_chart
from xai_core.views.answer.heatmap import selection_html
from xai_core.views.words import wording


def draw_faithfulness(test: Faithfulness, explanation: Explanation) -> None:
    if test.beats_chance:
        st.success(plain(wording.verdict(test)), icon=":material/check_circle:")
    else:
        st.warning(plain(wording.verdict(test)), icon=":material/help:")
    draw_warnings(test.warnings)
    is_raised = test.direction == "raised"
    removed, kept = st.columns(2, gap="large")
    with removed:
        st.markdown("**Taking the top parts out**")
        way = "falls" if is_raised else "rises"
        _draw_curve(test, explanation, f"The faster the blue line {way}", keep=False)
    with kept:
        st.markdown("**Putting them into an empty answer**")
        way = "rises" if is_raised else "falls"
        _draw_curve(test, explanation, f"The faster the blue line {way}", keep=True)
    with st.expander("See the texts that were scored"):
        _draw_slider(test, explanation)
    with st.expander("Measures for researchers"):
        _draw_measures(test, explanation)


def _draw_curve(test: Faithfulness, explanation: Explanation, reading: str, *, keep: bool) -> None:
    show_chart(
        curve_chart(test, explanation, keep=keep),
        f"{reading}, the truer the explanation. The grey band shows random orders.",
        tables.curve_table(test.insertion if keep else test.deletion),
        "insertion-curve" if keep else "deletion-curve",
    )


def _draw_slider(test: Faithfulness, explanation: Explanation) -> None:
    left, right = st.columns([3, 1], vertical_alignment="center", gap="large")
    depths = test.deletion.depths
    depth = left.select_slider(f"Top {explanation.unit}s", depths, depths[1])
    keep = right.radio("They are", ["removed", "kept"], horizontal=True) == "kept"
    top = set(test.order[:depth])
    kept = [(index in top) == keep for index in range(len(test.order))]
    show_html(selection_html(explanation.response, explanation.spans, kept), "selection")
    score = (test.insertion if keep else test.deletion).scores[depths.index(depth)]
    st.markdown(
        f"This text scores **{wording.points(score, explanation)}**; "
        f"the whole answer scores {wording.points(explanation.score, explanation)}."
    )


def _draw_measures(test: Faithfulness, explanation: Explanation) -> None:
    st.table(tables.aopc_table(test, explanation), hide_index=True)
    limits = (
        "Of a noisy judge's orders the best is only the luckiest, so none is given. Every text "
        "here was scored afresh."
        if test.noisy
        else "Best and worst are exact."
        if test.limits_exact
        else "Best and worst come from a search, so the true range may be wider."
    )
    st.caption(
        "Comprehensiveness is the change in score when the top parts are removed; sufficiency, the "
        "shortfall when only they are kept. AOPC is the mean over the top 1, 5, 10, 20 and 50%. "
        f"Normalised runs from 0, the lowest of any order, to 1, the highest. {limits}"
    )
    st.dataframe(tables.bins_table(test), hide_index=True)
    tested = f"tested in {test.calls:,} calls" + (
        f", {wording.bill(test.billed)}" if test.billed else ""
    )
    with st.container(horizontal=True, wrap=False):
        st.caption(plain(f"{wording.provenance(explanation)} · {tested}"), width="stretch")
        download("JSON", test.to_json(), "faithfulness.json")
