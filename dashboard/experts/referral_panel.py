"""Sending candidates to an expert's link, and making the expert's scores final."""

from collections.abc import Collection

import streamlit as st

from dashboard.experts.links_panel import draw_links_of, is_ready_for_links, issue_link
from dashboard.widgets.display import KEPT, errors_shown, plain
from xai_core.base.names import counted
from xai_core.data.evidence import Evidence
from xai_core.data.marks import Assignment
from xai_core.projects import Project


def draw_referral(evidence: Evidence, candidates: Collection[str]) -> None:
    project = Project.of(evidence.interview)
    chosen = set(candidates)
    tasks = [task for task in project.referrals.all() if task.response.candidate in chosen]
    _draw_adoption(project, evidence, chosen)
    _draw_progress(tasks)
    draw_links_of(project, (task.expert for task in tasks if task.finished_score is None))
    unsent = chosen - {task.response.candidate for task in tasks}
    if is_ready_for_links():
        _draw_sending(project, evidence, unsent or chosen, is_again=not unsent)


def _draw_sending(
    project: Project, evidence: Evidence, candidates: set[str], *, is_again: bool
) -> None:
    label = "Send" if len(candidates) == 1 else f"Send {len(candidates):,} candidates"
    key = f"referred to {project.id} {is_again}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Another expert's name or code" if is_again else "Expert's name or code",
            key=key,
            **KEPT,
        )
        asked = st.button(label, f"send {key}", type="secondary" if is_again else "primary")
    st.caption(
        "A new expert gets a link, and a known one finds the answers at theirs. They see none of "
        "the model's scores."
    )
    if asked:
        with errors_shown():
            interview = evidence.interview
            expert = project.referrals.send(interview, evidence.dimensions, candidates, name)
            if not expert.has_link:
                issue_link(project, expert)
            st.rerun()


def _draw_progress(tasks: list[Assignment]) -> None:
    queues: dict[str, list[Assignment]] = {}
    for task in tasks:
        queues.setdefault(task.expert.name, []).append(task)
    for name, queue in queues.items():
        done = sum(task.finished_score is not None for task in queue)
        said = f"{name} has given {done:,} of {counted(len(queue), 'score')}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(done / len(queue), plain(said))
            if done < len(queue):
                st.button("Refresh", f"refresh {name}", icon=":material/refresh:", type="tertiary")


def _draw_adoption(project: Project, evidence: Evidence, candidates: set[str]) -> None:
    rulings = project.referrals.waiting(evidence.interview, candidates)
    if not rulings:
        return
    with st.expander(f"Experts have given {counted(len(rulings), 'new score')}"):
        rows = [
            (r.candidate, r.dimension.item, r.dimension.name, r.score, r.given_by) for r in rulings
        ]
        headings = ("Candidate", "Question", "Competency", "Score", "By")
        st.dataframe([dict(zip(headings, row, strict=True)) for row in rows], hide_index=True)
    # The key holds the scores, so that a press never adopts one that was not on the page.
    if st.button("Make the experts' scores final", f"adopt {hash(tuple(rows))}", type="primary"):
        with errors_shown():
            project.final_scores.give(evidence.interview, rulings)
            st.rerun()
