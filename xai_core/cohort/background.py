"""Long work that outlives a browser tab, and steps aside for anyone who is waiting."""

import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

from xai_core.base.errors import Stopped, XaiError
from xai_core.base.home import SCHEDULER_VARIABLE
from xai_core.base.progress import Pace, Progress
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import Plan, run_plan
from xai_core.cohort.steps import Build, kept_scorer
from xai_core.scorers import is_remote
from xai_core.store import jobs
from xai_core.store.tables import JobState, SavedScorer

# Even beside visitors who never stop, a job does a batch this often.
_LONGEST_PAUSE = 30
Record = Callable[[JobState, str], None]


class Run(Pace):
    def __init__(
        self, work: Callable[["Run"], str], record: Record | None, background: "Background"
    ) -> None:
        super().__init__()
        self.state: JobState = "running"
        self.message = ""
        self.started = False
        self.work, self.record, self._background = work, record, background

    def report(self, progress: Progress) -> None:
        super().report(progress)
        self.step_aside(progress)

    def step_aside(self, _: Progress) -> None:
        self._background.wait_for_quiet()
        self.check()


class Background:
    """One run at a time, in the order asked for."""

    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}
        self._waiting: queue.SimpleQueue[Run] = queue.SimpleQueue()
        self._visitors, self._changed = 0, threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    @contextmanager
    def visitor_waiting(self) -> Iterator[None]:
        with self._changed:
            self._visitors += 1
        try:
            yield
        finally:
            with self._changed:
                self._visitors -= 1
                self._changed.notify_all()

    def wait_for_quiet(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._visitors, _LONGEST_PAUSE)

    def start(self, name: str, work: Callable[[Run], str], record: Record | None = None) -> Run:
        if name not in self.runs or self.runs[name].state != "running":
            self.runs[name] = Run(work, record, self)
            self._waiting.put(self.runs[name])
        return self.runs[name]

    def _work(self) -> None:
        while run := self._waiting.get():
            run.started = True
            state, run.message = _ending_of(run.work, run)
            # With a full disk it stays on record as running, and resumes at the next start.
            with suppress(XaiError):
                if run.record:
                    run.record(state, run.message)
            run.state = state

    def join(self) -> None:
        while any(run.state == "running" for run in list(self.runs.values())):
            time.sleep(0.02)

    def start_job(self, scorer: SavedScorer, plan: Plan, build: Build = kept_scorer) -> Run:
        return self.resume(jobs.add_job(scorer, plan.to_json()).id, scorer, plan, build)

    def resume(
        self, job_id: int, scorer: SavedScorer, plan: Plan, build: Build = kept_scorer
    ) -> Run:
        def carry_out(run: Run) -> str:
            run.begin("Working")
            scheduler = None if is_remote(scorer.settings) else os.environ.get(SCHEDULER_VARIABLE)
            with workers_at(scheduler) as workers:
                listeners = {"between": run.step_aside, "on_progress": run.report}
                failed = run_plan(scorer, plan, workers, build=build, **listeners)
            return f"{failed:,} results could not be made. The tables say why." * bool(failed)

        jobs.set_state(job_id, "running")
        return self.start(job_name(job_id), carry_out, partial(jobs.set_state, job_id))


def job_name(job_id: int) -> str:
    return f"job {job_id}"


def _ending_of(work: Callable[[Run], str], run: Run) -> tuple[JobState, str]:
    try:
        return "done", work(run)
    except Stopped:
        return "cancelled", ""
    except XaiError as error:
        return "failed", str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("A background run failed")
        return "failed", f"It failed unexpectedly ({type(error).__name__}). See the server's log."


@cache
def _background_for(home: str | None) -> Background:
    background = Background()
    for job, scorer in jobs.jobs_with(state="running"):
        if is_remote(scorer.settings):
            jobs.set_state(job.id, "failed", "The server stopped. Paid work waits for your word.")
        else:
            background.resume(job.id, scorer, Plan.from_json(job.plan))
    return background


_starting = threading.Lock()


def background() -> Background:
    """The first call takes up the jobs that were running when the server last stopped."""
    with _starting:
        return _background_for(os.environ.get("RUBRIC_LENS_HOME"))
