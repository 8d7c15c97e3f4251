"""The Cohort page's views that have controls."""

import streamlit as st

from dashboard.project.job_panel import offer_job
from dashboard.project.project_picker import keep_scorer
from dashboard.response.saved_panel import draw_heatmap_of
from dashboard.response.sidebar import usable_methods
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import download, show_html
from xai_core import XaiError
from xai_core.attribution.methods import METHODS
from xai_core.cohort.agreement import explaining, testing
from xai_core.cohort.evidence import Evidence
from xai_core.cohort.plans import plan_over
from xai_core.files.export import csv_bytes
from xai_core.scorers import offers_of
from xai_core.store.responses import response_by_id
from xai_core.store.tables import Project, SavedScorer
from xai_core.views import rewards, validity
from xai_core.views.blocks import Heading, Say, interval
from xai_core.views.heatmap import prose_html

_USUAL_SAMPLE = 50
_LISTS = {
    "Every response": "rows",
    "Largest disagreements with raters": "disagreements",
    "Nearest the cut": "near_cut",
}


def draw_scores(evidence: Evidence) -> None:
    draw_blocks(validity.distribution(evidence))
    which = st.radio("List", _LISTS, horizontal=True, label_visibility="collapsed")
    table = getattr(evidence, _LISTS[which])[["id", "item", "score", "human", "error", "response"]]
    shown = [name for name in table if name != "error" or table.error.any()]
    picked = st.dataframe(
        table,
        hide_index=True,
        column_order=[name for name in shown if name != "item" or table["item"].nunique() > 1],
        column_config={name: name.capitalize() for name in shown}
        | {
            name: st.column_config.NumberColumn(title, format="%.2f", width="small")
            for name, title in (("score", "Score"), ("human", "Raters"))
        },
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"scores {which} {evidence.name} {evidence.item} {len(table)}",
    ).selection.rows
    with st.container(horizontal=True, wrap=False):
        st.caption("Tick a row to open its heatmap. Click a heading to sort.", width="stretch")
        download("Data", lambda: csv_bytes(table), "scores.csv")
    if picked and evidence.scorer:
        draw_heatmap_of(evidence.scorer, int(table.index[picked[0]]))
    elif picked:
        response = response_by_id(int(table.index[picked[0]])).entry.response
        show_html(prose_html(response, [], []), "response", compact=True)
        st.caption("Imported scores have no heatmap, as their scorer is not here to be asked.")


def _scorer_of(evidence: Evidence) -> SavedScorer:
    if evidence.scorer is None:
        raise XaiError("These scores were made elsewhere, so their scorer cannot be called here.")
    return evidence.scorer


def pick_sample_size(evidence: Evidence, key: str) -> int:
    most = max(1, len(evidence.counted_ids))
    tip = "A random sample. A larger one holds every smaller one, so no work is lost."
    return st.number_input(
        "Responses", 1, most, min(most, _USUAL_SAMPLE), 10, key=f"{key} {most}", help=tip, width=200
    )


def draw_rewards(evidence: Evidence, *, busy: bool) -> None:
    scorer = _scorer_of(evidence)
    signed = [m for m in usable_methods(offers_of(scorer.settings)) if METHODS[m].signed]
    with st.expander("Explain responses word by word", expanded=evidence.rewards is None):
        with st.container(horizontal=True):
            method = st.selectbox(
                "Method",
                signed,
                signed.index("leave_one_out"),
                lambda name: METHODS[name].title,
                help="The chart uses the method that has explained the most responses.",
                width=260,
            )
            count = pick_sample_size(evidence, "explained")
        steps = [explaining(method, "word"), testing(method, "word")]
        plan = plan_over(evidence.counted_ids, steps, count)
        offer_job(scorer, plan, "Explain and test them", busy=busy)
    tested = [
        Heading("Are these explanations true to it?"),
        *rewards.faithfulness_section(evidence),
    ]
    draw_blocks([*rewards.rewards_section(evidence), *tested])


def draw_calibration(project: Project, evidence: Evidence) -> None:
    st.caption("Calibration puts a scorer's output on the raters' scale. The ranking stays.")
    validity.require_scores(evidence)
    known = evidence.scorer.settings.calibration if evidence.scorer else None
    calibration = known or evidence.calibration
    blocks = [validity.calibration_chart(calibration), *validity.out_of_fold(evidence, calibration)]
    if not known:
        before = interval(evidence.validity.figures["QWK"])
        blocks.insert(1, Say(f"As it stands, QWK is {before}."))
    draw_blocks(blocks)
    if not known and evidence.scorer and st.button("Use it as a new scorer", type="primary"):
        settings = evidence.scorer.settings
        keep_scorer(project, settings.model_copy(update={"calibration": calibration}))
        st.rerun()
