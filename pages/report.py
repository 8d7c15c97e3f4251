"""The evidence as files to hand over."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_or_stop
from dashboard.project.feedback_panel import draw_feedback
from dashboard.project.project_picker import project_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.display import download, select_next, switch
from xai_core.files.export import to_csv_zip, to_excel
from xai_core.projects.evidence import dossier_of
from xai_core.views.report import report_html, report_tables, sections_of, status_of

BADGES = {
    "Not run": ":gray-badge[Not run]",
    "Flagged": ":orange-badge[:material/flag: Has flags]",
    "": ":blue-badge[Included]",
}
# The page, and the view on it.
MADE_ON = {
    "Agreement with raters": ("cohort", "Agreement with raters"),
    "Totals": ("cohort", "Totals"),
    "Groups": ("cohort", "Groups"),
    "What is rewarded": ("cohort", "What it rewards"),
    "Faithfulness": ("cohort", "What it rewards"),
    "Its stated reasons": ("cohort", "Its reasons"),
    "Agreement with experts' marks": ("agreement", None),
    "Audit": ("audit", None),
}
FEEDBACK = "Feedback for a candidate"

with owner_page("Hand over a report", "One file that opens offline and prints well."):
    evidence = evidence_or_stop(project_or_stop())
    if (
        switch("Write", ["On the scorer", FEEDBACK], "report", label_visibility="collapsed")
        == FEEDBACK
    ):
        draw_feedback(evidence)
        st.stop()
    with st.spinner("Gathering the evidence…"):
        sections = sections_of(dossier_of(evidence))
    tables = report_tables(evidence, sections)
    with st.container(horizontal=True):
        download("Report", lambda: report_html(evidence, sections), "report.html", "primary")
        download("Tables for Excel", lambda: to_excel(tables), "tables.xlsx", "secondary")
        download("Tables as CSV", lambda: to_csv_zip(tables), "tables.zip", "secondary")
    st.caption("They quote responses, so share them as you would the responses themselves.")
    with st.container(border=True, width=720, gap="xsmall"):
        for title, blocks in sections.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(title, width="stretch")
                can_run = status_of(blocks) == "Not run" and title in MADE_ON
                if can_run and st.button("Go there", f"go {title}", type="tertiary"):
                    page, view = MADE_ON[title]
                    select_next("view", view)
                    st.switch_page(f"pages/{page}.py")
                st.markdown(BADGES[status_of(blocks)], width="content")
    st.caption("For one score in plain words, download “One page” below any heatmap.")
