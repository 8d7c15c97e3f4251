"""Show how the rubric was understood, and let the visitor correct it."""

import pandas as pd
import streamlit as st

from dashboard import workspace
from dashboard.display import KEPT, errors_shown, plain, show_html
from xai_core import Rubric, XaiError
from xai_core.rubric import Dimension, Level
from xai_core.rubric.statements import plan_for
from xai_core.views.explanation_page import dimension_html


def draw_rubric_review(rubric: Rubric) -> None:
    name = workspace.current_dimension(rubric)
    if len(rubric.dimensions) > 1:
        names = [dimension.name for dimension in rubric.dimensions]
        st.selectbox("Dimension to score", names, key="dimension", **KEPT)
    dimension = rubric.dimension(name)
    for note in rubric.notes:
        st.caption(f":material/info: {plain(note)}")
    with st.expander("How the rubric was understood"):
        show_html(dimension_html(dimension), "understood")
        if rubric.unused:
            st.caption("Lines that are not used:")
            st.code("\n".join(rubric.unused), language=None, wrap_lines=True)
        with st.container(horizontal=True):
            if st.button("Correct it", icon=":material/edit:"):
                _correct(dimension, rubric.question)
            if name in workspace.corrections():
                st.button(
                    "Undo corrections", on_click=workspace.corrections().__delitem__, args=(name,)
                )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())


@st.dialog("Correct the rubric", width="large")
def _correct(dimension: Dimension, question: str) -> None:
    plan = plan_for(dimension, question)
    with st.form("correction", border=False):
        left, right = st.columns(2)
        low = left.number_input("Lowest score", value=dimension.low, step=1.0, format="%g")
        high = right.number_input("Highest score", value=dimension.high, step=1.0, format="%g")
        rows = [(level.score, level.label, level.descriptor) for level in dimension.levels[::-1]]
        levels = st.data_editor(
            pd.DataFrame(rows, columns=["Score", "Name", "Description"]).astype(
                {"Score": float, "Name": str, "Description": str}
            ),
            num_rows="dynamic",
            hide_index=True,
        )
        one_a_line = "\n".join(" ".join(line.split()) for line in dimension.indicators)
        indicators = st.text_area("Indicators, one a line", one_a_line, height="content")
        description = st.text_area("Other guidance", dimension.description, height="content")
        statements = st.text_area(
            "Statements that the default model judges, one a line",
            "\n".join(plan.statements),
            height="content",
            help="Left as they are, they follow your changes above. Each line is one model call.",
        )
        needs_example = st.checkbox(
            "A good answer must tell of something that happened",
            plan.needs_example,
            help="Keeps recited rubric words from scoring well. "
            "Turn it off for knowledge and what-would-you-do questions.",
        )
        if not st.form_submit_button("Apply", type="primary"):
            return
    with errors_shown():
        if levels["Score"].isna().any():
            raise XaiError("A level has no score. Give it one, or delete its row.")
        rewritten = _lines(statements) != plan.statements
        workspace.corrections()[dimension.name] = Dimension(
            name=dimension.name,
            low=low,
            high=high,
            levels=tuple(
                Level(score=score, label=label, descriptor=text)
                for score, label, text in levels.fillna("").sort_values("Score").to_numpy()
            ),
            indicators=_lines(indicators),
            description=description.strip(),
            statements=_lines(statements) if rewritten else dimension.statements,
            needs_example=needs_example,
        )
        st.rerun()
