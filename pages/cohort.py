"""From many responses to evidence on their scorer."""

from dashboard.project import cohort_panel, reasons_panel, rewards_panel, sameness_panel
from dashboard.project.changes_panel import draw_changes
from dashboard.project.evidence_picker import evidence_or_stop, once
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.overview_panel import draw_agreement
from dashboard.project.project_picker import project_or_stop
from dashboard.project.revise_panel import draw_revising
from dashboard.shell.page import owner_page
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import switch
from xai_core.projects.evidence import pinned
from xai_core.projects.plans import scoring_plan
from xai_core.views.blocks import Say
from xai_core.views.fairness import fairness_section
from xai_core.views.pinned import pins_section
from xai_core.views.validity import warnings_of

VIEWS = (
    "Scores",
    sameness_panel.VIEW,
    "Totals",
    "What it rewards",
    reasons_panel.VIEW,
    "Agreement with raters",
    "Groups",
    "Calibration",
    "Revise and compare",
)

with owner_page("How does it score a cohort?", "One heatmap is an anecdote. This is the evidence."):
    evidence, busy = evidence_or_stop(project_or_stop()), False
    if scorer := evidence.scorer:
        busy = draw_jobs(scorer)
        plan = scoring_plan(evidence.dimensions)
        offer_job(scorer, plan, "Score the responses", busy=busy)
    draw_blocks(warnings_of(evidence))
    draw_blocks(
        b for b in pins_section(once(pinned, evidence)) if isinstance(b, Say) and b.tone == "flag"
    )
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
        draw_agreement(evidence)
    elif view == "Groups":
        draw_blocks(once(fairness_section, evidence))
    elif view == "Calibration":
        cohort_panel.draw_calibration(evidence)
    else:
        draw_revising(evidence)
        draw_changes(evidence)
