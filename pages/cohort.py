"""From many responses to evidence on their scorer."""

import streamlit as st

from dashboard.project import cohort_panel, reasons_panel, rewards_panel, sameness_panel
from dashboard.project.evidence_picker import evidence_or_stop, once
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.project_picker import project_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import switch
from xai_core.data.results import SCORING
from xai_core.projects.plans import plan_over
from xai_core.views.fairness import fairness_section
from xai_core.views.validity import validity_section, warnings_of

VIEWS = (
    "Scores",
    sameness_panel.VIEW,
    "Totals",
    "What it rewards",
    reasons_panel.VIEW,
    "Agreement with raters",
    "Groups",
    "Calibration",
)

with owner_page("How does it score a cohort?", "One heatmap is an anecdote. This is the evidence."):
    evidence, busy = evidence_or_stop(project_or_stop()), False
    if scorer := evidence.scorer:
        busy = draw_jobs(scorer)
        plan = plan_over(evidence.dimensions, [SCORING])
        offer_job(scorer, plan, "Score the responses", busy=busy)
    draw_blocks(warnings_of(evidence))
    views = [v for v in VIEWS if v != reasons_panel.VIEW or evidence.rows.rationale.any()]
    view = switch("Show", views, "view", label_visibility="collapsed")
    if view == "Scores":
        cohort_panel.draw_scores(evidence)
    elif view == sameness_panel.VIEW:
        sameness_panel.draw_sameness(evidence, busy=busy)
    elif view == reasons_panel.VIEW:
        reasons_panel.draw_reasons(evidence, busy=busy)
    elif view == "Totals":
        cohort_panel.draw_totals(evidence)
    elif view == "What it rewards":
        rewards_panel.draw_rewards(evidence, busy=busy)
    elif view == "Agreement with raters":
        draw_blocks(once(validity_section, evidence))
        if len(evidence.by_dimension) > 1:
            st.caption("Choose a dimension in the sidebar for every measure, and the charts.")
    elif view == "Groups":
        draw_blocks(once(fairness_section, evidence))
    else:
        cohort_panel.draw_calibration(evidence)
