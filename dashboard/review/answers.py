"""Single answers on the Review page: lists of them, and one with its heatmap."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.response.saved_panel import draw_heatmap_of
from dashboard.review.pinning import draw_pin_form
from dashboard.widgets.display import download, errors_shown, plain, show_html
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Place
from xai_core.data.results import SCORING, ScoreDetails
from xai_core.files.export import csv_bytes
from xai_core.views.answer.heatmap import prose_html
from xai_core.views.drawing.blocks import number
from xai_core.views.words.labels import distinct_labels, openings
from xai_core.views.words.phrases import place_of

_COLUMNS: dict[str, Any] = {
    "candidate": "Candidate",
    "item": "Question",
    "dimension": "Competency",
    "score": st.column_config.NumberColumn("Score", format="%.2f", width="small"),
    "human": st.column_config.NumberColumn("Raters", format="%.2f", width="small"),
    "error": st.column_config.TextColumn("Why it failed", width="medium"),
    "rationale": st.column_config.TextColumn("Its reason", width="medium"),
    "response": "Answer",
}


def _row_at(evidence: Evidence, place: Place) -> pd.Series:
    rows = evidence.rows
    is_there = (rows.response_id == place.response_id) & (rows.dimension_id == place.dimension_id)
    return rows[is_there].iloc[0]


def _title_of(evidence: Evidence, row: pd.Series) -> str:
    score = "no score" if pd.isna(row.score) else f"scored {number(row.score, '.3g')}"
    raters = "" if pd.isna(row.human) else f", and {number(row.human, '.3g')} by the raters"
    place = place_of(evidence, evidence.dimension(row.dimension_id))
    on_place = f", on {place}" if place else ""
    return f"Candidate {row.candidate}{on_place}: {score}{raters}"


def pick_example(evidence: Evidence, places: Sequence[Place]) -> Place | None:
    if not places:
        return None
    titles = {place: _title_of(evidence, _row_at(evidence, place)) for place in places}
    return st.selectbox("Answers that show it", titles, format_func=titles.__getitem__, width=760)


def draw_examples(evidence: Evidence, places: Sequence[Place]) -> None:
    if place := pick_example(evidence, places):
        draw_answer(evidence, place)


def draw_answer(evidence: Evidence, place: Place) -> None:
    """With its heatmap, or else the way to one."""
    dimension = evidence.dimension(place.dimension_id)
    _draw_reply(evidence, place)
    has_heatmap = False
    if evidence.scorer:
        with errors_shown():
            has_heatmap = draw_heatmap_of(evidence.scorer, dimension, place.response_id)
    if not has_heatmap:
        response = evidence.records.responses([place.response_id])[place.response_id]
        show_html(prose_html(response.text, [], []), "response", compact=True)
    if evidence.scorer:
        draw_pin_form(evidence, dimension, place.response_id)
    else:
        st.caption("To explain an imported score, add the model that made it as a judge.")


def _draw_reply(evidence: Evidence, place: Place) -> None:
    row = _row_at(evidence, place)
    dimension = evidence.dimension(place.dimension_id)
    stored = evidence.records.results(SCORING, [dimension], place.response_id)
    reply = next((scored.reply for _, scored in evidence.records.values(stored, ScoreDetails)), "")
    if not (reply or row.error):
        return
    with st.container(border=True):
        st.markdown(f"**{plain(_title_of(evidence, row))}**")
        st.text(row.error or row.rationale or "It gave no reason.")
        if reply:
            with st.expander(plain(f"The whole reply, by {row.served or evidence.name}")):
                st.code(reply, language=None, wrap_lines=True)


def draw_table_of_answers(evidence: Evidence, rows: pd.DataFrame, key: str) -> None:
    """The rows come from `evidence.in_view`."""
    table = rows[list(_COLUMNS)]
    is_idle = {name: evidence.rows[name].nunique() < 2 for name in ("item", "dimension")}
    is_idle |= {name: not table[name].any() for name in ("error", "rationale")}
    labels = distinct_labels([item.name for item in evidence.interview.items])
    picked = st.dataframe(
        table.assign(item=table["item"].map(labels), response=openings(table.response)),
        hide_index=True,
        column_order=[name for name in table if not is_idle.get(name)],
        column_config=_COLUMNS,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"answers {key} {evidence.name} {evidence.interview.stamp}",
    ).selection.rows
    with st.container(horizontal=True, wrap=False):
        st.caption("Tick a row to read that answer and see why it got its score.", width="stretch")
        download("Data", lambda: csv_bytes(table), "scores.csv")
    if picked and (row := rows.iloc[picked[0]]).response_id:
        draw_answer(evidence, Place(int(row.dimension_id), int(row.response_id)))
