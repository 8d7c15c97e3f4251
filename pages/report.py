"""The evidence as files to hand over."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_or_stop
from dashboard.project.project_picker import project_or_stop
from dashboard.shell.page import owner_page
from dashboard.widgets.display import download
from xai_core.files.export import to_csv_zip, to_excel
from xai_core.projects.evidence import dossier_of
from xai_core.views.report import report_html, report_tables, sections_of, status_of

BADGES = {
    "Not run": ":gray-badge[Not run]",
    "Flagged": ":orange-badge[:material/flag: Has flags]",
    "": ":blue-badge[Included]",
}
MADE_ON = {
    "Agreement with raters": "cohort",
    "Totals": "cohort",
    "Groups": "cohort",
    "What is rewarded": "cohort",
    "Faithfulness": "cohort",
    "Agreement with experts' marks": "agreement",
    "Audit": "audit",
}

with owner_page("Hand over a report", "One file that opens offline and prints well."):
    evidence = evidence_or_stop(project_or_stop())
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
                if status_of(blocks) == "Not run" and title in MADE_ON:
                    st.page_link(f"pages/{MADE_ON[title]}.py", label="Go there")
                st.markdown(BADGES[status_of(blocks)], width="content")
    st.caption("For one score in plain words, download “One page” below any heatmap.")
