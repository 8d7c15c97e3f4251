"""The owner's side of an expert study."""

import streamlit as st

from dashboard.experts import design_panel, links_panel, marks_panel, roster_panel, settling_panel
from dashboard.project.project_picker import pick_project
from dashboard.session.example import draw_example_button
from dashboard.shell.page import owner_page
from dashboard.widgets.display import switch

VIEWS = (
    "Links and progress",
    "Settle differences",
    "Experts and imports",
    "Import and export marks",
)

with owner_page(
    "Ask experts what matters",
    "Each expert gets a link to their own queue. They never see a score, or anyone else's marks.",
):
    project = pick_project()
    view = switch("Show", VIEWS, "experts view", label_visibility="collapsed")
    if view == "Import and export marks":
        marks_panel.draw_exchange(project)
    elif project is None:
        st.info("Experts mark a project's responses, and there is no project yet.")
        draw_example_button("experts", primary=True)
    elif view == "Links and progress":
        design_panel.draw_design(project)
        links_panel.draw_links(project)
    elif view == "Settle differences":
        settling_panel.draw_settling(project)
    else:
        roster_panel.draw_roster(project)
