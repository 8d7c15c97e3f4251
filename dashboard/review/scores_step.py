"""The Scores step: scoring the answers, the pass mark, and each candidate's total."""

from typing import Any

import streamlit as st

from dashboard.project.job_panel import offer_job
from dashboard.review.answers import draw_table_of_answers
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, download, errors_shown, plain, switch
from xai_core.base.names import counted
from xai_core.data.evidence import Evidence
from xai_core.files.export import csv_bytes
from xai_core.projects import Evaluation, scoring_plan
from xai_core.views.drawing.blocks import Paragraph
from xai_core.views.report.candidate_tables import totals_table

_ANSWERS = "Each answer"
_TOTALS = "Totals and the pass mark"


def draw_scores_step(evidence: Evidence, *, busy: bool) -> None:
    made = int(evidence.rows.score.count())
    people = counted(evidence.rows.candidate.nunique(), "candidate")
    st.markdown(f"{made:,} of {counted(len(evidence.rows), 'score')} are made, for {people}.")
    if evidence.scorer:
        offer_job(
            evidence.scorer, scoring_plan(evidence.dimensions), "Score the answers", busy=busy
        )
    if made:
        draw_blocks(Paragraph(warning, "flag") for warning in Evaluation(evidence).warnings())
    view = switch("Show", [_ANSWERS, _TOTALS], "scores view", label_visibility="collapsed")
    if len(evidence.samples) > 1:
        st.caption("Candidates who are set aside count in the figures, but are not listed.")
    if view == _ANSWERS:
        draw_table_of_answers(evidence, evidence.in_view.rows, "all")
        return
    draw_pass_mark(evidence)
    draw_blocks(Evaluation(evidence).totals_section(), "totals")
    draw_totals_table(evidence)


def draw_pass_mark(evidence: Evidence, place: str = "") -> None:
    """`place` tells two of them on one page apart."""
    interview = evidence.interview
    mark = interview.pass_mark
    scale = Evaluation(evidence).totals_scale
    runs = f" Totals run from {scale[0]:g} to {scale[1]:g}." if scale else ""
    # A mark that is saved, here or in another tab, starts the box afresh.
    key = f"pass mark {place} {interview.project_id} {mark and mark.value}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.number_input(
            "Pass mark" if mark else "Pass mark, if you have one",
            value=mark.value if mark else None,
            format="%g",
            step=0.5,
            placeholder="None is set",
            width=200,
            key=key,
            **KEPT,
        )
        asked = st.button("Save the pass mark", f"save {key}")
        meaning = "A candidate passes with this total or more."
        if mark:
            meaning = f"Saved: a candidate passes with a total of {mark.value:g} or more."
        st.caption(plain(meaning + runs), width="stretch")
    if asked:
        with errors_shown():
            Evaluation(evidence).set_pass_mark(typed)
            st.rerun()


def draw_totals_table(evidence: Evidence) -> None:
    every = totals_table(evidence)
    table = every[~every.candidate.isin(evidence.interview.set_aside)]
    columns: dict[str, Any] = {name: name[0].upper() + name[1:] for name in table}
    for name in table.select_dtypes("number"):
        columns[name] = st.column_config.NumberColumn(str(columns[name]), format="%.2f")
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="missing")
    with st.container(horizontal=True, wrap=False):
        st.caption(
            "A total is a weighted average. Set the weights on the Projects page.", width="stretch"
        )
        download("Data", lambda: csv_bytes(table), "totals.csv")
