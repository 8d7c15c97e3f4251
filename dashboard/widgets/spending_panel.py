"""A model's prices, the dashboard's cap, and what has been spent against it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.session.api_access import visitor_pool
from dashboard.widgets.display import plain
from xai_core.base.names import counted
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.ledger import Cap, Ledger
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import account_of, money, priced_as

_PRICE_LABELS = {
    "sent": "$ per million tokens sent",
    "received": "$ per million tokens received",
    "cached": "$ per million cached tokens, if less",
}


def _follow(keys: list[str], stored: tuple[Any, ...], save: Callable[..., None]) -> None:
    """Boxes show what is stored, which another tab may have changed, until they are typed in."""
    state, marker = st.session_state, f"shown {keys}"
    typed = tuple(state.get(key, value) for key, value in zip(keys, stored, strict=True))
    if typed != state.get(marker, stored):
        save(*(stored := typed))
    state.update(dict(zip(keys, stored, strict=True)) | {marker: stored})


def draw_spending(settings: ScorerSettings, place: str = "") -> None:
    ledger = visitor_pool().meter.ledger
    with st.expander("Prices and spending cap", expanded=True, key=f"{place}spending"):
        _draw_prices(ledger, settings, place)
        _follow([f"{place}cap"], (ledger.cap(),), ledger.set_cap)
        _cap_box("Spending cap, $", f"{place}cap")
        tally = st.empty()
        if st.button(
            "Count from zero", f"{place}again", icon=":material/restart_alt:", type="tertiary"
        ):
            ledger.start_again()
        calls, cost = ledger.spent()
        tally.caption(
            plain(
                f"Spent: {money(cost)} in {counted(calls, 'call')}. The cap covers every page, "
                "judge and visitor of this dashboard, and outlasts a restart."
            )
        )
        if held := ledger.held_for_batches():
            st.caption(plain(f"A further {money(held)} is set aside for batches that are out."))
        if settings.spend_cap is not None:
            _draw_scorers_cap(ledger, account_of(settings), settings.spend_cap, place)


def _draw_prices(ledger: Ledger, settings: ScorerSettings, place: str) -> None:
    model = priced_as(settings)
    keys = [place + name for name in _PRICE_LABELS]
    known = ledger.price(model) or settings.price or ()
    stored = (*known, None, None, None)[: len(keys)]
    _follow(keys, stored, lambda *typed: ledger.set_price(model, typed))
    for key, label in zip(keys, _PRICE_LABELS.values(), strict=True):
        st.number_input(plain(label), 0.0, None, None, format="%g", key=key)
    if not known and endpoint_of(settings).is_local:
        st.button(
            "This model is free",
            f"{place}free",
            "Sets its prices to 0. Not for a server that passes calls on to a paid service.",
            on_click=ledger.set_price,
            args=(model, (0.0, 0.0)),
        )


def _draw_scorers_cap(ledger: Ledger, account: str, saved: float, place: str) -> None:
    key = f"{place}cap of {account} {saved}"
    save = partial(ledger.set_scorer_cap, account, saved)
    _follow([key], (ledger.scorer_cap(account, saved),), save)
    _cap_box("This judge's own cap, $", key)
    spent = ledger.spent_against(Cap(saved, account))
    st.caption(plain(f"This judge has spent {money(spent)}. A run stops at either cap."))


def _cap_box(label: str, key: str) -> None:
    st.number_input(plain(label), 0.0, None, None, 0.5, key=key, placeholder="None")
