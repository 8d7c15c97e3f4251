"""Background jobs on a page: the estimate first, then progress, cancel and resume."""

import streamlit as st

from dashboard.session.api_access import visitor_account
from dashboard.session.explain_request import Request
from dashboard.session.visitor_jobs import draw_progress
from dashboard.widgets.display import errors_shown, plain
from dashboard.widgets.preflight import cleared_to_run
from xai_core.cohort.background import Run, background, job_name
from xai_core.cohort.plans import Estimate, Plan, estimate, missing
from xai_core.cohort.steps import Build, kept_scorer
from xai_core.scorers import is_remote
from xai_core.store import jobs, projects
from xai_core.store.tables import SavedScorer
from xai_core.views.wording import duration

_POLL_SECONDS = 1.5


def builder_for(scorer: SavedScorer) -> Build:
    """An API is called with this visitor's key, under this visitor's cap."""
    return visitor_account().scorer if is_remote(scorer.settings) else kept_scorer


@st.fragment(run_every=_POLL_SECONDS)
def watch_run(run: Run, key: str) -> None:
    if run.state != "running":
        st.rerun()
    with st.container(border=True):
        draw_progress(run, "Cancel", key)
        waiting = "It goes on if you close this tab." if run.started else "Waiting for its turn."
        st.caption("Cancelling…" if run.stopped else waiting)


def draw_jobs(scorer: SavedScorer) -> bool:
    """This scorer's running jobs, or how its last one ended. True while any runs."""
    records, runs = [job for job, _ in jobs.jobs_with(scorer_id=scorer.id)], background().runs
    named = [job_name(job.id) for job in records]
    running = [name for name in named if name in runs and runs[name].state == "running"]
    for name in running:
        watch_run(runs[name], name)
    if records and not running:
        last = records[-1]
        if last.message:
            (st.error if last.state == "failed" else st.warning)(plain(last.message))
        if last.state != "done":
            st.caption("The last job did not finish. What it made is kept, and is not made again.")
    return bool(running)


def offer_job(scorer: SavedScorer, plan: Plan, label: str, *, busy: bool) -> None:
    """Nothing is drawn where the plan has nothing left to do."""
    left = sum(map(len, missing(scorer, plan).values()))
    if busy or not left:
        return
    key, place = f"estimate {scorer.id} {hash(plan)} {left}", st.empty()
    with errors_shown():
        if key not in st.session_state and place.button(label, key=f"ask {label}", type="primary"):
            with st.spinner("Trying the scorer, to estimate the time…"):
                st.session_state[key] = estimate(scorer, plan, builder_for(scorer))
        if key in st.session_state:
            with place.container(border=True):
                if _confirmed(scorer, st.session_state[key], label, key):
                    del st.session_state[key]
                    background().start_job(scorer, plan, builder_for(scorer))
                    st.rerun()


def _confirmed(scorer: SavedScorer, expected: Estimate, label: str, key: str) -> bool:
    time = f", roughly {duration(expected.seconds)}" if expected.seconds else ""
    st.markdown(
        f"**{label}:** {expected.responses:,} responses, about {expected.calls:,} model "
        f"calls{time}."
    )
    rubric = next(
        (row.rubric for row in projects.current_rubrics(scorer.project_id).values()), None
    )
    requests = [Request(response=r, rubric=rubric, scorer=scorer.settings) for r in expected.sample]
    cleared = cleared_to_run(
        requests, lambda r: expected.calls if r is requests[0] else 0, key=label
    )
    with st.container(horizontal=True):
        started = st.button("Start", f"start {label}", type="primary", disabled=not cleared)
        st.button("Not now", f"decline {label}", on_click=st.session_state.pop, args=(key, None))
    return started
