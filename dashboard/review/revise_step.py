"""The Revise step: a scorer's next version, its history, and what is kept from it meanwhile."""

import json
from itertools import pairwise
from typing import Any

import streamlit as st

from dashboard.project.evidence_picker import one_dimension
from dashboard.project.job_panel import offer_job
from dashboard.project.scorer_picker import select_scorer
from dashboard.review.changes import draw_changes
from dashboard.review.pinning import draw_pins
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, errors_shown, plain, show_html
from xai_core import XaiError
from xai_core.base.names import counted
from xai_core.data.evidence import Evidence
from xai_core.data.interview import SavedScorer
from xai_core.data.results import USUAL_BUDGET
from xai_core.projects import Evaluation, Project, review_plan
from xai_core.scorers import settings_from, with_kind
from xai_core.scorers.kinds import KINDS, kind_of
from xai_core.views.answer.difference import settings_difference

_USUAL_SHARE = 30
_TEXTS = {"system": "System message", "prompt": "Prompt"}


def draw_revise_step(evidence: Evidence, *, busy: bool) -> None:
    project = Project.of(evidence.interview)
    aside = len(evidence.interview.set_aside)
    title = (
        f"Candidates who are set aside: {aside:,}" if aside else "First set some candidates aside"
    )
    with st.expander(title, icon=":material/visibility_off:"):
        _draw_set_aside(project, evidence)
    if scorer := evidence.scorer:
        with st.expander("Make the next version", icon=":material/edit:"), errors_shown():
            _draw_editor(project, scorer)
        with st.expander("Test answers that you have pinned", icon=":material/push_pin:"):
            draw_pins(evidence)
        with st.expander("History", icon=":material/history:"):
            _draw_history(project, scorer)
    title = "Calibrate it to the raters' scale"
    calibrating = st.expander(title, key="calibrating", icon=":material/tune:", on_change="rerun")
    if calibrating.open:
        with calibrating, errors_shown():
            _draw_calibration(project, one_dimension(evidence))
    if scorer and not Evaluation(evidence).has_had_calls:
        offer_job(scorer, review_plan(USUAL_BUDGET), "Review this version", busy=busy)
    draw_changes(evidence)


def _draw_calibration(project: Project, evidence: Evidence) -> None:
    st.caption("Calibration changes the numbers, and leaves the order of the answers as it is.")
    evaluation = Evaluation(evidence)
    calibration = evaluation.calibration()
    draw_blocks(evaluation.calibration_section(), "calibration")
    scorer = evidence.scorer
    if scorer and not scorer.settings.calibration and st.button("Use it as a new judge"):
        fitted = {"calibration": calibration, "dimension": evidence.dimensions[0].name}
        settings = scorer.settings.model_copy(update=fitted)
        select_scorer(project.scorers.keep(settings))
        st.rerun()


def _draw_set_aside(project: Project, evidence: Evidence) -> None:
    st.caption(
        "A prompt looks better than it is on the answers that you tuned it on. Candidates who are "
        "set aside are hidden from you, so their results are a fair test of the new version."
    )
    key = f"set aside {project.id}"
    share = st.slider(
        "Share of the candidates", 0, 80, _USUAL_SHARE, 5, "%d%%", key, width=420, **KEPT
    )
    everyone = list(evidence.interview.groups.index)
    named = st.multiselect("Or these", everyone, key=f"{key} named", width=420, **KEPT)
    if st.button("Set them aside"):
        with errors_shown():
            project.set_aside(named or share / 100)
            st.rerun()


def _draw_editor(project: Project, scorer: SavedScorer) -> None:
    now = scorer.settings
    options = KINDS[kind_of(now)].options

    def box(name: str) -> dict[str, Any]:
        return {"key": f"revised {name} {scorer.id}", **KEPT}

    tip = "Another name makes a copy, with a history of its own."
    left, right = st.columns(2)
    name = left.text_input("Name", scorer.name, help=tip, **box("name"))
    model = right.text_input("Model", now.model, **box("model"))
    edits: dict[str, object] = {"model": model.strip()}
    for option, label in _TEXTS.items():
        if option in options:
            text = getattr(now, option) or ""
            hint = "Empty: the built-in wording is used"
            typed = st.text_area(label, text, "content", placeholder=hint, **box(option))
            edits[option] = typed if typed.strip() else None
    fields = json.dumps(now.request, ensure_ascii=False)
    if "request" in options:
        fields = st.text_input("More request fields, as JSON", fields, **box("request"))
    if not st.button("Save it", type="primary"):
        st.caption("Saving runs nothing. To change the rubric, go to the Projects page.")
        return
    try:
        edits["request"] = json.loads(fields or "{}")
    except ValueError as error:
        raise XaiError(f"The request's fields are not valid JSON: {error}.") from None
    settings = with_kind(settings_from(**dict(now) | edits), has_rubric=True)
    if not settings.scores_like(now):
        # What was fitted to the old outputs says nothing of the new.
        unfitted: dict[str, object] = {
            "calibration": None,
            "scale_fits": {},
            "is_superseded": False,
        }
        settings = settings.model_copy(update=unfitted)
    elif name.strip() == scorer.name:
        raise XaiError("Nothing is changed yet.")
    select_scorer(project.scorers.add(name, settings))
    st.rerun()


def _draw_history(project: Project, scorer: SavedScorer) -> None:
    versions = [each for each in project.scorers.all() if each.name == scorer.name]
    st.caption(plain(f"“{scorer.name}” has {counted(len(versions), 'version')}."))
    for earlier, later in list(pairwise(versions))[::-1]:
        st.markdown(f"**From version {earlier.version} to {later.version}**")
        show_html(settings_difference(earlier.settings, later.settings), f"history {later.id}")
        tip = "As the next version. Replies that are already bought cost nothing."
        if st.button(
            f"Go back to version {earlier.version}",
            f"back {earlier.id}",
            tip,
            icon=":material/undo:",
        ):
            select_scorer(project.scorers.add(scorer.name, earlier.settings))
            st.rerun()
