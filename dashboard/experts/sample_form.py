"""Choosing the answers that experts mark, with what the choice will give and take."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard.experts.views import show_next
from dashboard.project.project_picker import pick_dimension, pick_item
from dashboard.widgets.display import KEPT, choose, plain, select_next
from xai_core import Project, XaiError
from xai_core.base.names import counted
from xai_core.data.cohort import Interview
from xai_core.data.evidence import Evidence
from xai_core.data.marking_plan import answers_needed, forecast_for
from xai_core.data.marking_sample import (
    SampleDesign,
    SampledResponse,
    SamplingMethod,
    by_disagreement,
    seats_for,
    stratified,
)
from xai_core.views.words.expert_study import forecast_text
from xai_core.views.words.wording import shortened

_METHODS: dict[SamplingMethod, str] = {
    "stratified": "A spread of low, middle and high scores",
    "disagreements": "Where the judge and the raters differ most",
    "named": "Answers that I pick",
}
_NEW_DESIGN = SampleDesign(method="stratified", experts=3)


def pick_scope(interview: Interview, key: str) -> tuple[str | None, str | None]:
    """A question, or None for all, and a competency."""
    names = list(dict.fromkeys(dimension.item for dimension in interview.dimensions))
    item = None
    if len(names) > 1:
        item = pick_item(names, f"{key} item", label="Question", everything="All questions")
    return item, pick_dimension(interview.choose(item, None), f"{key} dimension")


def titles_of(rows: pd.DataFrame) -> dict[int, str]:
    """By response id."""
    cells = rows[["response_id", "candidate", "item", "response"]].itertuples(index=False)
    return {
        int(response_id): f"{candidate}, {shortened(item, 30)}: {shortened(text)}"
        for response_id, candidate, item, text in cells
    }


def draw_sample_form(project: Project, interview: Interview) -> None:
    """It opens on the sample that is saved, and keeps as much of that as the choices allow."""
    saved = project.study.sample()
    start = project.study.design() if saved else _NEW_DESIGN
    # A sample that is saved, here or in another tab, starts the form afresh.
    key = f"sample {project.id} {hash((start, *saved))}"
    for field in ("item", "dimension", "method", "group"):
        if f"{key} {field}" not in st.session_state:
            select_next(f"{key} {field}", getattr(start, field))

    with st.container(horizontal=True):
        item, dimension = pick_scope(interview, key)
        method = choose("Which answers", list(_METHODS), f"{key} method", format_func=_METHODS.get)
        group = _pick_group(interview, key) if method == "stratified" else None
    design = SampleDesign(
        method=method, item=item, dimension=dimension, group=group, experts=start.experts
    )
    evidence = project.study.on_offer(interview, item, dimension).in_view
    rows = _in_order(evidence, design, kept=saved if design == start else ())
    rows = rows[~rows.response_id.isin(project.study.progress().practised_on)]

    scope = f"{key} {design.to_json()}"
    with st.container(horizontal=True):
        if method == "named":
            rows = _pick_named(rows, saved, scope)
        else:
            usual = len(saved) if saved and design == start else answers_needed(rows)
            wanted = st.number_input("Answers", 1, None, usual, key=f"{scope} answers", **KEPT)
            rows = rows.head(wanted)
        experts = st.number_input("Experts", 1, None, start.experts, key=f"{key} experts", **KEPT)
        shared = _pick_shared(saved, len(rows), key)
    if rows.empty:
        raise XaiError("Choose at least one answer.")
    seats = seats_for(len(rows), shared, experts)
    places = zip(rows.response_id.tolist(), rows.dimension_id.tolist(), seats, strict=True)
    sample = [SampledResponse(*cells) for cells in places]
    design = design.model_copy(update={"experts": experts})

    is_unchanged = (sample, design) == (saved, start)
    if not is_unchanged:
        draw_forecast(interview, sample, experts)
    if saved and not is_unchanged:
        st.caption(_changes(saved, sample))
    label = "Save the changes" if saved else "Use this sample"
    if st.button(label, f"{key} save", type="primary", disabled=is_unchanged):
        project.study.set_sample(sample, design)
        show_next(project, "invite")
        st.rerun()


def draw_forecast(interview: Interview, sample: Sequence[SampledResponse], experts: int) -> None:
    forecast = forecast_for(interview, sample, experts)
    show = st.success if forecast.sufficiency.is_enough else st.info
    show(plain(forecast_text(forecast)))


def _pick_group(interview: Interview, key: str) -> str | None:
    if not len(interview.groups.columns):
        return None
    columns: list[str | None] = [None, *interview.groups]
    return choose(
        "Balance the sample by", columns, f"{key} group", format_func=lambda n: n or "No group"
    )


def _in_order(
    evidence: Evidence, design: SampleDesign, kept: Sequence[SampledResponse]
) -> pd.DataFrame:
    """The answers that can be marked, in the order in which the sample takes them."""
    if design.method == "disagreements":
        rows = by_disagreement(evidence)
    else:
        groups = evidence.interview.groups[design.group] if design.group else None
        scores = evidence.rows.human.fillna(evidence.rows.score)
        rows = stratified(evidence.rows.assign(score=scores), groups)
    rows = rows[(rows.response_id > 0) & (rows.words > 0)]
    turns = {sampled.response_id: turn for turn, sampled in enumerate(kept)}
    return rows.iloc[rows.response_id.map(turns).fillna(len(turns)).argsort(kind="stable")]


def _pick_named(rows: pd.DataFrame, saved: Sequence[SampledResponse], key: str) -> pd.DataFrame:
    titles = titles_of(rows.sort_values("response_id"))
    before = [sampled.response_id for sampled in saved if sampled.response_id in titles]
    chosen = st.multiselect("Answers", titles, before, titles.__getitem__, f"{key} named", **KEPT)
    return rows.set_index("response_id", drop=False).loc[chosen]


def _pick_shared(saved: Sequence[SampledResponse], answers: int, key: str) -> int:
    before = sum(not sampled.seat for sampled in saved)
    shared = st.number_input(
        "Marked by every expert",
        min_value=0,
        value=before if before < len(saved) else None,
        placeholder="All of them",
        help="How well the experts agree is measured on these. The rest are shared out.",
        key=f"{key} shared",
        **KEPT,
    )
    return answers if shared is None else shared


def _changes(saved: Sequence[SampledResponse], sample: Sequence[SampledResponse]) -> str:
    before = {sampled.place for sampled in saved}
    after = {sampled.place for sampled in sample}
    return (
        f"This keeps {counted(len(before & after), 'answer')} of the saved sample, adds "
        f"{len(after - before):,} and takes out {len(before - after):,}. No mark is lost."
    )
