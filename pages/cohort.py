"""From many responses to evidence on their scorer."""

import streamlit as st

from dashboard.project import cohort_panel
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.project_picker import evidence_or_stop, project_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import plain, switch
from xai_core.cohort.plans import SCORING, plan_over
from xai_core.store.results import outdated_count
from xai_core.views.fairness import fairness_section
from xai_core.views.validity import validity_section

VIEWS = ("Scores", "What it rewards", "Agreement with raters", "Groups", "Calibration")

with owner_page("How does it score a cohort?", "One heatmap is an anecdote. This is the evidence."):
    project = project_or_stop()
    evidence, busy = evidence_or_stop(project), False
    if scorer := evidence.scorer:
        busy = draw_jobs(scorer)
        offer_job(
            scorer, plan_over(evidence.rows.index, [SCORING]), "Score the responses", busy=busy
        )
        if outdated := outdated_count(scorer.id):
            st.caption(f"{outdated:,} results are of an earlier text or rubric, and do not count.")
    if bare := sorted(set(evidence.rows["item"]) - set(evidence.cohort.rubrics)):
        st.caption(plain(f"No rubric yet for: {', '.join(bare[:20])}. Add it under Projects."))
    view = switch("Show", VIEWS, "view", label_visibility="collapsed")
    if view == "Scores":
        cohort_panel.draw_scores(evidence)
    elif view == "What it rewards":
        cohort_panel.draw_rewards(evidence, busy=busy)
    elif view == "Agreement with raters":
        draw_blocks(validity_section(evidence))
    elif view == "Groups":
        draw_blocks(fairness_section(evidence))
    else:
        cohort_panel.draw_calibration(project, evidence)
