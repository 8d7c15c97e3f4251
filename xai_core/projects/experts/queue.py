"""All that an expert's link can reach. Every call checks the link again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation, AnnotationChange
from xai_core.data.criteria_history import CriteriaHistory, offered_criteria
from xai_core.data.marks import is_finished
from xai_core.files.guess import is_a_question
from xai_core.projects.experts.links import link_hash
from xai_core.projects.experts.marks import forget_test_of_marks, queue_in
from xai_core.projects.experts.wordings import wordings_of
from xai_core.rubric import Dimension
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    DimensionRow,
    ExpertRow,
    ItemRow,
    ProjectRow,
    ResponseRow,
    RubricRow,
    new_stamp,
)
from xai_core.text.response import Response
from xai_core.text.units import split

_REMEMBERED_CHANGES = 300


class ChangeRefusedError(XaiError):
    """A change that can never be saved, so that sending it again is of no use."""


class ExpertQueue(NamedTuple):
    """What one expert has to mark, and how far they have come."""

    expert: str
    instructions: str
    # Each assignment's id, and whether it is done.
    done: dict[int, bool]
    # Those that no longer count, as the answer or the rubric's scale has changed.
    withdrawn: int

    def next_after(self, task_id: int = 0) -> int | None:
        waiting = [task for task, done in self.done.items() if not done and task != task_id]
        return next((task for task in waiting if task > task_id), waiting[0] if waiting else None)


class MarkingTask(NamedTuple):
    """One response for an expert to mark, with their marks so far."""

    response: Response
    question: str
    dimension: Dimension | None
    rubric_id: int | None
    annotation: Annotation
    applied: list[str]
    # Whether the rubric's wording has changed since it was marked.
    reworded: bool
    practice: bool
    # Shown once the practice is done.
    model_answer: Annotation | None
    # Whether it was sent for a second look.
    needs_score: bool

    @property
    def criteria(self) -> list[str]:
        return offered_criteria(self.dimension) if self.dimension else []


@dataclass(frozen=True)
class ExpertLink:
    """One expert's way to their own queue, and to nothing else."""

    # A link's secret. The owner, who marks under a name of their own, gives that name's id.
    token: str | int

    @property
    def fingerprint(self) -> str:
        """It tells one link from another, and does not give the secret away."""
        return link_hash(str(self.token))[:16]

    @property
    def works(self) -> bool:
        """False once it is revoked or replaced."""
        query = select(ExpertRow.id).filter_by(link_hash=link_hash(str(self.token)))
        with reading() as session:
            return session.scalar(query) is not None

    def queue(self) -> ExpertQueue:
        with reading() as session:
            expert = self._expert(session)
            counting = select(AssignmentRow.id).filter_by(expert_id=expert.id).join(ResponseRow)
            counting = counting.join(DimensionRow, DimensionRow.id == AssignmentRow.dimension_id)
            counts = set(
                session.scalars(counting.where(ResponseRow.current, DimensionRow.state == "live"))
            )
            every = [row for row in queue_in(session, expert.id) if not row.dropped]
            done = {
                row.id: is_finished(row.annotation, needs_score=row.referred)
                for row in every
                if row.id in counts
            }
            instructions = existing(session, ProjectRow, expert.project_id).instructions
            return ExpertQueue(expert.name, instructions, done, len(every) - len(done))

    def task(self, task_id: int) -> MarkingTask:
        with reading() as session:
            return self._task(session, task_id)[1]

    def save_changes(self, task_id: int, changes: Sequence[AnnotationChange]) -> None:
        with writing() as session:
            row, task = self._task(session, task_id)
            annotation = task.annotation
            for change in changes:
                if change.id in row.applied:
                    continue
                _require_fit(change, task)
                if change.marks:
                    # An imported mark may span several words, of which the change names one.
                    annotation = annotation.word_by_word(task.response)
                annotation = annotation.after(change)
                row.annotation = annotation
                row.applied = [*row.applied, change.id][-_REMEMBERED_CHANGES:]
                row.rubric_id = task.rubric_id
                row.dropped = False
                forget_test_of_marks(session, row)
            if _rating_in(annotation) != _rating_in(task.annotation):
                project_id = existing(session, ExpertRow, row.expert_id).project_id
                existing(session, ProjectRow, project_id).stamp = new_stamp()

    def _expert(self, session: Session) -> ExpertRow:
        if isinstance(self.token, int):
            return existing(session, ExpertRow, self.token)
        expert = session.scalar(select(ExpertRow).filter_by(link_hash=link_hash(self.token)))
        if expert is None:
            raise XaiError(
                "This link does not work. It may be incomplete or withdrawn; ask the person who "
                "sent it for a new one. Marks that were shown as saved are kept."
            )
        return expert

    def _task(self, session: Session, task_id: int) -> tuple[AssignmentRow, MarkingTask]:
        expert = self._expert(session)
        row = session.get(AssignmentRow, task_id)
        if row is None or row.expert_id != expert.id:
            raise ChangeRefusedError("This response is no longer in your queue.")
        wordings = wordings_of(session, [row.dimension_id])[row.dimension_id]
        # The dimension's latest wording, which is today's unless it has left the rubric.
        rubric_id = next(reversed(wordings), None)
        dimension = wordings[rubric_id] if rubric_id else None
        annotation = row.annotation or Annotation()
        if any(mark.criterion for mark in annotation.marks):
            annotation = CriteriaHistory(wordings).up_to_date(annotation)
        response = existing(session, ResponseRow, row.response_id)
        question = existing(session, RubricRow, rubric_id).rubric.question if rubric_id else ""
        item = existing(session, ItemRow, response.item_id).name
        return row, MarkingTask(
            response.text,
            question or (item if is_a_question(item) else ""),
            dimension,
            rubric_id,
            annotation,
            row.applied,
            reworded=row.rubric_id in wordings and wordings[row.rubric_id] != dimension,
            practice=row.practice,
            model_answer=_model_answer(session, row) if row.practice and annotation.done else None,
            needs_score=row.referred,
        )


def _model_answer(session: Session, practice: AssignmentRow) -> Annotation | None:
    place = {"response_id": practice.response_id, "dimension_id": practice.dimension_id}
    query = select(AssignmentRow.annotation).filter_by(**place).join(ExpertRow)
    return session.scalar(query.where(ExpertRow.origin == "practice"))


def _require_fit(change: AnnotationChange, task: MarkingTask) -> None:
    spans = {span for span, _ in (*change.marks, *change.ranks)}
    if not spans <= set(split(task.response, "word")):
        raise ChangeRefusedError("A mark did not fit the text. Reload the page and make it again.")
    scale = task.dimension
    if scale and change.score is not None and not scale.low <= change.score <= scale.high:
        raise ChangeRefusedError(f"The score must be from {scale.low:g} to {scale.high:g}.")


def _rating_in(annotation: Annotation) -> float | None:
    """A finished score is a rating."""
    return annotation.score if annotation.done else None
