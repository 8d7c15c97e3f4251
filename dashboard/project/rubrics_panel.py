"""A project's rubrics with their history, and the ratings that wait for a dimension."""

from itertools import pairwise

import streamlit as st

from dashboard.project.project_picker import pick_item
from dashboard.widgets.display import KEPT, errors_shown, plain, show_html
from dashboard.widgets.rubric_review import draw_rubric_editor
from xai_core import Rubric
from xai_core.base.names import counted, folded, listed
from xai_core.data.cohort import Interview
from xai_core.data.interview import Item, LooseDimension
from xai_core.projects import Project, reads_alike
from xai_core.views.answer.difference import rubric_difference

_MOST_QUESTIONS = 12
_LEAVE_OUT = 0


def draw_rubrics(project: Project, interview: Interview) -> None:
    known = {item.name: item for item in interview.items}
    sharing = [item for item in interview.items if item.shares_rubric]
    shared = "All questions that share one rubric" if len(sharing) > 1 or not known else False
    name = pick_item(list(known), f"rubric of {project.id}", label="Question", everything=shared)
    concerned = [known[name]] if name else sharing
    saved = known[name].rubric if name else project.items.shared_rubric()
    if not name and sharing:
        st.caption(
            plain(f"That is {listed(item.name for item in sharing)}, and any that is added.")
        )
    newest = max((v.id for item in concerned for v in item.rubrics), default=0)
    rubric = draw_rubric_editor(f"{project.id} {name} {newest}", saved)
    changed = rubric is not None and not reads_alike(rubric, saved)
    afresh = False
    if rubric and saved and changed:
        _draw_consequences(saved, rubric)
        afresh = st.checkbox(
            "The rubric now means something else, so stop counting the ratings and marks so far"
        )
    if st.button("Save the rubric", type="primary", disabled=not changed) and rubric:
        project.items.set_rubric(rubric, name, afresh=afresh)
        st.rerun()
    if name and known[name].rubrics:
        _draw_history(project, known[name])
    elif saved:
        st.caption("Choose a question to see its earlier versions.")


def _draw_consequences(saved: Rubric, rubric: Rubric) -> None:
    scales = {folded(d.name): (d.low, d.high) for d in saved.dimensions}
    rescaled = [
        d.name
        for d in rubric.dimensions
        if scales.get(folded(d.name), (d.low, d.high)) != (d.low, d.high)
    ]
    if rescaled:
        st.warning(
            plain(f"The scale of {listed(rescaled)} changes, so its ratings and marks are retired.")
            + " They count again if you go back to this version.",
            icon=":material/flag:",
        )
    st.caption(
        "Ratings and marks are kept. The judge's scores count as out of date until it scores the "
        "answers again."
    )


def _draw_history(project: Project, item: Item) -> None:
    st.caption(
        f"This is version {item.rubrics[-1].version}. Score the answers again on the Review page, "
        "and its **Revise** step shows what a change did."
    )
    for version, following in list(pairwise(item.rubrics))[::-1]:
        with st.expander(f"Version {version.version}, of {version.created[:10]}"):
            show_html(rubric_difference(version.rubric, following.rubric), f"version {version.id}")
            if st.button(
                "Go back to this version", f"restore {version.id}", icon=":material/undo:"
            ):
                project.items.restore_rubric(version.id)
                st.rerun()


def draw_loose(interview: Interview) -> None:
    if waiting := interview.unplaced:
        with st.container(border=True):
            st.warning(
                "Which competency do these ratings and marks belong to? They count in no figure "
                "until you say.",
                icon=":material/help:",
            )
            _ask(interview, waiting, "unplaced")
    if retired := [dimension for dimension in interview.loose if dimension.state == "retired"]:
        with st.expander("Ratings and marks that are kept, and do not count"):
            _ask(interview, retired, "retired")


def _ask(interview: Interview, loose: list[LooseDimension], key: str) -> None:
    live = {item.name: item.dimensions for item in interview.items}
    answers = {}
    for unplaced in loose[:_MOST_QUESTIONS]:
        held = [counted(unplaced.ratings, "rating")] if unplaced.ratings else []
        if unplaced.marks:
            held.append(f"{counted(unplaced.marks, 'set')} of marks")
        scale = f", scored {unplaced.scale[0]:g} to {unplaced.scale[1]:g}" if unplaced.scale else ""
        options = {d.id: d.name for d in live[unplaced.item]} | {_LEAVE_OUT: "None: leave them out"}
        text, choice = st.columns([3, 2], vertical_alignment="center")
        text.markdown(
            f"**{plain(unplaced.name)}** · {plain(unplaced.item)}{scale} · {' and '.join(held)}"
        )
        answers[unplaced.id] = choice.selectbox(
            plain(f"Competency for {unplaced.name} of {unplaced.item}"),
            options,
            None,
            options.__getitem__,
            f"place {unplaced.id} {interview.stamp}",
            placeholder="Choose its competency",
            label_visibility="collapsed",
            **KEPT,
        )
    if (more := len(loose) - _MOST_QUESTIONS) > 0:
        st.caption(f"{more:,} more follow these.")
    if st.button("Place them", key=f"place {key}"):
        with errors_shown():
            for loose_id, live_id in answers.items():
                if live_id is not None:
                    Project.of(interview).items.place(loose_id, live_id or None)
            st.rerun()
