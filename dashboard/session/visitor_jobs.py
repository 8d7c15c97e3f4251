"""The jobs that one visitor is waiting for."""

import uuid
import weakref
from collections.abc import Callable
from typing import Any

import streamlit as st

from xai_core.jobs.runner import Job, Result, runner

_REMEMBERED_JOBS = 40
# Work that the caches already hold ends this soon, and then needs no progress bar.
_INSTANT_SECONDS = 0.15


class VisitorJobs:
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
        job = self._jobs[key] = runner().start(Job(work))
        if len(self._jobs) > _REMEMBERED_JOBS:
            del self._jobs[next(iter(self._jobs))]
        job.wait(_INSTANT_SECONDS)
        return job

    def forget(self, key: str) -> None:
        self._jobs.pop(key, None)

    def wait(self) -> None:
        for job in list(self._jobs.values()):
            job.wait()


def _stop_all(jobs: dict[str, Job[Any]]) -> None:
    for job in jobs.values():
        job.stop()


def visitor_jobs() -> VisitorJobs:
    if "jobs" not in st.session_state:
        st.session_state["jobs"] = VisitorJobs()
    jobs: VisitorJobs = st.session_state["jobs"]
    return jobs
