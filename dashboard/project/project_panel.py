"""One project: its responses and rubrics, its file, and deleting."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dashboard.project.project_picker import cohort_of, forget_cached_text
from dashboard.shell.page import link_to
from dashboard.widgets.display import download, errors_shown, plain, show_html
from dashboard.widgets.rubric_review import draw_rubric_editor
from xai_core.data.entry import DEFAULT_ITEM
from xai_core.store import archive, projects, responses, results
from xai_core.store.tables import Project
from xai_core.views.heatmap import prose_html


def draw_project(project: Project) -> None:
    counts = responses.item_counts(project.id)
    st.subheader(plain(project.name), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link("pages/import.py", label="Import responses", icon=":material/upload_file:")
        export = partial(archive.export_project, project.id)
        download("Export the project", export, f"project-{project.id}{archive.SUFFIX}")
        if st.button("Delete the project", icon=":material/delete:", type="tertiary"):
            _confirm(f"“{project.name}”", partial(responses.delete_project, project.id))
    listing, rubrics = st.tabs([f"Responses ({sum(counts.values()):,})", "Rubrics"])
    with listing:
        if counts:
            _draw_responses(project)
    with rubrics:
        item = st.selectbox("Item", list(counts) or [DEFAULT_ITEM])
        saved = projects.current_rubrics(project.id).get(item)
        rubric = draw_rubric_editor(f"{project.id} {item}", saved.rubric if saved else None)
        changed = rubric is not None and (saved is None or rubric != saved.rubric)
        if st.button("Save the rubric", type="primary", disabled=not changed) and rubric:
            projects.set_rubric(project.id, item, rubric)
            st.rerun()
        if saved:
            st.caption(
                f"This is version {saved.version}. A change makes a new version: scores and marks "
                "made under the old one are kept, and no longer count."
            )


def _draw_responses(project: Project) -> None:
    table = cohort_of(project).table[["id", "item", "words", "response"]]
    picked = st.dataframe(
        table.rename(columns=str.capitalize),
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"responses {project.id} {len(table)}",
    ).selection.rows
    if not picked:
        st.caption("Tick a row to read it, open its explanations or delete it.")
        return
    row = responses.response_by_id(int(table.index[picked[0]]))
    with st.container(border=True):
        show_html(prose_html(row.entry.response, [], []), "response", compact=True)
        with st.container(horizontal=True):
            for result_id, scorer, variant in results.saved_explanations(row.id):
                st.link_button(plain(f"{scorer}: {variant}"), link_to("saved", id=result_id))
        if st.button("Delete this response", icon=":material/delete:"):
            _confirm(f"the response “{row.key}”", partial(responses.delete_response, row.id))


@st.dialog("Delete for good?")
def _confirm(what: str, delete: Callable[[], None]) -> None:
    st.markdown(
        f"This deletes {plain(what)}, with every version, score, explanation and mark that comes "
        "from it. Backups, exported files and trained models stay as they are."
    )
    if st.button("Delete", type="primary"):
        with errors_shown():
            delete()
            forget_cached_text()
            st.rerun()
