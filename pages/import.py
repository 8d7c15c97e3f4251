"""A file of responses, into a project."""

from pathlib import PurePath

import streamlit as st

from dashboard.project.import_panel import draw_preview, pick_layout, pick_rubrics, table_in
from dashboard.project.project_picker import forget_cached_text
from dashboard.session.example import draw_example_button
from dashboard.shell.page import owner_page
from dashboard.widgets.display import plain, select_next
from xai_core.base import limits
from xai_core.files.responses import entries_in
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import projects, responses

TYPES = ["csv", "tsv", "txt", "xlsx", "xls", "xlsm", "ods", "jsonl", "json"]

with owner_page("Import responses", "From a spreadsheet, a JSONL file or a Qualtrics export."):
    file = st.file_uploader(
        "A file with a row for each response", TYPES, help=f"Up to {limits.ROWS:,} rows."
    )
    if file is None:
        st.caption("Columns for ids, items, human scores and groups are optional.")
        draw_example_button("import")
        st.stop()
    table = table_in(file)
    st.subheader("1. Check the columns", anchor=False)
    entries, problems = entries_in(table, pick_layout(table, file.file_id))
    draw_preview(entries, problems)

    st.subheader("2. Choose the project and rubric", anchor=False)
    known = {project.id: project.name for project in projects.all_projects()}
    left, right = st.columns(2)
    project_id = left.selectbox(
        "Into", [0, *known], format_func=lambda i: known.get(i, "A new project")
    )
    name = known.get(project_id) or right.text_input("Its name", PurePath(file.name).stem)
    rubrics = pick_rubrics(entries, table, project_id)

    if st.button(f"Import {len(entries):,} responses", type="primary", disabled=not entries):
        project_id = project_id or projects.create_project(name).id
        added = responses.add_responses(project_id, entries)
        for item, rubric in rubrics.items():
            projects.set_rubric(project_id, item, rubric)
        if rubrics and not projects.scorers_of(project_id):
            projects.save_scorer(project_id, ScorerSettings())
        forget_cached_text()
        select_next("project", project_id)
        known_before = len(entries) - added.new - added.reworded
        st.success(
            plain(f"{added.new:,} responses were added to {name}.")
            + f" {added.reworded:,} have new text, as a new version." * bool(added.reworded)
            + f" {known_before:,} were there already." * bool(known_before)
        )
        st.page_link(
            "pages/cohort.py", label="Go on to score them", icon=":material/arrow_forward:"
        )
