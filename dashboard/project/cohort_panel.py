"""The Cohort page's views that have controls."""

import streamlit as st

from dashboard.project.evidence_picker import once, one_dimension
from dashboard.project.job_panel import offer_job
from dashboard.project.scorer_picker import select_scorer
from dashboard.response.saved_panel import draw_heatmap_of
from dashboard.response.sidebar import usable_methods
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import download, show_html
from xai_core import XaiError
from xai_core.analysis.evidence import Evidence
from xai_core.analysis.totals import machine_totals
from xai_core.attribution.methods import METHODS
from xai_core.data.interview import SavedScorer
from xai_core.files.export import csv_bytes
from xai_core.projects import scorers
from xai_core.projects.evidence import rewarded, tested
from xai_core.projects.plans import plan_over, tested_steps
from xai_core.projects.responses import response_by_id
from xai_core.scorers import offers_of
from xai_core.views import rewards, totals, validity
from xai_core.views.blocks import Heading, Say, interval
from xai_core.views.heatmap import prose_html
from xai_core.views.labels import distinct_labels

_USUAL_SAMPLE = 50
_LISTS = {
    "Every response": "rows",
    "Largest disagreements with raters": "disagreements",
    "Nearest the cut": "near_cut",
}


def draw_scores(evidence: Evidence) -> None:
    draw_blocks(validity.distribution(evidence))
    which = st.radio("List", _LISTS, horizontal=True, label_visibility="collapsed")
    rows = getattr(evidence, _LISTS[which])
    table = rows[["candidate", "item", "dimension", "score", "human", "error", "response"]]
    varies = {name: evidence.rows[name].nunique() > 1 for name in ("item", "dimension")}
    shown = [name for name in table if (varies | {"error": table.error.any()}).get(name, True)]
    labels = distinct_labels([item.name for item in evidence.interview.items])
    picked = st.dataframe(
        table.assign(item=table["item"].map(labels)),
        hide_index=True,
        column_order=shown,
        column_config={name: name.capitalize() for name in shown}
        | {
            name: st.column_config.NumberColumn(title, format="%.2f", width="small")
            for name, title in (("score", "Score"), ("human", "Raters"))
        },
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"scores {which} {evidence.name} {evidence.scope} {len(table)}",
    ).selection.rows
    with st.container(horizontal=True, wrap=False):
        st.caption("Tick a row to open its heatmap. Click a heading to sort.", width="stretch")
        download("Data", lambda: csv_bytes(table), "scores.csv")
    if not (picked and (response_id := int(rows.response_id.iloc[picked[0]]))):
        return
    if evidence.scorer:
        dimension = {d.id: d for d in evidence.dimensions}[rows.dimension_id.iloc[picked[0]]]
        draw_heatmap_of(evidence.scorer, dimension, response_id)
    else:
        show_html(prose_html(response_by_id(response_id).text, [], []), "response", compact=True)
        st.caption("Imported scores have no heatmap, as their scorer is not here to be asked.")


def draw_totals(evidence: Evidence) -> None:
    draw_blocks(once(totals.totals_section, evidence))
    if evidence.rows.score.isna().all():
        return
    table = totals.totals_table(evidence, once(machine_totals, evidence))
    titles = {name: name[0].upper() + name[1:] for name in table}
    numbers = {
        name: st.column_config.NumberColumn(titles[name], format="%.2f")
        for name in table.select_dtypes("number")
    }
    lacking = {
        (last := table.columns[-1]): st.column_config.TextColumn(titles[last], width="large")
    }
    st.dataframe(
        table, hide_index=True, column_config=titles | numbers | lacking, placeholder="missing"
    )
    with st.container(horizontal=True, wrap=False):
        st.caption(
            "Set the weights on the Projects page. Click a heading to sort.", width="stretch"
        )
        download("Data", lambda: csv_bytes(table), "totals.csv")


def _scorer_of(evidence: Evidence) -> SavedScorer:
    if evidence.scorer is None:
        raise XaiError("These scores were made elsewhere, so their scorer cannot be called here.")
    return evidence.scorer


def pick_sample_size(evidence: Evidence, key: str) -> int:
    most = max(1, len(evidence.unseen))
    tip = "A random sample. A larger one holds every smaller one, so no work is lost."
    return st.number_input(
        "Responses", 1, most, min(most, _USUAL_SAMPLE), 10, key=f"{key} {most}", help=tip, width=200
    )


def draw_rewards(evidence: Evidence, *, busy: bool) -> None:
    scorer, evidence = _scorer_of(evidence), one_dimension(evidence)
    found = once(rewarded, evidence)
    signed = [m for m in usable_methods(offers_of(scorer.settings)) if METHODS[m].signed]
    with st.expander("Explain responses word by word", expanded=found is None):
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
        plan = plan_over(
            evidence.dimensions, tested_steps([method], "word"), evidence.unseen, count
        )
        offer_job(scorer, plan, "Explain and test them", busy=busy)
    checked = [
        Heading("Are these explanations true to it?"),
        *rewards.faithfulness_section(once(tested, evidence)),
    ]
    draw_blocks([*rewards.rewards_section(found), *checked])


def draw_calibration(evidence: Evidence) -> None:
    st.caption("Calibration puts a scorer's output on the raters' scale. The ranking stays.")
    validity.require_scores(evidence := one_dimension(evidence))
    known = evidence.scorer.settings.calibration if evidence.scorer else None
    calibration = known or evidence.calibration
    blocks = [validity.calibration_chart(calibration), *validity.out_of_fold(evidence, calibration)]
    if not known:
        before = interval(evidence.validity.figures["QWK"])
        blocks.insert(1, Say(f"As it stands, QWK is {before}."))
    draw_blocks(blocks)
    if not known and evidence.scorer and st.button("Use it as a new scorer", type="primary"):
        fitted = {"calibration": calibration, "dimension": evidence.dimensions[0].name}
        settings = evidence.scorer.settings.model_copy(update=fitted)
        select_scorer(scorers.keep_scorer(evidence.scorer.project_id, settings))
        st.rerun()
