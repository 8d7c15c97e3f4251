"""The plan of an expert study: its sample, its instructions and its practice answer."""

import streamlit as st

from dashboard.experts.highlighter import draw_highlighter
from dashboard.experts.links_panel import are_links_local
from dashboard.experts.sample_form import draw_forecast, draw_sample_form, pick_scope, titles_of
from dashboard.experts.views import draw_step_button
from dashboard.project.project_picker import interview_for
from dashboard.session.draft import kept_value
from dashboard.widgets.display import KEPT, errors_shown
from xai_core import Project, XaiError
from xai_core.base.names import counted
from xai_core.data.cohort import Interview
from xai_core.projects import ExpertLink


def draw_plan(project: Project) -> None:
    interview = interview_for(project)
    if not interview.dimensions:
        raise XaiError("This project has no answers yet. Import some first.")
    if are_links_local():
        st.warning(
            "Experts will have to mark at this computer. A link that you e-mail opens only once "
            "your IT staff have put Rubric Lens on a server.",
            icon=":material/computer:",
        )
    if sample := project.study.sample():
        experts = project.study.design().experts
        shared = sum(not sampled.seat for sampled in sample)
        st.markdown(
            f"**The sample is saved:** {counted(len(sample), 'answer')} for "
            f"{counted(experts, 'expert')}, of which every expert marks {shared:,}."
        )
        draw_forecast(interview, sample, experts)
        draw_step_button(project, "invite", "Invite the experts")
        place = st.expander("Change the sample").container()
    else:
        st.markdown(
            "Experts mark the words that matter in some answers. Choose which, and how many."
        )
        place = st.container()
    with place, errors_shown():
        draw_sample_form(project, interview)
    with st.expander("Instructions that experts see"), errors_shown():
        _draw_instructions(project)
    with st.expander("An answer to practise on, with your own marks"), errors_shown():
        _draw_practice(project, interview)


def _draw_instructions(project: Project) -> None:
    key = f"instructions {project.id}"
    seen_key = f"seen {key}"
    stored = project.study.instructions()
    seen = kept_value(seen_key, lambda: stored)
    if st.session_state.get(key, seen) == seen:
        # Nothing has been typed here, so it follows what another tab has saved.
        seen = st.session_state[key] = st.session_state[seen_key] = stored
    typed = st.text_area("Instructions", key=key, **KEPT)
    if st.button("Save the instructions"):
        # If saving is refused, the writer is shown the others, and may then replace them.
        st.session_state[seen_key] = stored
        project.study.set_instructions(typed, replacing=seen)
        st.session_state[seen_key] = typed
        st.success("Saved.")
    elif typed != stored:
        st.caption("Not saved yet.")


def _draw_practice(project: Project, interview: Interview) -> None:
    model = project.study.model_answer()
    st.caption(
        "Each expert marks it first, and then sees your marks and comment. It does not count, so "
        "it comes from outside the sample."
    )
    key = f"practice {project.id}"
    with st.container(horizontal=True):
        item, dimension = pick_scope(interview, key)
    rows = project.study.on_offer(interview, item, dimension).in_view.rows
    sampled = [each.response_id for each in project.study.sample()]
    rows = rows[(rows.words > 0) & ~rows.response_id.isin(sampled)]
    titles = titles_of(rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("The answer to practise on", titles, None, titles.__getitem__)
        label = "Use it in place of this one" if model else "Use it"
        if st.button(label, disabled=chosen is None) and chosen:
            dimension_id = rows.dimension_id[rows.response_id == chosen].iloc[0]
            project.study.choose_practice(chosen, int(dimension_id))
            st.rerun()
    if model:
        task = ExpertLink(model.expert.id).task(model.id)
        draw_highlighter(model.expert.id, model.id, task)
        dealt_key = f"dealt {model.id}"
        if task.annotation.done and not st.session_state.get(dealt_key):
            project.study.deal()
            st.session_state[dealt_key] = True
