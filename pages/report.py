"""The evidence as files to hand over."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_or_stop
from dashboard.project.feedback_panel import draw_feedback
from dashboard.project.project_picker import project_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.display import KEPT, download, select_next, show_html, switch
from xai_core.files.export import to_csv_zip, to_excel
from xai_core.projects.dossier import dossier_of
from xai_core.views.first_page import status_of
from xai_core.views.report import Report

BADGES = {
    "Not run": ":gray-badge[Not run]",
    "Flagged": ":orange-badge[:material/flag: Has flags]",
    "": ":blue-badge[Included]",
}
# The page, and the view on it.
MADE_ON = {
    "Agreement with raters": ("cohort", "Agreement with raters"),
    "Totals": ("cohort", "Totals"),
    "Pinned cases": ("cohort", "Revise and compare"),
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
    anonymous = st.toggle("Leave out candidates' ids and texts", key="anonymous", **KEPT)
    with st.spinner("Gathering the evidence…"):
        report = Report(dossier_of(evidence), anonymous=anonymous)
    with st.container(horizontal=True):
        download("Report", report.html, "report.html", "primary")
        download("Tables for Excel", lambda: to_excel(report.tables()), "tables.xlsx", "secondary")
        download("Tables as CSV", lambda: to_csv_zip(report.tables()), "tables.zip", "secondary")
    quoting = "They quote responses, so share them as you would the responses themselves. "
    st.caption(quoting * (not anonymous) + "For a PDF, open the report and print it.")
    first, parts = st.columns([3, 2], border=True)
    with first:
        show_html(report.first_page_html(), "first page")
    with parts, st.container(gap="xsmall"):
        for title, blocks in report.sections.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(title, width="stretch")
                can_run = status_of(blocks) == "Not run" and title in MADE_ON
                if can_run and st.button("Go there", f"go {title}", type="tertiary"):
                    page, view = MADE_ON[title]
                    select_next("view", view)
                    st.switch_page(f"pages/{page}.py")
                st.markdown(BADGES[status_of(blocks)], width="content")
    st.caption("For one score in plain words, download “One page” below any heatmap.")
