"""What the marks say about a judge, or the marks alone where there is no judge yet."""

import streamlit as st

from dashboard.experts.agreement_panel import comparing_plan, draw_caveats, draw_methods
from dashboard.experts.views import draw_step_button
from dashboard.project.evidence_picker import evidence_or_stop
from dashboard.project.job_panel import draw_jobs, offer_job
from dashboard.project.project_picker import interview_for
from dashboard.review.findings_step import draw_finding_row
from dashboard.widgets.display import KEPT, choose, plain, show_html
from xai_core import Project
from xai_core.data.evidence import Evidence
from xai_core.data.findings import STATES, Place
from xai_core.projects import Evaluation
from xai_core.views.answer.consensus import each_experts
from xai_core.views.words.expert_study import progress_text
from xai_core.views.words.wording import shortened


def draw_findings(project: Project) -> None:
    progress = project.study.progress()
    if not progress.finished:
        st.info("No answer has finished marks yet. Invite experts, or import marks.")
        draw_step_button(project, "invite", "Invite experts")
        return
    if not project.scorers.all():
        _draw_marks_alone(project)
    evidence = evidence_or_stop(project, outside=False)
    busy = draw_jobs(evidence.require_scorer())
    summary = st.container()
    if st.toggle("Show the figures for each method, and single answers", key="by method", **KEPT):
        draw_methods(evidence, busy=busy)
        return
    with summary:
        _draw_summary(evidence, busy=busy)
        if not progress.sufficiency.is_enough:
            st.caption(plain(progress_text(progress.sufficiency)))
        draw_caveats(evidence)


def _draw_marks_alone(project: Project) -> None:
    dimensions = {dimension.id: dimension for dimension in interview_for(project).dimensions}
    marked = {
        Place(dimension.id, response_id): response
        for dimension in dimensions.values()
        for response_id, response in project.marks.on([dimension]).responses.items()
    }
    if not marked:
        return

    def title(place: Place) -> str:
        dimension = dimensions[place.dimension_id]
        candidate = marked[place].response.candidate
        return f"{candidate}, {shortened(dimension.item, 30)}, {dimension.name}"

    place = choose("What they marked", list(marked), f"marked {project.id}", format_func=title)
    show_html(each_experts(marked[place]), "each expert")
    st.subheader("Does a judge weigh the same words?", anchor=False)


def _draw_summary(evidence: Evidence, *, busy: bool) -> None:
    label = "Compare the judge with the marks"
    offer_job(evidence.require_scorer(), comparing_plan(evidence), label, busy=busy)
    findings = Evaluation(evidence).findings_of("experts")
    findings.sort(key=lambda finding: (STATES.index(finding.state), -finding.severity))
    for state in STATES:
        if in_state := [finding for finding in findings if finding.state == state]:
            with st.container(gap="xsmall", key=f"findings-{state.replace(' ', '-')}"):
                for finding in in_state:
                    draw_finding_row(evidence, finding)
