"""Choices that the Train and Study pages share."""

from collections.abc import Sequence

import streamlit as st

from dashboard.widgets.model_picker import pick_model
from xai_core.training.ways import LEARNING_RATES, WAYS, Recipe

_USUAL_RATES = {"bitfit": 5e-4}


def pick_base_model(way: str) -> str:
    return pick_model(WAYS[way].base, f"base {WAYS[way].base}", trained=False)


def pick_recipe(ways: Sequence[str]) -> Recipe:
    if not any(WAYS[way].base == "cloze" for way in ways):
        return Recipe()
    with st.expander("Settings"):
        search = st.toggle(
            "Search for the learning rate and accumulation",
            help="Cross-validates 12 settings on the training examples. About 37 times as long.",
        )
        with st.container(horizontal=True):
            usual = _USUAL_RATES.get(ways[0], 5e-5) if len(ways) == 1 else 5e-5
            rate = st.selectbox(
                "Learning rate", LEARNING_RATES, LEARNING_RATES.index(usual), disabled=search
            )
            accumulation = st.selectbox("Gradient accumulation", [1, 2, 4], disabled=search)
            epochs = st.number_input("Epochs", 1, 200, None, placeholder="By size, as in the paper")
            candidates = st.number_input("Prompts to try", 1, 100, 4) if "bff" in ways else 1
    fixed = {} if search else {"learning_rate": rate, "accumulation": accumulation}
    return Recipe(**fixed, epochs=epochs, candidates=candidates)
