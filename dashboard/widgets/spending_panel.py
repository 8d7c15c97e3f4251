"""A model's prices, the dashboard's cap, and what has been spent against it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.session.api_access import visitor_pool
from dashboard.widgets.display import KEPT, plain
from xai_core.base.names import counted
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import money, priced_as

_WAYS = ("sent", "received")


def _follow(keys: list[str], stored: tuple[Any, ...], save: Callable[..., None]) -> None:
    """Boxes show what is stored, which another tab may have changed, until they are typed in."""
    state, marker = st.session_state, f"shown {keys}"
    typed = tuple(state.get(key, value) for key, value in zip(keys, stored, strict=True))
    if typed != state.get(marker, stored):
        save(*(stored := typed))
    state.update(dict(zip(keys, stored, strict=True)) | {marker: stored})


def draw_spending(settings: ScorerSettings, place: str = "") -> None:
    ledger, model = visitor_pool().meter.ledger, priced_as(settings)
    price = ledger.price(model) or settings.price or (None, None)
    _follow([place + way for way in _WAYS], price, lambda *typed: ledger.set_price(model, typed))
    _follow([f"{place}cap"], (ledger.cap(),), ledger.set_cap)
    is_free = endpoint_for(settings.base_url).is_local
    with st.expander("Prices and spending cap", expanded=not is_free, key=f"{place}spending"):
        for way in _WAYS:
            label = plain(f"$ per million tokens {way}")
            st.number_input(label, 0.0, None, None, format="%g", key=place + way, **KEPT)
        st.number_input(
            plain("Spending cap, $"),
            0.0,
            None,
            None,
            0.5,
            key=f"{place}cap",
            placeholder="None",
            **KEPT,
        )
        tally = st.empty()
        if st.button(
            "Count from zero", f"{place}again", icon=":material/restart_alt:", type="tertiary"
        ):
            ledger.start_again()
        calls, cost = ledger.spent()
        tally.caption(
            plain(
                f"Spent: {money(cost)} in {counted(calls, 'call')}. The cap covers every page, "
                "scorer and visitor of this dashboard, and outlasts a restart."
            )
        )
