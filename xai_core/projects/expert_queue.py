"""All that an expert's link can reach. Every call checks the link again. The owner, who marks
under a name of their own, gives its id in place of a link.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation, Change
from xai_core.projects.experts import forget_test_of_marks, link_hash, queue_in
from xai_core.rubric import Dimension
from xai_core.rubric.criteria import criteria_of
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    DimensionRow,
    ExpertRow,
    ProjectRow,
    ResponseRow,
    RubricRow,
    WordingRow,
    new_stamp,
)
from xai_core.text.response import Response
from xai_core.text.units import split

_REMEMBERED_CHANGES = 300


class Refused(XaiError):
    """A change that can never be saved, so that sending it again is of no use."""


class ExpertQueue(NamedTuple):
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

    @property
    def criteria(self) -> list[str]:
        return [own.text for own in criteria_of(self.dimension)] if self.dimension else []


def _expert(session: Session, token: str | int) -> ExpertRow:
    if isinstance(token, int):
        return existing(session, ExpertRow, token)
    expert = session.scalar(select(ExpertRow).filter_by(link_hash=link_hash(token)))
    if expert is None:
        raise XaiError(
            "This link does not work. It may be incomplete or withdrawn; ask the person who sent "
            "it for a new one. Marks that were shown as saved are kept."
        )
    return expert


def _task(session: Session, token: str | int, task_id: int) -> tuple[AssignmentRow, MarkingTask]:
    expert, row = _expert(session, token), session.get(AssignmentRow, task_id)
    if row is None or row.expert_id != expert.id:
        raise Refused("This response is no longer in your queue.")
    # The dimension's latest wording, which is today's unless it has left the rubric.
    worded = select(RubricRow, WordingRow.position).join(WordingRow)
    latest = worded.filter_by(dimension_id=row.dimension_id).order_by(RubricRow.version.desc())
    version, position = session.execute(latest.limit(1)).first() or (None, 0)
    then = session.execute(latest.where(RubricRow.id == row.rubric_id)).first()
    is_shown = row.practice and row.annotation and row.annotation.done
    owners = select(AssignmentRow.annotation).join(ExpertRow).where(ExpertRow.origin == "practice")
    here = (AssignmentRow.response_id == row.response_id) & (
        AssignmentRow.dimension_id == row.dimension_id
    )
    return row, MarkingTask(
        existing(session, ResponseRow, row.response_id).text,
        version.rubric.question if version else "",
        version.rubric.dimensions[position] if version else None,
        version.id if version else None,
        row.annotation or Annotation(),
        row.applied,
        bool(
            then
            and version
            and then[0].rubric.dimensions[then[1]] != version.rubric.dimensions[position]
        ),
        row.practice,
        session.scalar(owners.where(here)) if is_shown else None,
    )


def open_queue(token: str) -> ExpertQueue:
    with reading() as session:
        expert = _expert(session, token)
        counting = select(AssignmentRow.id).filter_by(expert_id=expert.id).join(ResponseRow)
        counting = counting.join(DimensionRow, DimensionRow.id == AssignmentRow.dimension_id)
        counts = set(
            session.scalars(counting.where(ResponseRow.current, DimensionRow.state == "live"))
        )
        every = queue_in(session, expert.id)
        done = {a.id: bool(a.annotation and a.annotation.done) for a in every if a.id in counts}
        instructions = existing(session, ProjectRow, expert.project_id).instructions
        return ExpertQueue(expert.name, instructions, done, len(every) - len(done))


def open_task(token: str | int, task_id: int) -> MarkingTask:
    with reading() as session:
        return _task(session, token, task_id)[1]


def save_changes(token: str | int, task_id: int, changes: Sequence[Change]) -> None:
    with writing() as session:
        row, task = _task(session, token, task_id)
        words, scale = set(split(task.response, "word")), task.dimension
        for change in changes:
            if change.id in row.applied:
                continue
            if not {span for span, _ in (*change.marks, *change.ranks)} <= words:
                raise Refused("A mark did not fit the text. Reload the page and make it again.")
            if scale and change.score is not None and not scale.low <= change.score <= scale.high:
                raise Refused(f"The score must be from {scale.low:g} to {scale.high:g}.")
            before = row.annotation or Annotation()
            row.annotation = now = before.after(change)
            # A finished score is a rating.
            if (before.score if before.done else None) != (now.score if now.done else None):
                project_id = existing(session, ExpertRow, row.expert_id).project_id
                existing(session, ProjectRow, project_id).stamp = new_stamp()
            row.applied = [*row.applied, change.id][-_REMEMBERED_CHANGES:]
            row.rubric_id = task.rubric_id
            forget_test_of_marks(session, row)
