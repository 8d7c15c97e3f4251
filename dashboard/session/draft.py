"""One tab's work, kept through a reload: every widget that is given `KEPT`, and every value
from `kept_value`. It stays in the server's memory, and only the same browser gets it back.

Each visit works on a copy: of its own tab's draft after a reload, and of the browser's latest in a
new tab. So two tabs never write to one draft.
"""

import copy
import re
import secrets
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import streamlit as st
from cachetools import TTLCache
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id

from dashboard.widgets.display import asset

Value = TypeVar("Value")
_PLACE = "draft place"
_KEPT_KEYS = "kept keys"
_PAGE = "draft page"
_SECONDS = 12 * 3600
_MOST_DRAFTS = 2000


class _DraftPlace(NamedTuple):
    """Whose draft it is."""

    browser: str
    tab: str


# The one that was changed last comes last.
_drafts: TTLCache[_DraftPlace, dict[str, Any]] = TTLCache(_MOST_DRAFTS, _SECONDS)
_lock = threading.Lock()


def kept_value(key: str, make: Callable[[], Value]) -> Value:
    """The session's value under `key`, which from now on outlasts a reload."""
    _kept_keys().add(key)
    if key not in st.session_state:
        st.session_state[key] = make()
    value: Value = st.session_state[key]
    return value


def open_draft(browser: str) -> None:
    """At the top of every page. A browser that has drafts is first asked which tab this is."""
    if _PLACE not in st.session_state:
        _restore(browser)
    _talk_to_tab(st.session_state[_PLACE].tab)
    if st.session_state.get(_PAGE) != st.context.url:
        st.session_state[_PAGE] = st.context.url
        # Streamlit carries to another page only the values that were typed since the last reload.
        st.session_state.update(_current_draft())
    keep_draft()


def keep_draft() -> None:
    if place := st.session_state.get(_PLACE):
        draft = _current_draft()
        with _lock:
            _drafts[place] = draft


def forget_drafts(browser: str) -> None:
    with _lock:
        for place in [place for place in _drafts if place.browser == browser]:
            del _drafts[place]


def _restore(browser: str) -> None:
    with _lock:
        by_tab = {place.tab: _drafts[place] for place in _drafts if place.browser == browser}
    if by_tab:
        earlier = (st.session_state.get("tab") or {}).get("earlier")
        if earlier is None:
            _talk_to_tab(None)
            st.stop()
        draft = by_tab.get(earlier["tab"], list(by_tab.values())[-1])
        for key, value in (copy.deepcopy(draft) | _still_typed(draft, earlier["typed"])).items():
            st.session_state.setdefault(key, value)
        _kept_keys().update(draft)
    st.session_state[_PLACE] = _DraftPlace(browser, secrets.token_hex(8))


def _still_typed(draft: dict[str, Any], by_css_class: dict[str, str | float]) -> dict[str, Any]:
    """What stood in the draft's boxes when the page was left, by their keys."""
    classes = {key: "st-key-" + re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip()) for key in draft}
    # Keys in another script can come to one class. Such boxes keep what they had sent.
    uses = Counter(classes.values())
    typed = {}
    for key, name in classes.items():
        if name in by_css_class and uses[name] == 1:
            value = by_css_class[name]
            # A box for whole numbers must not get a fraction.
            typed[key] = int(value) if isinstance(draft[key], int) else value
    return typed


def _talk_to_tab(tab: str | None) -> None:
    """Gives the tab its new name, or with None asks for its last name and its boxes' texts."""
    with st.container(key="unseen-tab"):
        component = st.components.v2.component("rubric_lens_tab", js=asset("tab.js"))
        component(key="tab", data={"tab": tab}, on_earlier_change=lambda: None)


def _kept_keys() -> set[str]:
    keys: set[str] = st.session_state.setdefault(_KEPT_KEYS, set())
    return keys


def _current_draft() -> dict[str, Any]:
    keys = _kept_keys()
    keys.update(_keys_of_kept_widgets())
    return {key: st.session_state[key] for key in keys if key in st.session_state}


def _keys_of_kept_widgets() -> list[str]:
    """Streamlit has no public way to say which widgets were given `persist_state`."""
    context = get_script_run_ctx()
    widget_ids = list(context.session_state._state._persist_tracker._scopes) if context else []
    return [key for key in map(user_key_from_element_id, widget_ids) if key]
