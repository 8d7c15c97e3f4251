"""Does the scorer weigh what is irrelevant to the construct?"""

import streamlit as st

from dashboard.project.cohort_panel import pick_sample_size
from dashboard.project.evidence_picker import evidence_or_stop, once, one_dimension
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.project_picker import project_or_stop
from dashboard.project.sameness_panel import draw_sameness_caveats
from dashboard.shell.page import owner_page
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, errors_shown
from xai_core.projects.evidence import audited
from xai_core.projects.plans import audit_steps, plan_over
from xai_core.text.edits import EDITS, OWN_PREFIX
from xai_core.views.audit import audit_section, worst_pairs

with owner_page(
    "Does it weigh what is irrelevant?",
    "Each edit should leave a score as it is. Responses are scored before and after.",
):
    evidence = one_dimension(evidence_or_stop(project_or_stop(), outside=False))
    audit = once(audited, evidence)
    assert evidence.scorer
    draw_sameness_caveats(evidence)
    busy = draw_jobs(evidence.scorer)
    with st.expander("Choose edits", expanded=not audit.effects), errors_shown():
        edits = st.pills("Edits", EDITS, selection_mode="multi", default=list(EDITS))
        own = st.text_area(
            "Your own substitutions, one edit a line",
            placeholder="church = mosque; vicar = imam\nOxford = Leeds",
            key="substitutions",
            **KEPT,
        )
        edits += [OWN_PREFIX + line.strip() for line in own.splitlines() if line.strip()]
        count = pick_sample_size(evidence, "audited")
        plan = plan_over(evidence.dimensions, audit_steps(edits), evidence.unseen, count)
        offer_job(evidence.scorer, plan, "Run the audit", busy=busy)
    draw_blocks(audit_section(audit))
    by_size = sorted((e for e in audit.effects if e.worst), key=lambda effect: -effect.mean_size)
    if effects := {effect.name: effect for effect in by_size}:
        st.subheader("The largest shifts", anchor=False)
        draw_blocks([worst_pairs(effects[st.selectbox("Edit", effects, width=360)])], "worst")
        st.caption(
            "Struck text was taken out, and underlined text put in. With a noisy scorer, the "
            "largest of many shifts can be chance alone."
        )
