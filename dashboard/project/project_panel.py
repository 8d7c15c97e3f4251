"""One project: its responses and weights, its file, and deleting."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dashboard.project.evidence_picker import forget_evidence
from dashboard.project.project_picker import forget_interviews, interview_for
from dashboard.project.rubrics_panel import draw_loose, draw_rubrics
from dashboard.shell.access import owner_only
from dashboard.shell.page import link_to
from dashboard.widgets.display import KEPT, download, errors_shown, plain, show_html
from xai_core import Project
from xai_core.base.names import counted
from xai_core.data.cohort import Interview
from xai_core.projects import PROJECT_SUFFIX
from xai_core.views.answer.heatmap import prose_html
from xai_core.views.words.labels import distinct_labels, openings

_HEADINGS = {"candidate": "Candidate", "item": "Question", "words": "Words", "response": "Answer"}


def draw_project(project: Project) -> None:
    interview = interview_for(project)
    st.subheader(plain(project.name), anchor=False)
    sizes = {
        "candidate": len(interview.groups),
        "question": len(interview.items),
        "rater": interview.human.source.nunique(),
        "rating": len(interview.human),
    }
    st.caption(" · ".join(counted(size, noun) for noun, size in sizes.items()))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link("pages/import.py", label="Bring in answers", icon=":material/upload_file:")
        st.page_link("pages/saved.py", label="Saved results", icon=":material/bookmarks:")
        st.page_link("pages/present.py", label="Present", icon=":material/slideshow:")
        download("Export the project", project.file.export, f"project-{project.id}{PROJECT_SUFFIX}")
        if st.button("Delete the project", icon=":material/delete:", type="tertiary"):
            _confirm(f"“{project.name}”", project.delete)
    draw_loose(interview)
    listing, rubrics, weights = st.tabs(["Answers", "Rubrics", "Weights"])
    with listing:
        _draw_responses(project, interview)
    with rubrics:
        draw_rubrics(project, interview)
    with weights:
        _draw_weights(project, interview)


def _draw_responses(project: Project, interview: Interview) -> None:
    table = interview.responses[["candidate", "item", "words", "response"]]
    if table.empty:
        st.caption("This project has no answers yet.")
        return
    labels = distinct_labels([item.name for item in interview.items])
    shown = table.assign(item=table["item"].map(labels), response=openings(table.response))
    picked = st.dataframe(
        shown.rename(columns=_HEADINGS),
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"responses {interview.stamp}",
    ).selection.rows
    if not picked:
        st.caption("Tick a row to read it, open its explanations or delete it.")
        return
    row = project.responses.with_id(int(table.index[picked[0]]))
    with st.container(border=True):
        st.caption(plain(f"{row.candidate} · {row.item} · version {row.version}"))
        show_html(prose_html(row.text, [], []), "response", compact=True)
        with st.container(horizontal=True):
            for result_id, title in project.explanations.titles(row.id).items():
                st.link_button(plain(title), link_to("saved", id=result_id))
        if st.button("Delete this answer", icon=":material/delete:"):
            delete = partial(project.responses.delete, row.id)
            _confirm(f"the answer of “{row.candidate}” to “{row.item}”", delete)


def _draw_weights(project: Project, interview: Interview) -> None:
    st.caption(
        "A candidate's total is the average of their scores. A question or competency with a "
        "weight of 2 counts double, and one with a weight of 0 is left out."
    )
    saved = {
        "Questions": {item.name: item.weight for item in interview.items},
        "Competencies": project.items.dimension_weights(),
    }
    typed = []
    for place, (title, weights) in zip(st.columns(2, gap="large"), saved.items(), strict=True):
        with place:
            st.markdown(f"**{title}**")
            key = f"{title} {interview.stamp}"
            typed.append({name: _ask_for_weight(name, weights[name], key) for name in weights})
    if st.button("Save the weights", type="primary", disabled=not interview.items):
        project.set_weights(items=typed[0], dimensions=typed[1])
        st.toast("The weights are saved.")
        st.rerun()


def _ask_for_weight(name: str, saved: float, key: str) -> float:
    return st.number_input(
        plain(name), min_value=0.0, value=saved, step=0.5, format="%g", key=f"{name} {key}", **KEPT
    )


@st.dialog("Delete for good?")
@owner_only
def _confirm(what: str, delete: Callable[[], None]) -> None:
    st.markdown(
        f"This deletes {plain(what)}, with every version, rating, score, explanation and mark that "
        "comes from it. Backups, exported files and trained models stay as they are."
    )
    if st.button("Delete", type="primary"):
        with errors_shown():
            delete()
            # Its text must not outlive it in this server's memory.
            st.cache_data.clear()
            forget_interviews()
            forget_evidence()
            st.session_state.pop("jobs", None)
            st.session_state.pop("slides", None)
            st.rerun()
