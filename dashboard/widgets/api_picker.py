"""The sidebar's settings for an API model."""

from typing import Any

import streamlit as st

from dashboard.session.api_access import api_access
from dashboard.widgets.display import KEPT, errors_shown, plain
from xai_core import XaiError
from xai_core.base import limits
from xai_core.scorers.api.endpoint import Endpoint, configured_keys, endpoint_for
from xai_core.scorers.settings import API_PREFIX, ScorerSettings
from xai_core.scorers.spending import money

_DEFAULT_CAP = 1.0


def ask_for_key(endpoint: Endpoint, place: str = "api") -> None:
    keys, name = api_access().pool.keys, f"{place} key {endpoint.url}"
    typed = st.text_input(
        "API key",
        key=name,
        type="password",
        autocomplete="off",
        placeholder="Set on the server" if endpoint.key else "Given" * bool(keys.get(endpoint.url)),
        help="It stays in this browser session, and goes to this address only.",
        on_change=lambda: keys.update({endpoint.url: ""}),
        **KEPT,
    )
    keys[endpoint.url] = keys.get(endpoint.url) or typed


def pick_connection() -> dict[str, Any]:
    access = api_access()
    typed = st.text_input(
        "Server address",
        next(iter(configured_keys())),
        key="base_url",
        help="Azure: https://NAME.openai.azure.com. Ollama: http://localhost:11434.",
        **KEPT,
    )
    endpoint = endpoint_for(typed)
    ask_for_key(endpoint)
    name = st.text_input("Model name", key="api model", help="On Azure, the deployment.", **KEPT)
    if st.button("List the server's models", type="tertiary", icon=":material/list:"):
        with errors_shown():
            access.list_models(ScorerSettings(base_url=endpoint.url, timeout=15))
    if listed := access.models.get(endpoint.url):
        st.selectbox(
            "Models on the server",
            listed,
            index=None,
            key="listed model",
            on_change=lambda: st.session_state.update(
                {"api model": st.session_state["listed model"] or ""}
            ),
        )
    options = _pick_spending(free=endpoint.is_local) | _pick_calls()
    if not name.strip():
        raise XaiError("Type the API model's name.")
    if options["price"] is None and not endpoint.is_local:
        raise XaiError(
            "Enter the model's two prices, so that the spending cap can hold. "
            "Enter 0 if the server is free."
        )
    return {"model": API_PREFIX + name.strip(), "base_url": endpoint.url, **options}


def _pick_spending(*, free: bool) -> dict[str, Any]:
    with st.expander("Prices and spending cap", expanded=not free):
        prices = [
            st.number_input(plain(f"$ per million tokens {way}"), 0.0, None, None, key=way, **KEPT)
            for way in ("sent", "received")
        ]
        cap = st.number_input(
            plain("Spending cap, $"), 0.0, None, _DEFAULT_CAP, 0.5, key="cap", **KEPT
        )
        used = api_access().pool.meter.used
        spent = f"{money(used.cost)} in " if used.cost is not None else ""
        st.caption(
            plain(f"The cap covers this browser session: {spent}{used.requests:,} calls so far.")
        )
    return {"price": None} if None in prices else {"price": prices, "spend_cap": cap}


def _pick_calls() -> dict[str, Any]:
    with st.expander("Calls and replies"):
        return {
            "reading": st.selectbox(
                "Read the score from",
                ["auto", "logprobs", "parsed"],
                format_func={
                    "auto": "Probabilities if given",
                    "logprobs": "Probabilities",
                    "parsed": "The reply's number",
                }.__getitem__,
                key="reading",
                **KEPT,
            ),
            "score_label": st.text_input(
                "Score label",
                key="score label",
                help="Only for replies with several numbers: the words before the right one.",
                **KEPT,
            ).strip()
            or None,
            "temperature": st.number_input(
                "Temperature", 0.0, 2.0, 0.0, 0.1, key="temperature", **KEPT
            ),
            "max_tokens": st.number_input(
                "Most tokens in a reply",
                1,
                None,
                None,
                key="max tokens",
                placeholder="Automatic",
                **KEPT,
            ),
            "concurrency": st.number_input(
                "Calls at once", 1, limits.CONNECTIONS, 8, key="concurrency", **KEPT
            ),
            "timeout": st.number_input("Time-out, seconds", 1, 3600, 60, key="timeout", **KEPT),
        }
