"""Pinning a case, and the cases that are pinned."""

import streamlit as st

from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, errors_shown
from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.projects import Evaluation, Project
from xai_core.text.edits import EDITS

_RANGE = "Its score must lie in a range"
# Of the scale.
_USUAL_TOLERANCE = 0.05


def draw_pin_form(evidence: Evidence, dimension: ItemDimension, response_id: int) -> None:
    low, high = evidence.scale_of(dimension) or (0.0, 1.0)
    with st.expander(
        "Pin this answer as a test that every version must pass", icon=":material/push_pin:"
    ):
        edit = st.selectbox(
            "What must hold",
            [_RANGE, *EDITS],
            format_func=lambda name: name if name == _RANGE else f"This must not matter: {name}",
            width=420,
        )

        def ask(label: str, usual: float, step: float, least: float | None = None) -> float:
            key = f"pin {label} {dimension.id} {response_id}"
            return st.number_input(label, least, None, usual, step, "%g", key, width=160, **KEPT)

        with st.container(horizontal=True, vertical_alignment="bottom"):
            if edit == _RANGE:
                low = ask("At least", float(low), 0.5)
                high = ask("At most", float(high), 0.5)
            else:
                high = ask("Largest change", _USUAL_TOLERANCE * (high - low), 0.1, least=0.0)
                low = -high
            asked = st.button("Pin it")
        if asked:
            with errors_shown():
                Project.of(evidence.interview).pins.add(
                    dimension, response_id, low, high, "" if edit == _RANGE else edit
                )
                st.success("Pinned. It runs whenever the answers are scored.")


def draw_pins(evidence: Evidence) -> None:
    evaluation = Evaluation(evidence)
    outcomes = {outcome.pin.id: outcome for outcome in evaluation.pin_outcomes()}
    if not outcomes:
        st.caption("None yet. Tick an answer under **Scores**, and pin it below its heatmap.")
        return
    draw_blocks(evaluation.section("pins"), "pins")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        gone = st.selectbox(
            "Remove a case",
            outcomes,
            None,
            lambda i: (
                f"{outcomes[i].pin.candidate}, {outcomes[i].dimension.item}: "
                f"{outcomes[i].pin.demand.title}"
            ),
            width=420,
        )
        if st.button("Remove it", disabled=gone is None) and gone:
            Project.of(evidence.interview).pins.remove(gone)
            st.rerun()
