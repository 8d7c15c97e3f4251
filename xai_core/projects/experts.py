"""Experts as the owner sees them: their links, queues and marks."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from xai_core.attribution.planning import UNITS
from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation
from xai_core.data.interview import ItemDimension
from xai_core.data.marks import Assignment, Expert, MarkedResponse, Marks, Origin
from xai_core.data.results import EXPERTS, deleting
from xai_core.projects.items import dimensions_of
from xai_core.projects.responses import responses_in
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    DimensionRow,
    ExpertRow,
    ProjectRow,
    ResponseRow,
    ResultRow,
    RubricRow,
)
from xai_core.text.units import split

INSTRUCTIONS = (
    "Read the question and the rubric. In each response, mark the words that raise or lower the "
    "score that you would give. Mark only what matters."
)
# A response's id, the dimension to mark it on, and the marks if they are already made.
Work = tuple[int, ItemDimension, Annotation | None]


def instructions_of(project_id: int) -> str:
    with reading() as session:
        return existing(session, ProjectRow, project_id).instructions


def set_instructions(project_id: int, instructions: str) -> None:
    with writing() as session:
        existing(session, ProjectRow, project_id).instructions = instructions


def link_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _expert(row: ExpertRow) -> Expert:
    return Expert(row.id, row.project_id, row.name, row.origin, row.link_hash is not None)


def experts_of(project_id: int) -> list[Expert]:
    with reading() as session:
        rows = session.scalars(select(ExpertRow).filter_by(project_id=project_id))
        return sorted(map(_expert, rows))


def add_expert(project_id: int, name: str, origin: Origin = "link") -> Expert:
    if not name.strip():
        raise XaiError("Give the expert a name or a code.")
    with writing() as session:
        if session.scalar(select(ExpertRow).filter_by(project_id=project_id, name=name.strip())):
            raise XaiError(f"This project already has “{name.strip()}”. Choose another name.")
        session.add(row := ExpertRow(project_id=project_id, name=name.strip(), origin=origin))
    return _expert(row)


def issue_link(expert_id: int) -> str:
    """A new secret for this expert's link. The one before it stops working."""
    token = secrets.token_urlsafe(24)
    with writing() as session:
        existing(session, ExpertRow, expert_id).link_hash = link_hash(token)
    return token


def revoke_link(expert_id: int) -> None:
    with writing() as session:
        existing(session, ExpertRow, expert_id).link_hash = None


def any_link_exists() -> bool:
    with reading() as session:
        linked = select(ExpertRow.id).where(ExpertRow.link_hash.is_not(None))
        return session.scalar(linked) is not None


def assign(expert_id: int, work: Iterable[Work]) -> int:
    """Adds to a queue what is not yet in it, and says how many. Marks replace those there."""
    with writing() as session:
        existing(session, ExpertRow, expert_id)
        queue = {(row.response_id, row.dimension_id): row for row in queue_in(session, expert_id)}
        before, marked = len(queue), []
        for response_id, dimension, annotation in work:
            if (row := queue.get((response_id, dimension.id))) is None:
                row = queue[response_id, dimension.id] = AssignmentRow(
                    expert_id=expert_id, response_id=response_id, dimension_id=dimension.id
                )
                session.add(row)
            if annotation:
                row.annotation, row.rubric_id = annotation, dimension.rubric_id
                marked.append(row)
        for row in marked:
            forget_test_of_marks(session, row)
    return len(queue) - before


def forget_test_of_marks(session: Session, changed: AssignmentRow) -> None:
    """The deletion test of the experts' marks no longer holds once a mark changes."""
    place = {"response_id": changed.response_id, "dimension_id": changed.dimension_id}
    tests = ResultRow.spec.in_([deleting(EXPERTS, unit) for unit in UNITS])
    session.execute(delete(ResultRow).filter_by(**place).where(tests))


def queue_in(session: Session, expert_id: int) -> list[AssignmentRow]:
    query = select(AssignmentRow).filter_by(expert_id=expert_id).order_by(AssignmentRow.id)
    return list(session.scalars(query))


def assignments_of(project_id: int) -> list[Assignment]:
    own = select(ExpertRow.id).filter_by(project_id=project_id)
    return _assignments(AssignmentRow.expert_id.in_(own), dimensions_of(project_id))


def _assignments(which: ColumnElement[bool], live: Sequence[ItemDimension]) -> list[Assignment]:
    query = (
        select(AssignmentRow, ExpertRow, DimensionRow.name, RubricRow.version)
        .select_from(AssignmentRow)
        .join(ExpertRow)
        .join(DimensionRow)
        .outerjoin(RubricRow, RubricRow.id == AssignmentRow.rubric_id)
        .where(which)
        .order_by(AssignmentRow.id)
    )
    wordings = {dimension.id: dimension.same_wording for dimension in live}
    with reading() as session:
        assigned = ResponseRow.id.in_(select(AssignmentRow.response_id).where(which))
        responses = {response.id: response for response in responses_in(session, assigned)}
        return [
            Assignment(
                _expert(expert),
                responses[row.response_id],
                row.dimension_id,
                dimension,
                version,
                row.annotation,
                row.changed,
                counts=responses[row.response_id].current and row.dimension_id in wordings,
                earlier_wording=row.rubric_id not in (None, *wordings.get(row.dimension_id, ())),
            )
            for row, expert, dimension, version in session.execute(query)
        ]


def marks_on(dimensions: Sequence[ItemDimension]) -> Marks:
    """The dimensions are each of another item."""
    found: dict[int, MarkedResponse] = {}
    unfinished, on_earlier_text, reworded, by_models = 0, 0, {}, set()
    for task in _assignments(
        AssignmentRow.dimension_id.in_([d.id for d in dimensions]), dimensions
    ):
        response, expert = task.response, task.expert
        if task.annotation is None:
            continue
        if not task.counts:
            on_earlier_text += 1
        elif not task.annotation.done:
            unfinished += 1
        elif response.id in found or split(response.text, "word"):
            marked = found.setdefault(response.id, MarkedResponse(response, {}))
            marked.by_expert[expert.name] = task.annotation
            reworded[response.id, expert.id] = task.earlier_wording
            by_models |= {expert.name} if expert.origin == "model" else set()
    return Marks(found, unfinished, on_earlier_text, sum(reworded.values()), sorted(by_models))
