"""Streamlit reads cookies but cannot set them."""

import streamlit as st


def set_cookie(name: str, value: str, seconds: int) -> None:
    """The value is ours, and holds only digits, letters, dashes and dots."""
    with st.container(key=f"unseen-{name}"):
        st.html(
            f'<script>document.cookie = "{name}={value}; max-age={seconds}; path=/; '
            'samesite=strict" + (location.protocol == "https:" ? "; secure" : "")</script>',
            unsafe_allow_javascript=True,
        )
