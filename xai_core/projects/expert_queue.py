"""All that an expert's link can reach. Every call checks the link again."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation, Change
from xai_core.projects.experts import forget_test_of_marks, link_hash, queue_in
from xai_core.rubric import Dimension
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    ExpertRow,
    ProjectRow,
    ResponseRow,
    RubricRow,
    WordingRow,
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


def _expert(session: Session, token: str) -> ExpertRow:
    expert = session.scalar(select(ExpertRow).filter_by(link_hash=link_hash(token)))
    if expert is None:
        raise XaiError(
            "This link does not work. It may be incomplete or withdrawn; ask the person who sent "
            "it for a new one. Marks that were shown as saved are kept."
        )
    return expert


def _task(session: Session, token: str, task_id: int) -> tuple[AssignmentRow, MarkingTask]:
    expert, row = _expert(session, token), session.get(AssignmentRow, task_id)
    if row is None or row.expert_id != expert.id:
        raise Refused("This response is no longer in your queue.")
    # The dimension's latest wording, which is today's unless it has left the rubric.
    worded = select(RubricRow, WordingRow.position).join(WordingRow)
    latest = worded.filter_by(dimension_id=row.dimension_id).order_by(RubricRow.version.desc())
    version, position = session.execute(latest.limit(1)).first() or (None, 0)
    return row, MarkingTask(
        existing(session, ResponseRow, row.response_id).text,
        version.rubric.question if version else "",
        version.rubric.dimensions[position] if version else None,
        version.id if version else None,
        row.annotation or Annotation(),
        row.applied,
    )


def open_queue(token: str) -> ExpertQueue:
    with reading() as session:
        expert = _expert(session, token)
        done = {
            a.id: bool(a.annotation and a.annotation.done) for a in queue_in(session, expert.id)
        }
        return ExpertQueue(
            expert.name, existing(session, ProjectRow, expert.project_id).instructions, done
        )


def open_task(token: str, task_id: int) -> MarkingTask:
    with reading() as session:
        return _task(session, token, task_id)[1]


def save_changes(token: str, task_id: int, changes: Sequence[Change]) -> None:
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
            row.annotation = (row.annotation or Annotation()).after(change)
            row.applied = [*row.applied, change.id][-_REMEMBERED_CHANGES:]
            row.rubric_id = task.rubric_id
            forget_test_of_marks(session, row)
