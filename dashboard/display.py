"""Putting things on a page so that users' text stays text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from xai_core.errors import XaiError
from xai_core.files.export import to_csv
from xai_core.views.rendering import stylesheet

_ASSETS = Path(__file__).parents[1] / "assets"
# Widgets given this keep their values across pages.
KEPT: dict[str, Any] = {"persist_state": "session"}


@cache
def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def start_page(title: str, lead: str) -> None:
    st.set_page_config(f"{title} · Rubric Lens", ":material/highlight:", layout="wide")
    st.html(f"<style>{asset('app.css')}</style>")
    st.logo(asset("logo.svg"), size="large")
    st.title(title, anchor=False)
    st.caption(lead)


def plain(text: str) -> str:
    """Text that Markdown will show as typed."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Emoji codes, arrows and bare addresses are replaced even when escaped, unless broken up.
    return re.sub(r"(\\[:@-]|www)(?=\S)", "\\1\u2060", escaped)


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except XaiError as error:
        show_error(error)


def show_error(error: Exception) -> None:
    st.error(plain(str(error)), icon=":material/error:")


def show_html(
    html: str,
    key: str,
    *,
    compact: bool = False,
    on_strike: Callable[[set[int]], None] | None = None,
) -> None:
    """Show HTML from xai_core.views. `on_strike` gets the pieces that are struck out."""
    # Registering is cheap, and each runtime has a registry of its own.
    component = st.components.v2.component(
        "rubric_lens_prose",
        html='<div class="host"></div><div class="tip" role="tooltip" hidden></div>',
        css=str(stylesheet()) + asset("prose.css"),
        js=asset("prose.js"),
    )

    def struck() -> None:
        if on_strike and (event := st.session_state[key].get("struck")):
            on_strike({int(piece) for piece in event["pieces"]})

    component(key=key, data={"html": str(html), "compact": compact}, on_struck_change=struck)


def show_chart(figure: go.Figure, how_to_read: str, table: pd.DataFrame, name: str) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]]}
    st.plotly_chart(figure, key=f"chart {name}", config=config, alt=how_to_read)
    with st.container(horizontal=True, wrap=False):
        st.caption(how_to_read, width="stretch")
        download("Data", csv_bytes(table), f"{name}.csv")


def csv_bytes(table: pd.DataFrame) -> bytes:
    # Excel reads UTF-8 only after a byte-order mark.
    return to_csv(table).encode("utf-8-sig")


def download(label: str, data: str | bytes | Callable[[], str], file_name: str) -> None:
    st.download_button(
        label,
        data,
        file_name,
        key=f"download {label} {file_name}",
        icon=":material/download:",
        on_click="ignore",
        type="tertiary",
    )
