"""A job on the page: its progress, its Stop button, and what came of it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.session.visitor_jobs import visitor_jobs
from dashboard.shell.access import owner_only
from dashboard.widgets.display import plain, show_error
from xai_core.jobs.runner import Job, Result
from xai_core.views.words.wording import duration

_POLL_SECONDS = 0.7


def draw_progress(
    job: Job[Any], stop_label: str, key: str, title: str = "", unit: str = ""
) -> None:
    count = f": {job.done:,} of {job.total:,} {unit}".rstrip() if job.total else "…"
    text = (title or job.title) + count
    if (left := job.seconds_left) is not None:
        text += f", about {duration(left)} left"
    elif job.total:
        text += ". Working out the time left…"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap="xsmall"):
            # Apart from the bar, which a busy browser draws some seconds later.
            st.markdown(plain(text))
            st.progress(min(1.0, job.done / job.total) if job.total else 0.0)
        st.button(stop_label, icon=":material/stop:", on_click=owner_only(job.stop), key=key)


@st.fragment(run_every=_POLL_SECONDS)
@owner_only
def watch(
    job: Job[Any], draw_partial: Callable[[Any], None] | None = None, key: str = "stop"
) -> None:
    """A progress bar with Stop. The whole page is drawn again when the job ends."""
    if not job.running:
        st.rerun()
    draw_progress(job, "Stop", key)
    if draw_partial and job.partial is not None:
        draw_partial(job.partial)


@st.fragment(run_every=2 * _POLL_SECONDS)
@owner_only
def watch_queued(job: Job[Any], key: str, title: str = "", *, counts_calls: bool = False) -> None:
    if job.ended:
        st.rerun()
    with st.container(border=True):
        draw_progress(job, "Pause", key, title, "calls" if counts_calls else "")
        going_on = "It goes on if you close this tab. Pause keeps all that is done."
        if counts_calls:
            going_on += " In each call, the judge scores one answer once."
        waiting = going_on if job.started else "Waiting for its turn."
        st.caption("Pausing…" if job.stopped else waiting)


def outcome_of(
    key: str,
    work: Callable[[Job[Result]], Result],
    *,
    asked: bool,
    waiting: str,
    draw_partial: Callable[[Any], None] | None = None,
) -> Result | None:
    """Start `work` when asked, and draw its progress or its error until there is a result."""
    jobs = visitor_jobs()
    job: Job[Result] | None = jobs.get(key)
    if asked and not (job and job.running):
        job = jobs.start(key, work)
    if job and job.running:
        watch(job, draw_partial)
    elif job and job.error:
        show_error(job.error)
    elif job and job.result is not None:
        return job.result
    else:
        st.info(f"Stopped. {waiting}" if job else waiting, icon=":material/play_circle:")
    return None
