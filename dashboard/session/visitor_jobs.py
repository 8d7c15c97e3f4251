"""Work that runs beside the page, so that it can be watched, stopped and left."""

import logging
import threading
import uuid
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import streamlit as st

from dashboard.widgets.display import plain, show_error
from xai_core.base.errors import Stopped, XaiError
from xai_core.base.progress import Pace
from xai_core.cohort.background import background
from xai_core.views.wording import duration

Result = TypeVar("Result")
STORED = ":material/inventory_2: A stored result of a real run, from the example project."
_REMEMBERED_JOBS = 40
_POLL_SECONDS = 0.7
# Work that the caches already hold ends this soon, and then needs no progress bar.
_INSTANT_SECONDS = 0.15


class Job(Pace, Generic[Result]):
    def __init__(self, work: Callable[["Job[Result]"], Result]) -> None:
        super().__init__()
        self.result: Result | None = None
        self.error: XaiError | None = None
        # The best result so far, which stays when the job is stopped.
        self.partial: Any = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[["Job[Result]"], Result]) -> None:
        try:
            with background().visitor_waiting():
                self.result = work(self)
        except Stopped:
            pass
        except XaiError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.error = XaiError(
                f"The run failed unexpectedly ({type(error).__name__}). Your text is kept. "
                "Try again; the server's log has the details."
            )

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.stopped

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def stop(self) -> None:
        self.stopped = self.stopped or self._thread.is_alive()


class Jobs:
    """One visitor's jobs, of which one runs at a time. They stop when the visitor has gone."""

    def __init__(self) -> None:
        self.visitor = uuid.uuid4().hex
        self._jobs: dict[str, Job[Any]] = {}
        weakref.finalize(self, _stop_all, self._jobs)

    def get(self, key: str) -> Job[Any] | None:
        return self._jobs.get(key)

    def start(self, key: str, work: Callable[[Job[Result]], Result]) -> Job[Result]:
        _stop_all(self._jobs)
        self._jobs.pop(key, None)
        job = self._jobs[key] = Job(work)
        if len(self._jobs) > _REMEMBERED_JOBS:
            del self._jobs[next(iter(self._jobs))]
        job.wait(_INSTANT_SECONDS)
        return job

    def wait(self) -> None:
        for job in list(self._jobs.values()):
            job.wait()


def _stop_all(jobs: dict[str, Job[Any]]) -> None:
    for job in jobs.values():
        job.stop()


def visitor_jobs() -> Jobs:
    if "jobs" not in st.session_state:
        st.session_state["jobs"] = Jobs()
    jobs: Jobs = st.session_state["jobs"]
    return jobs


def draw_progress(pace: Pace, stop_label: str, key: str) -> None:
    text = pace.title + (f": {pace.done:,} of {pace.total:,}" if pace.total else "…")
    if (left := pace.seconds_left) is not None:
        text += f", about {duration(left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(1.0, pace.done / pace.total) if pace.total else 0.0, plain(text))
        st.button(stop_label, icon=":material/stop:", on_click=pace.stop, key=key)


@st.fragment(run_every=_POLL_SECONDS)
def watch(job: Job[Any], draw_partial: Callable[[Any], None] | None = None) -> None:
    """A progress bar with Stop. The whole page is drawn again when the job ends."""
    if not job.running:
        st.rerun()
    draw_progress(job, "Stop", "stop")
    if draw_partial and job.partial is not None:
        draw_partial(job.partial)


def outcome_of(
    key: str,
    work: Callable[[Job[Result]], Result],
    *,
    asked: bool,
    waiting: str,
    draw_partial: Callable[[Any], None] | None = None,
    stored: Result | None = None,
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
    elif stored is not None:
        st.caption(STORED)
        return stored
    else:
        st.info("Stopped. " * bool(job) + waiting, icon=":material/play_circle:")
    return None
