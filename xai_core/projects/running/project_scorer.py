"""Carrying out a plan, at once or as a job, and saying first what it would cost."""

import os
from contextlib import suppress
from dataclasses import dataclass

from filelock import BaseFileLock
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.base.home import SCHEDULER_VARIABLE
from xai_core.base.names import counted
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.checks.pins import pin_work
from xai_core.checks.registry import CHECKS, TASKS
from xai_core.checks.review import Review
from xai_core.data.appeal import AppealRequest
from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.results import SCORING, Done
from xai_core.jobs.appeal.case import AppealCase
from xai_core.jobs.cost import CostEstimate
from xai_core.jobs.runner import Job, runner
from xai_core.jobs.scorer_run import ScorerRun
from xai_core.jobs.task import Work, in_lottery_order, still_to_do
from xai_core.jobs.workers import HERE, Workers, workers_at
from xai_core.projects.evaluating.sources import ScoreSource
from xai_core.projects.interview import StoredInterview
from xai_core.projects.items.items import Items
from xai_core.projects.running.job_records import JobRecord, claim, jobs_with, lock_file
from xai_core.projects.running.plans import Plan
from xai_core.projects.running.scale_setting import with_scale_set
from xai_core.projects.scorers.records import StoredRecords
from xai_core.projects.scorers.scorers import scorer_in
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool
from xai_core.store.database import reading, writing
from xai_core.store.tables import CandidateRow, ItemRow, JobRow, ResponseRow, ReviewRow, RubricRow

# So many answers stand for those that a review will ask about.
_SAMPLED = 50


