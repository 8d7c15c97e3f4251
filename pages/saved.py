"""A saved explanation, reopened by its link."""

import streamlit as st

from dashboard.response.saved_panel import draw_saved
from dashboard.shell.page import owner_page
from xai_core import XaiError

with owner_page("A saved explanation", "As it was when it was made. No model is called."):
    wanted = st.query_params.get("id", "")
    if not (wanted.isdecimal() and len(wanted) < 18):
        raise XaiError("This link is incomplete. Copy it again from the saved explanation.")
    draw_saved(int(wanted))
