"""Experts as the owner sees them: their links, queues and marks."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation
from xai_core.store.database import existing, reading, writing
from xai_core.store.projects import rubrics_in
from xai_core.store.tables import Assignment, Expert, Origin, ResponseVersion, Result, RubricVersion

# In a deletion test, this stands in the place of a method for the experts' own marks.
EXPERTS = "experts"


class Marked(NamedTuple):
    expert: Expert
    assignment: Assignment
    response: ResponseVersion
    rubric_version: int | None
    # Whether the response and its rubric still read as they did.
    current: bool


def link_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def experts_of(project_id: int) -> list[Expert]:
    with reading() as session:
        return list(session.scalars(select(Expert).filter_by(project_id=project_id)))


def add_expert(project_id: int, name: str, origin: Origin = "link") -> Expert:
    if not name.strip():
        raise XaiError("Give the expert a name or a code.")
    with writing() as session:
        if session.scalar(select(Expert).filter_by(project_id=project_id, name=name.strip())):
            raise XaiError(f"This project already has “{name.strip()}”. Choose another name.")
        session.add(expert := Expert(project_id=project_id, name=name.strip(), origin=origin))
    return expert


def issue_link(expert_id: int) -> str:
    """A new secret for this expert's link. The one before it stops working."""
    token = secrets.token_urlsafe(24)
    with writing() as session:
        existing(session, Expert, expert_id).link_hash = link_hash(token)
    return token


def revoke_link(expert_id: int) -> None:
    with writing() as session:
        existing(session, Expert, expert_id).link_hash = None


def any_link_exists() -> bool:
    with reading() as session:
        return session.scalar(select(Expert.id).where(Expert.link_hash.is_not(None))) is not None


def assign(
    expert_id: int,
    responses: Sequence[ResponseVersion],
    dimension: str | None,
    annotations: Sequence[Annotation] = (),
) -> int:
    """Adds to a queue what is not yet in it, and says how many. Items that lack the dimension
    are passed over. With `annotations`, those are saved too.
    """
    with writing() as session:
        expert = existing(session, Expert, expert_id)
        rubrics = rubrics_in(session, expert.project_id)
        queue = {(a.response_id, a.rubric_id, a.dimension): a for a in queue_in(session, expert_id)}
        before = len(queue)
        for index, response in enumerate(responses):
            rubric = rubrics.get(response.item)
            names = [d.name for d in rubric.rubric.dimensions] if rubric else [""]
            if dimension and dimension not in names and not annotations:
                continue
            key = (response.id, rubric.id if rubric else None, dimension or names[0])
            if key not in queue:
                queue[key] = Assignment(
                    expert_id=expert_id, response_id=key[0], rubric_id=key[1], dimension=key[2]
                )
                session.add(queue[key])
            if annotations:
                queue[key].annotation = annotations[index]
                forget_test_of_marks(session, response.id)
    return len(queue) - before


def forget_test_of_marks(session: Session, response_id: int) -> None:
    """The deletion test of the experts' marks no longer holds once a mark changes."""
    stale = delete(Result).filter_by(response_id=response_id, kind="deletion")
    session.execute(stale.where(Result.variant.startswith(EXPERTS)))


def queue_in(session: Session, expert_id: int) -> list[Assignment]:
    query = select(Assignment).filter_by(expert_id=expert_id).order_by(Assignment.id)
    return list(session.scalars(query))


def assignments_of(project_id: int) -> list[Marked]:
    query = (
        select(Expert, Assignment, ResponseVersion, RubricVersion.version)
        .join(Assignment, Assignment.expert_id == Expert.id)
        .join(ResponseVersion, ResponseVersion.id == Assignment.response_id)
        .outerjoin(RubricVersion, RubricVersion.id == Assignment.rubric_id)
        .where(Expert.project_id == project_id)
        .order_by(Assignment.id)
    )
    with reading() as session:
        latest = {item: row.version for item, row in rubrics_in(session, project_id).items()}
        return [
            Marked(expert, task, row, version, row.current and version == latest.get(row.item))
            for expert, task, row, version in session.execute(query)
        ]
