"""Background jobs on a page: any cost first, then progress, pause and resume."""

from collections.abc import Callable

import streamlit as st

from dashboard.project.scorer_picker import select_scorer
from dashboard.session.api_access import api_access, job_pool, visitor_pool
from dashboard.widgets.display import errors_shown, plain
from dashboard.widgets.job_progress import watch_queued
from dashboard.widgets.judge_preview import Label, draw_preview
from dashboard.widgets.preflight import (
    asked_to_test,
    download_notice,
    draw_destinations,
    draw_details,
    draw_forecast,
)
from xai_core.base.names import counted
from xai_core.data.interview import SavedScorer
from xai_core.jobs.cost import CostEstimate
from xai_core.projects import Plan, Project, ProjectScorer
from xai_core.scorers.api.forecast import forecast
from xai_core.scorers.api.gathering import takes_batches
from xai_core.scorers.kinds import is_remote, why_it_cannot_run
from xai_core.scorers.spending import money


def draw_jobs(scorer: SavedScorer) -> bool:
    """This scorer's running jobs, or how its last one ended. True while any runs."""
    records = ProjectScorer(scorer).jobs()
    running = [record for record in records if record.state == "running"]
    for record in running:
        if record.job and not record.job.ended:
            manner = ", in batches that take up to a day each" if record.batches else ""
            title = f"{record.title} (“{scorer.title}”){manner}"
            is_review = record.budget is not None
            watch_queued(record.job, f"job {record.id}", title, counts_calls=is_review)
        else:
            st.info(f"{record.title} is under way on another server. Reload to see its results.")
    if records and not running:
        last = records[-1]
        if last.message:
            show = st.error if last.state == "failed" else st.warning
            show(plain(f"{last.title}: {last.message}"))
        if last.state != "done":
            st.caption(f"{last.title} did not finish. Start it again to go on from there.")
    return bool(running)


def has_work(scorer: SavedScorer, plan: Plan) -> bool:
    """On a large project this takes a while, so it is kept until the project or its results
    change.
    """
    worker = ProjectScorer(scorer)
    if plan.budget is not None:
        return worker.has_work(plan)
    stamp = Project.with_id(scorer.project_id).interview.stamp()
    state = (stamp, scorer.id, worker.records.latest_id(), hash(plan))
    return _kept_answer(state, lambda: worker.has_work(plan))


@st.cache_resource(max_entries=32, show_spinner=False)
def _kept_answer(state: object, _ask: Callable[[], bool]) -> bool:
    return _ask()


def offer_job(scorer: SavedScorer, plan: Plan, label: str, *, busy: bool) -> None:
    """Nothing is drawn where the plan has nothing left to do."""
    if busy or not has_work(scorer, plan):
        return
    if not visitor_pool().can_run(scorer.settings):
        st.info(plain(why_it_cannot_run(scorer.settings)))
        return
    with errors_shown():
        if is_remote(scorer.settings):
            agreed = _agreed_after_quote(scorer, plan, label)
        else:
            # It costs nothing, and its progress bar has the time that is left and Pause.
            agreed = plan if st.button(label, f"ask {label} {scorer.id}", type="primary") else None
            if notice := download_notice([scorer.settings]):
                st.caption(notice)
        if agreed:
            ProjectScorer(scorer).start_job(agreed, job_pool())
            st.rerun()


def _agreed_after_quote(scorer: SavedScorer, plan: Plan, label: str) -> Plan | None:
    key = f"estimate {scorer.id} {hash(plan)} {ProjectScorer(scorer).records.latest_id()}"
    place = st.empty()
    again = st.session_state.pop(f"again {key}", False)
    if key not in st.session_state:
        if not (again or place.button(label, f"ask {label} {scorer.id}", type="primary")):
            return None
        with st.spinner("Trying the judge, to estimate the cost…"):
            st.session_state[key] = ProjectScorer(scorer).estimate(plan, visitor_pool())
    with place.container(border=True):
        if agreed := _confirmed(scorer, plan, label, key):
            del st.session_state[key]
    return agreed


def _draw_paid(
    scorer: SavedScorer, plan: Plan, estimate: CostEstimate, label: str, key: str
) -> bool:
    """Returns whether the visitor chose batches."""

    def point(fields: Label) -> None:
        settings = scorer.settings.model_copy(update={"score_label": fields})
        select_scorer(Project.with_id(scorer.project_id).scorers.add(scorer.name, settings))

    rubric = estimate.planned[0].rubric
    judge, sample, _ = estimate.paid[0]
    draw_destinations([scorer.settings])
    draw_details(estimate.sample, [scorer.settings])
    if asked_to_test(f"{label} {scorer.id}"):
        with st.spinner("Testing…"):
            api_access().test(rubric, judge.settings)
        del st.session_state[key]
        st.session_state[f"again {key}"] = True
        st.rerun()
    in_batches = _offer_batches(scorer, plan, estimate, label)
    draw_forecast(estimate, in_batches=in_batches)
    is_new = not ProjectScorer(scorer).records.latest_id()
    draw_preview(rubric, judge, sample[0], point, f"{label} {scorer.id}", is_new=is_new)
    return in_batches


def _offer_batches(scorer: SavedScorer, plan: Plan, estimate: CostEstimate, label: str) -> bool:
    if not takes_batches(scorer.settings):
        return False
    cost = forecast(estimate.paid, visitor_pool().meter, in_batches=True).usage.cost
    price = f" ({money(cost)})" if cost else ""
    wait = "It can take up to a day." if plan.budget is None else "A review can then take days."
    # A run that was cut short may have left a batch out.
    was_in_batches = any(
        job.batches for job in ProjectScorer(scorer).jobs()[-1:] if job.state != "done"
    )
    text = plain(f"Send in batches, at half the price{price}. {wait}")
    return st.checkbox(text, was_in_batches, key=f"batches {label} {scorer.id}")


def _confirmed(scorer: SavedScorer, plan: Plan, label: str, key: str) -> Plan | None:
    estimate: CostEstimate = st.session_state[key]
    calls = counted(estimate.calls, "model call")
    is_limit = plan.budget is not None or plan.appeal is not None
    st.markdown(f"**{label}:** {'at most' if is_limit else 'about'} {calls}.")
    is_cleared = not estimate.paid
    if estimate.paid:
        with errors_shown():
            plan = plan.in_batches(_draw_paid(scorer, plan, estimate, label, key))
            is_cleared = True
    with st.container(horizontal=True):
        started = st.button(
            "Start", f"start {label} {scorer.id}", type="primary", disabled=not is_cleared
        )
        st.button(
            "Not now",
            f"decline {label} {scorer.id}",
            on_click=st.session_state.pop,
            args=(key, None),
        )
    return plan if started else None
