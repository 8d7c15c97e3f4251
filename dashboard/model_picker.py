"""The sidebar's choice of scorer."""

import streamlit as st

from xai_core.scorers import KINDS
from xai_core.scorers.settings import ScorerSettings


def pick_scorer() -> ScorerSettings:
    name = st.selectbox(
        "Kind of scorer",
        KINDS,
        format_func=lambda name: KINDS[name].title,
        key="kind",
        persist_state="session",
    )
    kind = KINDS[name]
    st.caption(kind.about)
    model = st.selectbox(
        "Model",
        kind.suggested,
        key=f"model {name}",
        accept_new_options=True,
        help="Pick one, or type a Hugging Face id or the path of a folder.",
        persist_state="session",
    )
    return ScorerSettings(kind=name, model=(model or "").strip())
