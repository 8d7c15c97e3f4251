"""Making, moving and deleting projects, and what is in one."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.project.project_panel import draw_project
from dashboard.project.project_picker import pick_project
from dashboard.session.example import draw_example_button
from dashboard.shell import access
from dashboard.shell.page import owner_page
from dashboard.shell.visitor import is_protected
from dashboard.widgets.display import KEPT, errors_shown, select_next
from xai_core import Project
from xai_core.projects import PROJECT_SUFFIX


def _import_once(file: UploadedFile) -> None:
    """A second click finds the first one's project, unless that has been deleted since."""
    imported = st.session_state.setdefault("opened files", {})
    if imported.get(file.file_id) in {project.id for project in Project.all()}:
        st.info("This file is already imported. Its project is open below.")
    else:
        imported[file.file_id] = Project.from_file(file).id
        st.success("Imported, as a new project.")
    select_next("project", imported[file.file_id])


with owner_page("Projects"):
    with st.container(horizontal=True):
        with st.popover("New project", icon=":material/add:"):
            # A new key empties the box once the project is made.
            name = st.text_input("Name", key=f"new project {len(Project.all())}", **KEPT)
            if st.button("Create", type="primary"):
                with errors_shown():
                    select_next("project", Project.open(name, create=True).id)
        with st.popover("Open a project file", icon=":material/upload:"):
            file = st.file_uploader("A file exported from Rubric Lens", PROJECT_SUFFIX)
            if file and st.button("Import it", type="primary"):
                with errors_shown():
                    _import_once(file)
        draw_example_button("projects")
        if is_protected():
            with st.popover("Access", icon=":material/lock:"):
                st.button("Sign out", on_click=access.sign_out)
                access.draw_passphrase_form("Change the passphrase")
    if project := pick_project():
        draw_project(project)
    else:
        st.info("There are no projects yet. Bring in a spreadsheet of answers to start one.")
        st.page_link("pages/import.py", label="Bring in answers", icon=":material/upload_file:")
