"""Jobs on record, so that work which a killed server left is taken up.

A server holds a lock on a file for each of its jobs. The system frees it when the process ends,
which tells an abandoned job from one that another server is running.
"""

from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import select

from xai_core.base.errors import XaiError
from xai_core.base.home import data_folder
from xai_core.jobs.runner import Job, JobState, runner
from xai_core.projects.running.plans import Plan
from xai_core.store.database import reading
from xai_core.store.tables import JobRow


class JobRecord(NamedTuple):
    """One job, as the database knows it."""

    id: int
    title: str
    state: JobState
    message: str
    # None unless this process has run it.
    job: Job[str] | None
    batches: bool
    # None unless it is a review.
    budget: int | None


def lock_file(job_id: int) -> Path:
    return data_folder() / "jobs" / f"{job_id}.lock"


def claim(job_id: int) -> BaseFileLock | None:
    lock = FileLock(lock_file(job_id), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    except OSError as error:
        raise XaiError(f"Cannot write {lock.lock_file}: {error.strerror}.") from None
    return lock


def jobs_with(**which: object) -> list[JobRecord]:
    with reading() as session:
        rows = session.scalars(select(JobRow).filter_by(**which).order_by(JobRow.id))
        records = []
        for row in rows:
            plan = Plan.from_json(row.plan)
            job = runner().queued.get(lock_file(row.id))
            records.append(
                JobRecord(
                    row.id, plan.title, row.state, row.message, job, plan.batches, plan.budget
                )
            )
        return records
