"""The pages, grouped by task."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

_MENUS = {
    "One response": [
        ("explain", "Explain", "highlight"),
        ("faithfulness", "Faithfulness", "fact_check"),
        ("compare", "Compare", "compare_arrows"),
        ("guide", "Method guide", "signpost"),
    ],
    "A cohort": [
        ("projects", "Projects", "folder"),
        ("import", "Import", "upload_file"),
        ("cohort", "Cohort", "groups"),
        ("audit", "Audit", "rule"),
    ],
    "Experts": [("experts", "Links and marks", "link"), ("agreement", "Agreement", "handshake")],
    "Training": [("train", "Train", "model_training"), ("study", "Study", "science")],
    "Share": [("report", "Report", "description"), ("present", "Present", "slideshow")],
}
_BY_LINK_ONLY = ("annotate", "saved")


def current_page() -> StreamlitPage:
    menus = {
        menu: [
            st.Page(
                f"pages/{name}.py",
                title=title,
                icon=f":material/{icon}:",
                default=name == "explain",
            )
            for name, title, icon in pages
        ]
        for menu, pages in _MENUS.items()
    }
    menus["Share"] += [st.Page(f"pages/{name}.py", visibility="hidden") for name in _BY_LINK_ONLY]
    st.session_state["navigated"] = True
    return st.navigation(menus, position="hidden" if "link" in st.query_params else "top")


def come_through_navigation() -> None:
    """A deep link to a fresh server runs its page without app.py, and so without the menus."""
    if "navigated" not in st.session_state:
        current_page()
        st.rerun()
