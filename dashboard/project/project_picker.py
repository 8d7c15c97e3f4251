"""Choosing a project, and one of its items or dimensions."""

from collections.abc import Sequence

import streamlit as st

from dashboard.session.example import MODEL_LABELLED, draw_example_button
from dashboard.widgets.address import keep_in_address, take_from_address
from dashboard.widgets.display import choose, plain
from xai_core import Project
from xai_core.data.cohort import Interview
from xai_core.data.interview import ItemDimension
from xai_core.views.words.labels import distinct_labels


def pick_project() -> Project | None:
    known = {project.id: project for project in Project.all()[::-1]}
    if not known:
        return None
    take_from_address("project", "project", {str(project_id): project_id for project_id in known})
    with st.sidebar:
        chosen = choose("Project", list(known), "project", format_func=lambda i: known[i].name)
    keep_in_address("project", str(chosen))
    project = known[chosen]
    if project.credit:
        meaning = MODEL_LABELLED if "model-labelled" in project.credit else ""
        st.sidebar.caption(f":material/info: {plain(project.credit)} {meaning}")
    return project


def project_or_stop() -> Project:
    project = pick_project()
    if project is None or not interview_for(project).dimensions:
        st.info("This page works on a project's answers, and there are none yet.")
        with st.container(horizontal=True, vertical_alignment="center"):
            draw_example_button("empty", primary=True)
            st.page_link(
                "pages/import.py", label="Bring in your own", icon=":material/upload_file:"
            )
        st.stop()
    return project


@st.cache_resource(max_entries=3, show_spinner="Reading the project…")
def _interview(stamp: tuple[int, str], _project: Project) -> Interview:
    return _project.interview.read()


forget_interviews = _interview.clear


def interview_for(project: Project) -> Interview:
    return _interview((project.id, project.interview.stamp()), project)


def pick_item(
    names: Sequence[str], key: str, *, label: str = "Item", everything: str | bool = False
) -> str | None:
    """With `everything`, or a name for it, None is on offer too."""
    labels: dict[str | None, str] = {}
    if everything:
        labels[None] = "All items" if everything is True else everything
    labels |= distinct_labels(names).items()
    if len(names) < 2 and not isinstance(everything, str):
        return None if everything else next(iter(names), None)
    with st.container(gap="xsmall"):
        item = choose(label, list(labels), key, format_func=labels.get)
        if item and labels[item] != item:
            st.caption(plain(item))
    return item


def pick_dimension(
    dimensions: Sequence[ItemDimension], key: str, *, everything: bool = False
) -> str | None:
    """None for all of them, which without `everything` means that each item has only one."""
    names = list(dict.fromkeys(dimension.name for dimension in dimensions))
    has_several = len(dimensions) > len({dimension.item for dimension in dimensions})
    if not (len(names) > 1 if everything else has_several):
        return None
    options: list[str | None] = [None, *names] if everything else [*names]
    return choose("Competency", options, key, format_func=lambda name: name or "All competencies")
