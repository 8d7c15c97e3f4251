"""Choices that training and studies share."""

from collections.abc import Sequence

import streamlit as st

from dashboard.widgets.display import KEPT, choose
from dashboard.widgets.model_picker import pick_model
from xai_core.training.ways import ACCUMULATIONS, BFF, LEARNING_RATES, WAYS, TuningSettings


def pick_base_model(way: str) -> str:
    return pick_model(WAYS[way].base, f"base {WAYS[way].base}", trained=False)


def pick_recipes(ways: Sequence[str], key: str) -> dict[str, TuningSettings]:
    """One for each way."""
    if not any(WAYS[way].tunes_weights for way in ways):
        return dict.fromkeys(ways, TuningSettings())
    with st.expander("Settings for specialists"):
        searches = st.toggle(
            "Search for the best learning rate and accumulation",
            help="Tries 12 settings on the training examples. It takes about 37 times as long.",
            key=f"{key} search",
            **KEPT,
        )
        with st.container(horizontal=True):
            rate = choose(
                "Learning rate",
                [None, *LEARNING_RATES],
                f"{key} rate",
                format_func=lambda rate: f"{rate:g}" if rate else "The usual one",
                disabled=searches,
            )
            accumulation = choose(
                "Gradient accumulation", ACCUMULATIONS, f"{key} accumulation", disabled=searches
            )
            epochs = st.number_input(
                "Passes over the examples",
                min_value=1,
                max_value=200,
                value=None,
                placeholder="The usual number",
                key=f"{key} epochs",
                **KEPT,
            )
            candidates = 1
            if BFF in ways:
                candidates = st.number_input(
                    "Prompts to try", 1, 100, 4, key=f"{key} candidates", **KEPT
                )

    def recipe_for(way: str) -> TuningSettings:
        return TuningSettings(
            learning_rate=None if searches else rate or WAYS[way].usual_learning_rate,
            accumulation=None if searches else accumulation,
            epochs=epochs,
            candidates=candidates,
        )

    return {way: recipe_for(way) for way in ways}
