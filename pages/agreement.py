"""Do the explanations agree with the experts?"""

import streamlit as st

from dashboard.experts.agreement_panel import agreement_for, draw_one_response, pick_choices
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.project_picker import project_or_stop, scorer_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import switch
from xai_core.cohort.agreement import plan_for
from xai_core.cohort.marks import marks_for
from xai_core.cohort.plans import sample_of
from xai_core.views.agreement import agreement_section, caveats

with owner_page(
    "Do experts agree?", "What each method highlights, against what experts marked unprompted."
):
    scorer = scorer_or_stop(project_or_stop())
    marks = marks_for(scorer)
    draw_blocks(caveats(marks))
    if not marks.responses:
        st.info("No response has finished marks yet.")
        st.page_link(
            "pages/experts.py", label="Ask experts, or import marks", icon=":material/link:"
        )
        st.stop()
    choices = pick_choices(scorer, marks)
    plan = plan_for(sample_of(list(marks.responses), choices.most), choices.methods, choices.unit)
    offer_job(scorer, plan, "Compute what is missing", busy=draw_jobs(scorer))
    scopes = ["The whole project", "One response"]
    if switch("Show", scopes, "scope", label_visibility="collapsed") == scopes[0]:
        draw_blocks(agreement_section(agreement_for(scorer, marks, choices), choices.measure))
    else:
        draw_one_response(scorer, marks, choices)
