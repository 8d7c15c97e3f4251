"""Explanations that are kept in a project: saving one, and showing one."""

import streamlit as st

from dashboard.project.job_panel import builder_for, offer_job
from dashboard.response.explanation_panel import draw_caveats, draw_downloads, draw_top_units
from dashboard.session.explain_request import Request
from dashboard.session.visitor_jobs import Job, outcome_of
from dashboard.shell.page import link_to
from dashboard.widgets.display import errors_shown, plain, show_html
from xai_core import Explanation, XaiError
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import USUAL, Plan, run_plan
from xai_core.cohort.steps import Step
from xai_core.scorers import is_remote
from xai_core.store import projects, results
from xai_core.store.tables import SavedScorer
from xai_core.views.explanation_page import score_html
from xai_core.views.heatmap import heatmap_html

_FIRST_PROJECT = "My project"


def draw_save_button(explanation: Explanation, request: Request) -> None:
    own = {p.id: p for p in projects.all_projects() if not p.credit}
    project = own.get(st.session_state.get("project", 0)) or own.get(max(own, default=0))
    name, key = project.name if project else _FIRST_PROJECT, f"saved {request.key}"
    tip = "Everyone who can sign in to this server sees its projects."
    if st.button(f"Save to {plain(name)}", help=tip, icon=":material/bookmark_add:"):
        with errors_shown():
            project_id = (project or projects.create_project(name)).id
            st.session_state[key] = results.save_explanation(
                project_id, explanation, request.rubric, request.scorer, request.variant
            )
    if key in st.session_state:
        st.caption("Saved. This link reopens it:")
        st.code(link_to("saved", id=st.session_state[key]), language=None)


def draw_saved(result_id: int) -> None:
    explanation, response, rubric, scorer = results.reopen(result_id)
    version = f" · rubric version {rubric.version}" if rubric else ""
    with st.container(border=True):
        st.caption(plain(f"{response.item} · {response.key} · {scorer.name}{version} · stored"))
        show_html(score_html(explanation), "score")
        show_html(heatmap_html(explanation), "heatmap")
    latest = projects.current_rubrics(response.project_id).get(response.item)
    if not response.current or (latest and latest.id) != (rubric and rubric.id):
        st.warning("The response or its rubric has changed since this was made.")
    draw_caveats(explanation)
    with st.expander("What mattered most"):
        draw_top_units(explanation)
    draw_downloads(explanation, rubric.rubric.question if rubric else "")
    st.caption("This link reopens it:")
    st.code(link_to("saved", id=result_id), language=None)


def saved_or_made(scorer: SavedScorer, response_id: int, steps: tuple[Step, ...]) -> bool:
    """Whether this response has these results. If not, draws the way to them."""

    def failures() -> list[str | None]:
        found = (results.result_for(scorer.id, response_id, s.kind, s.variant) for s in steps)
        return [result.error if result else "" for result in found]

    if set(failures()) == {None}:
        return True
    plan, build = Plan(steps=steps, response_ids=(response_id,)), builder_for(scorer)
    if is_remote(scorer.settings):
        offer_job(scorer, plan, "Work it out", busy=False)
        return False

    def work(job: Job[bool]) -> bool:
        job.begin("Working")
        with workers_at(None) as workers:
            if run_plan(scorer, plan, workers, build=build, between=job.report):
                raise XaiError(next(filter(None, failures())))
        return True

    key = f"saved {scorer.id} {hash(plan)}"
    asked = st.button("Work it out", key, type="primary")
    waiting = "This is not yet worked out for this response. The result is kept."
    return bool(outcome_of(key, work, asked=asked, waiting=waiting)) and set(failures()) == {None}


def draw_heatmap_of(scorer: SavedScorer, response_id: int) -> None:
    made = (
        results.result_for(scorer.id, response_id, results.EXPLANATION, variant)
        for variant in [USUAL.variant, *results.variants_of(scorer.id, results.EXPLANATION)]
    )
    if found := next((result for result in made if result and result.body), None):
        draw_saved(found.id)
    elif saved_or_made(scorer, response_id, (USUAL,)):
        st.rerun()
