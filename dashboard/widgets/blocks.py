"""Drawing the sections that xai_core.views makes."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from dashboard.widgets.display import download, plain, show_chart, show_html
from xai_core.files.export import csv_bytes
from xai_core.views.drawing.blocks import Block, Chart, Heading, Paragraph, Prose, Table


def draw_blocks(blocks: Iterable[Block], key: str = "") -> None:
    for number, block in enumerate(blocks):
        match block:
            case Heading(text):
                st.subheader(plain(text), anchor=False)
            case Paragraph(text, "lead"):
                st.markdown(plain(text))
            case Paragraph(text, "note") if text:
                st.caption(plain(text))
            case Paragraph(text, "flag"):
                st.warning(plain(text), icon=":material/flag:")
            case Paragraph(text, "missing"):
                st.info(plain(text), icon=":material/info:")
            case Prose(html):
                show_html(html, f"{key} prose {number}")
            case Chart(name, figure, how_to_read, data):
                show_chart(figure, how_to_read, data, name)
            case Table(name, _, data, note):
                show_html(block.html, f"{key} table {number}")
                with st.container(horizontal=True, wrap=False):
                    st.caption(plain(note), width="stretch")
                    download("Data", partial(csv_bytes, data), f"{name}.csv")
