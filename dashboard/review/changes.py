"""Two versions side by side: their flags, their scores, and the answers that moved most."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_for
from dashboard.project.job_panel import draw_jobs
from dashboard.response.saved_panel import saved_or_made
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import choose, errors_shown, plain, show_html
from xai_core import Explanation, XaiError
from xai_core.data.comparison import Comparison
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Place
from xai_core.data.interview import SavedScorer
from xai_core.data.records import current_value
from xai_core.data.results import SCORING, USUAL
from xai_core.projects import Evaluation, ProjectScorer, ScoreSource
from xai_core.views.answer.explanation_page import score_html
from xai_core.views.answer.heatmap import heatmap_html
from xai_core.views.drawing.blocks import Paragraph, number
from xai_core.views.report.changes import changes_section


def draw_changes(after: Evidence) -> None:
    versions = ScoreSource.all_in(after.interview)
    scored = {name: version for name, version in versions.items() if _has_scores(version)}
    others = {name: v for name, v in scored.items() if v != ScoreSource(after.source)}
    if not others or after.rows.score.isna().all():
        return
    st.subheader("What changed?", anchor=False)

    def is_related(name: str) -> bool:
        source = others[name].source
        if not (isinstance(source, SavedScorer) and after.scorer):
            return False
        return source.name == after.scorer.name

    names = sorted(others, key=lambda name: not is_related(name))
    chosen = choose("Compare with", names, f"compare {after.name}", width=420)
    before = evidence_for(after.interview, others[chosen])
    draw_blocks(Evaluation(after).flags_since(before), "flags")
    st.subheader("The scores", anchor=False)
    compared = Evaluation(after).scores_since(before)
    for side in (before, after):
        warnings = Evaluation(side).warnings()
        draw_blocks(Paragraph(f"{side.name}: {warning}", "flag") for warning in warnings)
    draw_blocks(changes_section(compared), "changes")
    _draw_moved_most(compared[0])


def _has_scores(version: ScoreSource) -> bool:
    return isinstance(version.source, str) or ProjectScorer(version.source).records.has_results(
        SCORING.kind
    )


def _draw_moved_most(comparison: Comparison) -> None:
    if (rows := comparison.moved_most).empty:
        return
    st.subheader("The answers that moved most", anchor=False)
    titles = {
        label: f"{row.candidate}, {row['item']}, {row.dimension}: "
        f"{number(row.before)} to {number(row.score)}"
        for label, row in rows.iterrows()
    }
    row = rows.loc[st.selectbox("Answer", titles, format_func=titles.__getitem__, width=560)]
    place = Place(int(row.dimension_id), int(row.response_id))
    sides = ((comparison.before, row.before), (comparison.after, row.score))
    for column, (side, score) in zip(st.columns(2, border=True), sides, strict=True):
        with column, errors_shown():
            st.markdown(f"**{plain(side.name)}**")
            _draw_heatmap(side, place, score, comparison.after.scorer)


def _draw_heatmap(side: Evidence, place: Place, score: float, shown: SavedScorer | None) -> None:
    """The page already shows the jobs of the scorer that is `shown`."""
    if not (scorer := side.scorer):
        raise XaiError("These scores were made elsewhere, so they have no heatmap.")
    dimension = side.dimension(place.dimension_id)
    if scorer != shown and draw_jobs(scorer):
        return
    if not saved_or_made(scorer, dimension, place.response_id, (USUAL,)):
        return
    explanation = current_value(side.records, USUAL, dimension, place.response_id, Explanation)
    if explanation is None:
        raise XaiError("Its heatmap could not be made.")
    html = score_html(explanation, score) + heatmap_html(explanation)
    show_html(html, f"moved {side.name}", compact=True)
    for warning in explanation.warnings:
        st.caption(f":material/warning: {plain(warning)}")