@dataclass(frozen=True)
class ProjectScorer:
    """One version of a scorer at work in its project: what it has made, what is left to do, what
    that would cost, and its jobs.
    """

    saved: SavedScorer

    @property
    def records(self) -> StoredRecords:
        return StoredRecords.of(self.saved)

    def jobs(self) -> list[JobRecord]:
        """The oldest first."""
        return jobs_with(scorer_id=self.saved.id)

    def start_job(self, plan: Plan, pool: ScorerPool) -> Job[str]:
        with writing() as session:
            row = JobRow(
                project_id=self.saved.project_id, scorer_id=self.saved.id, plan=plan.to_json()
            )
            session.add(row)
            session.flush()
            # Claimed before any other server can see it.
            lock = claim(row.id)
        assert lock
        return self._enqueue(row.id, lock, plan, pool)

    def waiting_work(self, plan: Plan) -> list[Work]:
        """What a plan of steps still has to do."""
        work = self._all_work(plan)
        if plan.pins:
            work += pin_work(self.records, self._dimensions_for(plan))
        return still_to_do(work, self.records)

    def calls_left(self, plan: Plan) -> int:
        """Of a review's budget, after what earlier runs of it have spent."""
        spent = self.calls_spent()
        used = sum(spent.get(check, 0) for check in plan.checks or CHECKS)
        return max(0, (plan.budget or 0) - used)

    def has_work(self, plan: Plan) -> bool:
        if plan.appeal:
            return self._appeal_case(plan.appeal).stored() is None
        return bool(self.waiting_work(plan) if plan.budget is None else self.calls_left(plan))

    def estimate(self, plan: Plan, pool: ScorerPool) -> CostEstimate:
        """An API makes the trial calls that it has not made before."""
        run = ScorerRun(self.saved, self.records, TASKS, pool)
        if plan.appeal:
            return self._appeal_case(plan.appeal).estimate(run)
        if plan.budget is None:
            return run.estimate(self.waiting_work(plan))
        if not (sample := self._all_work(Plan(steps=(SCORING,)))[:_SAMPLED]):
            raise XaiError(
                f"“{self.saved.title}” has nothing to score. Import answers, with a rubric."
            )
        return run.estimate(sample).scaled_to(self.calls_left(plan))

    def run(
        self,
        plan: Plan,
        pool: ScorerPool,
        workers: Workers = HERE,
        *,
        between: Listener = ignore,
        on_progress: Listener = ignore,
    ) -> int:
        """Saves each batch's results as it ends. Returns how many of a plan's steps failed; a
        review's findings say that for it.
        """
        saved = with_scale_set(self.saved, pool)
        if saved != self.saved:
            listeners = {"between": between, "on_progress": on_progress}
            return ProjectScorer(saved).run(plan, pool, workers, **listeners)
        run = ScorerRun(self.saved, self.records, TASKS, pool, workers, between, plan.batches)
        if plan.appeal:
            run.perform(self._appeal_case(plan.appeal).scoring_to_do(), lambda _: None)
            self._appeal_case(plan.appeal).run(run, on_progress)
            return 0
        if plan.budget is not None:
            self._review(run, plan, on_progress)
            return 0
        work = self.waiting_work(plan)
        made: list[bool] = []

        def on_saved(outcomes: list[Done]) -> None:
            made.extend(not outcome.error for outcome in outcomes)
            on_progress(Progress(len(made), len(work)))

        on_progress(Progress(0, len(work)))
        run.perform(work, on_saved)
        on_progress(Progress(len(work), len(work)))
        return made.count(False)

    def calls_spent(self) -> dict[str, int]:
        """Calls, by the id of the check that they went to."""
        with reading() as session:
            stamp = _stamp_of(session, self.saved.project_id)
            calls = select(ReviewRow.calls).filter_by(scorer_id=self.saved.id, stamp=stamp)
            return session.scalar(calls) or {}

    def _enqueue(self, job_id: int, lock: BaseFileLock, plan: Plan, pool: ScorerPool) -> Job[str]:
        def work(job: Job[str]) -> str:
            job.begin(plan.title)
            scheduler = (
                None if is_remote(self.saved.settings) else os.environ.get(SCHEDULER_VARIABLE)
            )
            with workers_at(scheduler) as workers:
                listeners = {"between": job.between_batches, "on_progress": job.report}
                failed = self.run(plan, pool, workers, **listeners)
            return f"{counted(failed, 'result')} could not be made." if failed else ""

        def record(job: Job[str]) -> None:
            ending = {"state": job.state, "message": str(job.error or job.result or "")}
            # With a full disk it stays on record as running, and is taken up again.
            with suppress(XaiError), writing() as session:
                session.execute(update(JobRow).filter_by(id=job_id).values(**ending))
            lock.release()

        return runner().enqueue(lock_file(job_id), Job(work, record), only_waits=plan.batches)

    def _dimensions_for(self, plan: Plan) -> list[ItemDimension]:
        """Those that the scorer cannot score are passed over."""
        every = Items(self.saved.project_id).dimensions()
        chosen = (d for d in every if plan.dimension_ids is None or d.id in plan.dimension_ids)
        return [dimension for dimension in chosen if self.saved.can_score(dimension)]

    def _all_work(self, plan: Plan) -> list[Work]:
        on_item: dict[str, list[ItemDimension]] = {}
        for dimension in self._dimensions_for(plan):
            on_item.setdefault(dimension.item, []).append(dimension)
        query = (
            select(ResponseRow.id, CandidateRow.key, ItemRow.name)
            .join(CandidateRow)
            .join(ItemRow)
            .where(ItemRow.project_id == self.saved.project_id, ResponseRow.current)
            .order_by(ItemRow.id)
        )
        with reading() as session:
            answers = session.execute(query).all()
        wanted = None if plan.response_ids is None else set(plan.response_ids)
        return in_lottery_order(
            Work(spec, dimension, response_id, candidate)
            for spec in plan.steps
            for response_id, candidate, item in answers
            if wanted is None or response_id in wanted
            for dimension in on_item.get(item, ())
        )

    def _appeal_case(self, request: AppealRequest) -> AppealCase:
        interview = StoredInterview(self.saved.project_id).read()
        return AppealCase.for_request(ScoreSource(self.saved).evidence(interview), request)

    def _review(self, run: ScorerRun, plan: Plan, on_progress: Listener) -> None:
        interview = StoredInterview(self.saved.project_id).read()
        dimensions = self._dimensions_for(plan)

        def read_evidence() -> Evidence:
            evidence = ScoreSource(self.saved).evidence(interview)
            return evidence if plan.dimension_ids is None else evidence.on(dimensions)

        review = Review(
            run,
            [CHECKS[check_id] for check_id in plan.checks or CHECKS],
            read_evidence,
            plan.budget or 0,
            plan.seed,
            self.calls_spent(),
            self._save_spent,
            on_progress,
        )
        review.complete()

    def _save_spent(self, spent: dict[str, int]) -> None:
        with writing() as session:
            row = session.scalar(select(ReviewRow).filter_by(scorer_id=self.saved.id))
            row = row or ReviewRow(scorer_id=self.saved.id)
            row.stamp = _stamp_of(session, self.saved.project_id)
            row.calls = dict(spent)
            session.add(row)


def take_up_abandoned() -> None:
    for record in jobs_with(state="running"):
        if (lock := claim(record.id)) is None:
            continue
        with writing() as session:
            # It may have ended since it was listed.
            row = session.scalar(select(JobRow).filter_by(id=record.id, state="running"))
            scorer = scorer_in(session, row.scorer_id) if row else None
            if row and scorer and is_remote(scorer.settings):
                row.state = "failed"
                row.message = (
                    "The server stopped. This job costs money, so it waits until you start it "
                    "again."
                )
                if Plan.from_json(row.plan).batches:
                    row.message += " Its batch will then be collected, and is not paid for twice."
        if row and scorer and row.state == "running":
            ProjectScorer(scorer)._enqueue(row.id, lock, Plan.from_json(row.plan), ScorerPool())
        else:
            lock.release()


def _stamp_of(session: Session, project_id: int) -> str:
    """It changes with a new answer or rubric, which gives a review a new budget to spend."""
    newest = (
        session.scalar(select(func.max(table.id)).join(ItemRow).filter_by(project_id=project_id))
        for table in (ResponseRow, RubricRow)
    )
    return " ".join(map(str, newest))
