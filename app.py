"""Rubric Lens: the dashboard's navigation."""

import streamlit as st

st.navigation(
    [
        st.Page("pages/explain.py", title="Explain", icon=":material/highlight:", default=True),
        st.Page("pages/faithfulness.py", title="Faithfulness", icon=":material/fact_check:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
        st.Page("pages/guide.py", title="Method guide", icon=":material/signpost:"),
    ],
    position="top",
).run()
