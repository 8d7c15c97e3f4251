"""Five steps for a projector, from stored results."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_or_stop, one_dimension
from dashboard.project.project_picker import project_or_stop
from dashboard.project.slides import SLIDES, STEPS, Show
from dashboard.response.saved_panel import saved_or_made
from dashboard.shell.page import owner_page
from dashboard.widgets.display import asset, errors_shown, plain
from xai_core.views.wording import shortened


def go_to(slide: int | None) -> None:
    st.session_state["slide"] = slide


def prepare() -> None:
    evidence = one_dimension(evidence_or_stop(project_or_stop(), outside=False))
    assert evidence.scorer
    table = evidence.rows.set_index("response_id")
    response_id = st.selectbox(
        "The response to show",
        table.index.tolist(),
        format_func=lambda i: f"{table.candidate[i]}: {shortened(table.response[i], 110)}",
    )
    dimension = {d.id: d for d in evidence.dimensions}[table.dimension_id[response_id]]
    st.markdown("\n".join(f"{n}. {title}" for n, title in enumerate(SLIDES, 1)))
    if saved_or_made(evidence.scorer, dimension, response_id, STEPS):
        st.session_state["show"] = Show(evidence, dimension, response_id)
        st.button("Start", type="primary", icon=":material/slideshow:", on_click=go_to, args=(0,))
        st.caption("The arrow keys move between steps.")


def present(show: Show, slide: int) -> None:
    st.html(f"<style>{asset('present.css')}</style>")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{slide + 1} of {len(SLIDES)}", width="stretch")
        for label, key, to in (("Back", "Left", slide - 1), ("Next", "Right", slide + 1)):
            st.button(
                label, shortcut=key, on_click=go_to, args=(to,), disabled=not 0 <= to < len(SLIDES)
            )
        st.button("Exit", on_click=go_to, args=(None,), type="tertiary")
    title, draw = list(SLIDES.items())[slide]
    with st.container(key="slide"), errors_shown():
        st.title(title, anchor=False)
        draw(show)
    st.caption(plain(show.evidence.interview.credit or "Stored results."))


slide = st.session_state.get("slide")
with owner_page("Present", "Large text, no controls and no waiting." if slide is None else None):
    prepare() if slide is None else present(st.session_state["show"], slide)
