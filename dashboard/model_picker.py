"""The sidebar's choice of scorer."""

from collections.abc import Sequence

import streamlit as st

from xai_core.scorers import KINDS
from xai_core.scorers.settings import ScorerSettings

ANOTHER = "Another model…"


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
    return ScorerSettings(kind=name, model=_pick_model(name, kind.suggested))


def _pick_model(kind: str, suggested: Sequence[str]) -> str:
    model = st.selectbox(
        "Model", [*suggested, ANOTHER], key=f"model {kind}", persist_state="session"
    )
    if model != ANOTHER:
        return model
    return st.text_input(
        "Hugging Face id or folder",
        key=f"other {kind}",
        placeholder="owner/name",
        persist_state="session",
    ).strip()
