"""Who may open the owner's pages."""

import re
import secrets
from collections.abc import Callable, Mapping
from functools import wraps
from typing import ParamSpec

import streamlit as st

from dashboard.session.draft import forget_drafts, keep_draft
from dashboard.shell.cookies import set_cookie
from dashboard.shell.visitor import (
    PASS_COOKIE,
    current_visitor,
    has_oidc,
    is_protected,
    is_shared,
)
from dashboard.widgets.display import errors_shown, plain
from xai_core import XaiError
from xai_core.projects import passphrase
from xai_core.scorers import allowed
from xai_core.scorers.kinds import KINDS
from xai_core.training.ways import TuningSettings

_BROWSER_COOKIE = "rubric_lens_browser"
_IS_NEW = "passphrase is new"
_YEAR = 365 * 24 * 3600
Arguments = ParamSpec("Arguments")


@st.cache_resource(show_spinner=False)
def _gate() -> passphrase.PassphraseGate:
    # Reading the secrets puts their top-level entries in the environment.
    st.secrets.load_if_toml_exists()
    if is_shared():
        suggested = (model for kind in KINDS.values() for model in kind.suggested)
        allowed.restrict([*suggested, TuningSettings().template_model])
    passphrase.adopt_from_environment()
    return passphrase.PassphraseGate()


def browser_id() -> str:
    shown = str(st.context.cookies.get(_BROWSER_COOKIE, ""))
    known = shown if re.fullmatch("[0-9a-f]{32}", shown) else secrets.token_hex(16)
    return str(st.session_state.setdefault("browser", known))


def _providers() -> dict[str, str | None]:
    """Each one's button, and its name in the secrets. One that stands in [auth] itself has none."""
    auth = st.secrets["auth"] if has_oidc() else {}
    providers: dict[str, str | None] = {}
    if "client_id" in auth:
        providers["Sign in with your organisation"] = None
    for name, section in auth.items():
        if isinstance(section, Mapping) and "client_id" in section:
            providers[f"Sign in with {name}"] = name
    return providers


def is_owner() -> bool:
    return current_visitor().is_owner()


def owner_only(act: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """For a callback, a dialog or a fragment. They run before the page's check, or without it."""

    @wraps(act)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        if not is_owner():
            st.rerun()
        act(*arguments, **options)
        keep_draft()

    return checked


def require_owner() -> None:
    """Ends the page here for anyone else."""
    gate = _gate()
    set_cookie(_BROWSER_COOKIE, browser_id(), _YEAR)
    if "pass" in st.session_state:
        # So that a refresh or a second tab stays signed in.
        shown = st.session_state["pass"]
        set_cookie(PASS_COOKIE, shown, passphrase.PASS_SECONDS if shown else 0)
    if is_owner():
        if st.session_state.pop(_IS_NEW, False):
            st.toast(
                "The passphrase is set. Keep it safe: you need it to sign in.", duration="long"
            )
        return
    with st.container(width=480):
        st.title("Sign in", anchor=False)
        _draw_sign_in(gate)
        st.caption("Asked to mark answers? Open the link that you were sent.")
    st.stop()


def _draw_sign_in(gate: passphrase.PassphraseGate) -> None:
    if not is_protected():
        st.info(
            "Others can reach this server, so it needs a passphrase first. Where it runs, type "
            f"`rubric-lens passphrase`, or start it with `{passphrase.VARIABLE}` set."
        )
    account = current_visitor().account
    if account and account.objection:
        st.error(plain(account.objection))
        st.button("Use another account", on_click=st.logout)
    else:
        for label, name in _providers().items():
            st.button(plain(label), on_click=st.login, args=(name,), type="primary")
    if passphrase.has_passphrase():
        with st.form("sign in", clear_on_submit=True):
            typed = st.text_input("Passphrase", type="password", autocomplete="current-password")
            if st.form_submit_button("Sign in", type="primary"):
                with errors_shown():
                    st.session_state["pass"] = gate.enter(typed, browser_id())
                    st.rerun()


def draw_passphrase_form(button: str) -> None:
    with st.form("passphrase", width=480):
        hint = f"At least {passphrase.SHORTEST} characters. Three or four words do well."
        first = st.text_input("New passphrase", type="password", placeholder=hint)
        again = st.text_input("The same again", type="password")
        if st.form_submit_button(button, type="primary"):
            with errors_shown():
                if first != again:
                    raise XaiError("The two do not match. Type them again.")
                passphrase.set_passphrase(first)
                st.session_state["pass"] = passphrase.new_pass(browser_id())
                st.session_state[_IS_NEW] = True
                st.rerun()


@owner_only
def sign_out() -> None:
    """In every tab of this browser."""
    forget_drafts(browser_id())
    visitor = current_visitor()
    logins = {browser_id(), passphrase.browser_of(visitor.shown_pass)}
    if visitor.account:
        logins.add(visitor.account.email)
    for login in filter(None, logins):
        passphrase.sign_out(login)
    st.session_state.clear()
    st.session_state["pass"] = ""
    if visitor.account:
        st.logout()
