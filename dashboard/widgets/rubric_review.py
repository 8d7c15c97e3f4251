"""Show how the rubric was understood, and let the visitor correct it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard.session import workspace
from dashboard.widgets.display import KEPT, errors_shown, plain, show_html
from xai_core import Rubric, XaiError
from xai_core.rubric import Dimension, Level
from xai_core.rubric.statements import plan_for
from xai_core.views.explanation_page import dimension_html


def draw_rubric_review(rubric: Rubric) -> None:
    name = workspace.current_dimension(rubric)
    if len(rubric.dimensions) > 1:
        names = [dimension.name for dimension in rubric.dimensions]
        st.selectbox("Dimension to score", names, key="dimension", **KEPT)
    _draw_understanding(rubric, [rubric.dimension(name)], st.session_state["rubric"], "explain")


def draw_rubric_editor(key: str, saved: Rubric | None, question: str = "") -> Rubric | None:
    """The rubric as typed and corrected, or None where there is none that can be read."""
    known = (saved.source or _as_text(saved), saved.question) if saved else ("", question)
    question = st.text_input("Interview question", known[1], key=f"question {key}")
    hint = "Paste levels, bullets, prose, or a table from Word or Excel."
    text = st.text_area("Rubric", known[0], 170, key=f"rubric {key}", placeholder=hint)
    with errors_shown():
        if text.strip():
            rubric = workspace.corrected_rubric(text, question)
            if saved and text == known[0] and not workspace.corrections(text):
                rubric = saved.model_copy(update={"question": question.strip()})
            _draw_understanding(rubric, rubric.dimensions, text, key)
            return rubric
    return None


def _as_text(rubric: Rubric) -> str:
    return "\n\n".join(f"{d.name}\n{d.as_text()}" for d in rubric.dimensions)


def _draw_understanding(rubric: Rubric, shown: Sequence[Dimension], text: str, key: str) -> None:
    for note in rubric.notes:
        st.caption(f":material/info: {plain(note)}")
    corrections = workspace.corrections(text)
    with st.expander("How the rubric was understood"):
        for dimension in shown:
            name, own = dimension.name, f"{key} {dimension.name}"
            show_html(dimension_html(dimension), f"understood {own}")
            with st.container(horizontal=True):
                if st.button("Correct it", f"correct {own}", icon=":material/edit:"):
                    _correct(dimension, rubric.question, corrections)
                if name in corrections:
                    st.button(
                        "Undo corrections", f"undo {own}", None, corrections.__delitem__, (name,)
                    )
        if rubric.unused:
            st.caption("Lines that are not used:")
            st.code("\n".join(rubric.unused), language=None, wrap_lines=True)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())


@st.dialog("Correct the rubric", width="large")
def _correct(dimension: Dimension, question: str, corrections: dict[str, Dimension]) -> None:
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
        corrections[dimension.name] = Dimension(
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
