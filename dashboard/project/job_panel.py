"""Background jobs on a page: the estimate first, then progress, cancel and resume."""

import streamlit as st

from dashboard.session.api_access import visitor_pool
from dashboard.session.explain_request import ExplainRequest
from dashboard.widgets.display import errors_shown, plain
from dashboard.widgets.job_progress import watch_queued
from dashboard.widgets.preflight import cleared_to_run
from xai_core.base.names import counted
from xai_core.data.interview import SavedScorer
from xai_core.projects.job_records import jobs_with, start_job
from xai_core.projects.plans import Plan, Workload, missing, workload
from xai_core.views.wording import duration


def draw_jobs(scorer: SavedScorer) -> bool:
    """This scorer's running jobs, or how its last one ended. True while any runs."""
    records = jobs_with(scorer_id=scorer.id)
    running = [record for record in records if record.state == "running"]
    for record in running:
        if record.job and not record.job.ended:
            watch_queued(record.job, f"job {record.id}")
        else:
            st.info("Another server is running a job for this scorer. Reload to see its results.")
    if records and not running:
        last = records[-1]
        if last.message:
            (st.error if last.state == "failed" else st.warning)(plain(last.message))
        if last.state != "done":
            st.caption("The last job did not finish. What it made is kept, and is not made again.")
    return bool(running)


def offer_job(scorer: SavedScorer, plan: Plan, label: str, *, busy: bool) -> None:
    """Nothing is drawn where the plan has nothing left to do."""
    if busy or not (waiting := missing(scorer, plan)):
        return
    left = sum(len(part.response_ids) for part in waiting)
    key, place = f"estimate {scorer.id} {hash(plan)} {left}", st.empty()
    with errors_shown():
        if key not in st.session_state and place.button(label, key=f"ask {label}", type="primary"):
            with st.spinner("Trying the scorer, to estimate the time…"):
                st.session_state[key] = workload(scorer, waiting, visitor_pool())
        if key in st.session_state:
            with place.container(border=True):
                if _confirmed(scorer, st.session_state[key], label, key):
                    del st.session_state[key]
                    start_job(scorer, plan, visitor_pool())
                    st.rerun()


def _confirmed(scorer: SavedScorer, expected: Workload, label: str, key: str) -> bool:
    time = f", roughly {duration(expected.seconds)}" if expected.seconds else ""
    st.markdown(
        f"**{label}:** {counted(expected.responses, 'response')}, about "
        f"{counted(expected.calls, 'model call')}{time}."
    )
    rubric, settings = expected.dimension.rubric, scorer.settings_for(expected.dimension.name)
    requests = [ExplainRequest(response=r, rubric=rubric, scorer=settings) for r in expected.sample]
    cleared = cleared_to_run(
        requests, lambda r: expected.calls if r is requests[0] else 0, key=label
    )
    with st.container(horizontal=True):
        started = st.button("Start", f"start {label}", type="primary", disabled=not cleared)
        st.button("Not now", f"decline {label}", on_click=st.session_state.pop, args=(key, None))
    return started
