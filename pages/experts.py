"""The owner's side of an expert study."""

import streamlit as st

from dashboard.experts import links_panel, marks_panel
from dashboard.project.project_picker import pick_project
from dashboard.session.example import draw_example_button
from dashboard.shell.page import owner_page

with owner_page(
    "Ask experts what matters",
    "Each expert gets a link to their own queue. They never see a score, or anyone else's marks.",
):
    project = pick_project()
    links, exchange = st.tabs(["Links and progress", "Import and export marks"])
    with links:
        if project:
            links_panel.draw_links(project)
        else:
            st.info("Experts mark a project's responses, and there is no project yet.")
            draw_example_button("experts", primary=True)
    with exchange:
        marks_panel.draw_exchange(project)
