"""Making, moving and deleting projects, and what is in one."""

import streamlit as st

from dashboard.project.project_panel import draw_project
from dashboard.project.project_picker import pick_project
from dashboard.session.example import draw_example_button
from dashboard.shell import access
from dashboard.shell.page import owner_page
from dashboard.widgets.display import errors_shown, select_next
from xai_core import Project
from xai_core.projects import archive

with owner_page("Projects", "A project keeps rubrics, responses, scorers, results and marks."):
    with st.container(horizontal=True):
        with st.popover("New project", icon=":material/add:"), st.form("new", border=False):
            name = st.text_input("Name")
            if st.form_submit_button("Create", type="primary"):
                with errors_shown():
                    select_next("project", Project.open(name, create=True).id)
        with st.popover("Open a project file", icon=":material/upload:"):
            file = st.file_uploader("A file exported from Rubric Lens", archive.SUFFIX)
            if file and st.button("Import it", type="primary"):
                with errors_shown():
                    # A second click finds the first one's project.
                    opened = st.session_state.setdefault("opened files", {})
                    if file.file_id not in opened:
                        opened[file.file_id] = archive.import_project(file)
                    select_next("project", opened[file.file_id])
                    st.success("Imported, as a new project.")
        draw_example_button("projects")
        if access.is_protected():
            with st.popover("Access", icon=":material/lock:"):
                st.button("Sign out", on_click=access.sign_out)
                access.draw_passphrase_form("Change the passphrase")
    if project := pick_project():
        draw_project(project)
    else:
        st.info("There are no projects yet. Import a file of responses, or save an explanation.")
        st.page_link("pages/import.py", label="Import responses", icon=":material/upload_file:")
