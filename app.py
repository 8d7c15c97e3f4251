"""Rubric Lens: the dashboard's navigation."""

import streamlit as st

st.navigation(
    [
        st.Page("pages/explain.py", title="Explain", icon=":material/highlight:", default=True),
        st.Page("pages/faithfulness.py", title="Faithfulness", icon=":material/fact_check:"),
    ],
    position="top",
).run()
