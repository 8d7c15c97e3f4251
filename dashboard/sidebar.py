"""The settings that every page shares, and the request that they make up."""

from typing import Any

import streamlit as st

from dashboard import workspace
from dashboard.display import plain, show_error
from dashboard.model_picker import pick_scorer
from dashboard.requests import Request
from xai_core import XaiError, limits, planning
from xai_core.methods import METHODS
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import joined
from xai_core.views.wording import shortened


def draw_sidebar() -> tuple[ScorerSettings, dict[str, Any]]:
    workspace.open_workspace()
    with st.sidebar:
        return pick_scorer(), _pick_method()


def _pick_method() -> dict[str, Any]:
    method = st.selectbox(
        "Method",
        METHODS,
        format_func=lambda name: METHODS[name].title,
        key="method",
        persist_state="session",
    )
    st.caption(METHODS[method].tells)
    unit = st.selectbox(
        "Explain by",
        ["automatic", *planning.UNITS],
        format_func=str.capitalize,
        key="unit",
        help="Automatic: words for a short answer, phrases up to 150 words, then sentences.",
        persist_state="session",
    )
    with st.expander("Budget and seed"):
        budget = st.number_input(
            "Budget (model calls)",
            1,
            limits.BUDGET,
            None,
            step=50,
            key="budget",
            placeholder="Automatic",
            help="More calls take longer and narrow the intervals.",
            persist_state="session",
        )
        seed = st.number_input("Seed", 0, 2**31, key="seed", persist_state="session")
    unit_or_none = None if unit == "automatic" else unit
    return {"method": method, "unit": unit_or_none, "budget": budget, "seed": seed}


def current_request(scorer: ScorerSettings, options: dict[str, Any]) -> Request:
    """Raises XaiError where the inputs cannot be explained as they stand."""
    rubric = workspace.current_rubric()
    sentence = st.session_state.get("sentence")
    if sentence is not None and options["unit"] != "token":
        options = options | {"unit": "word"}
    request = Request(
        response=workspace.current_response(),
        rubric=rubric,
        scorer=scorer.model_copy(update={"dimension": workspace.current_dimension(rubric)}),
        sentence=sentence,
        **options,
    )
    request.allowance()
    return request


def request_or_stop() -> Request:
    """For pages that work on the Explain page's inputs."""
    scorer, options = draw_sidebar()
    try:
        request = current_request(scorer, options)
    except XaiError as error:
        show_error(error)
        first = next(iter(workspace.examples()))
        st.button("Use an example", on_click=workspace.load_example, args=(first,))
        st.stop()
    source = "Model-written example" if workspace.shows_an_example() else "Your response"
    quoted = plain(shortened(joined(request.response), 150))
    st.caption(f"**{source}**, from the Explain page: “{quoted}”")
    return request
