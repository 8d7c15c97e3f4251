"""Jobs on record, so that a server which was killed knows what it was doing."""

from sqlalchemy import select, update

from xai_core.store.database import reading, writing
from xai_core.store.tables import JobRecord, JobState, SavedScorer


def add_job(scorer: SavedScorer, plan: str) -> JobRecord:
    with writing() as session:
        session.add(job := JobRecord(project_id=scorer.project_id, scorer_id=scorer.id, plan=plan))
    return job


def set_state(job_id: int, state: JobState, message: str = "") -> None:
    with writing() as session:
        session.execute(update(JobRecord).filter_by(id=job_id).values(state=state, message=message))


def jobs_with(**which: object) -> list[tuple[JobRecord, SavedScorer]]:
    query = select(JobRecord, SavedScorer).filter_by(**which).order_by(JobRecord.id)
    with reading() as session:
        return [(row[0], row[1]) for row in session.execute(query.join(SavedScorer))]
