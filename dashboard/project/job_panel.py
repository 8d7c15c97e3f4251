"""Background jobs on a page: the estimate first, then progress, cancel and resume."""

import streamlit as st

from dashboard.project.scorer_picker import select_scorer
from dashboard.session.api_access import api_access, visitor_pool
from dashboard.widgets.display import errors_shown, plain
from dashboard.widgets.job_progress import watch_queued
from dashboard.widgets.judge_preview import Label, draw_preview
from dashboard.widgets.preflight import asked_to_test, draw_destinations, draw_forecast
from xai_core.base.names import counted
from xai_core.data.interview import SavedScorer
from xai_core.projects import noise_check
from xai_core.projects.job_records import jobs_with, start_job
from xai_core.projects.plans import Plan, missing
from xai_core.projects.results import latest_id
from xai_core.projects.scorers import add_scorer
from xai_core.projects.workload import Workload, workload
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
        again = st.session_state.pop(f"again {key}", False)
        if key not in st.session_state and (
            again or place.button(label, f"ask {label} {scorer.id}", type="primary")
        ):
            with st.spinner("Trying the scorer, to estimate the time…"):
                st.session_state[key] = workload(scorer, waiting, visitor_pool())
        if key in st.session_state:
            with place.container(border=True):
                if _confirmed(scorer, st.session_state[key], label, key):
                    del st.session_state[key]
                    start_job(scorer, plan, visitor_pool())
                    st.rerun()


def _draw_paid(scorer: SavedScorer, expected: Workload, label: str, key: str) -> None:
    def point(fields: Label) -> None:
        settings = scorer.settings.model_copy(update={"score_label": fields})
        select_scorer(add_scorer(scorer.project_id, scorer.name, settings))

    rubric, (judge, sample, _) = expected.dimension.rubric, expected.paid[0]
    draw_destinations([scorer.settings])
    if asked_to_test(f"{label} {scorer.id}"):
        with st.spinner("Testing…"):
            api_access().test(rubric, judge.settings)
        del st.session_state[key]
        st.session_state[f"again {key}"] = True
        st.rerun()
    draw_forecast(expected.paid)
    if noise_check.can_check(expected):
        asking = f"Is it too noisy for this? ({noise_check.CALLS} calls)"
        if st.button(asking, f"noise {label} {scorer.id}", icon=":material/graphic_eq:"):
            with st.spinner("Scoring a few responses three times…"):
                advice, is_enough = noise_check.noise_advice(scorer, expected, visitor_pool())
            (st.success if is_enough else st.warning)(plain(advice))
    draw_preview(
        rubric, judge, sample[0], point, f"{label} {scorer.id}", is_new=not latest_id(scorer.id)
    )


def _confirmed(scorer: SavedScorer, expected: Workload, label: str, key: str) -> bool:
    time = f", roughly {duration(expected.seconds)}" if expected.seconds else ""
    st.markdown(
        f"**{label}:** {counted(expected.responses, 'response')}, about "
        f"{counted(expected.calls, 'model call')}{time}."
    )
    cleared = not expected.paid
    if expected.paid:
        with errors_shown():
            _draw_paid(scorer, expected, label, key)
            cleared = True
    with st.container(horizontal=True):
        started = st.button(
            "Start", f"start {label} {scorer.id}", type="primary", disabled=not cleared
        )
        st.button(
            "Not now",
            f"decline {label} {scorer.id}",
            on_click=st.session_state.pop,
            args=(key, None),
        )
    return started
