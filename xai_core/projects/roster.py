"""Renaming, merging, leaving out and removing a project's experts and its imports of marks."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded
from xai_core.projects.experts import forget_test_of_marks, queue_in
from xai_core.projects.items import changing
from xai_core.store.database import empty_log, existing
from xai_core.store.tables import ExpertRow


def rename_expert(project_id: int, expert_id: int, name: str) -> None:
    with changing(project_id) as session:
        others = (
            select(ExpertRow.name).filter_by(project_id=project_id).where(ExpertRow.id != expert_id)
        )
        if not name.strip() or folded(name) in map(folded, session.scalars(others)):
            raise XaiError(
                "Give a name that no other expert has. If they are one person, merge them."
            )
        existing(session, ExpertRow, expert_id).name = name.strip()


def rename_import(project_id: int, batch: str, name: str) -> None:
    """Under another import's name, the two become one."""
    if not name.strip():
        raise XaiError("Give the import a name.")
    with changing(project_id) as session:
        own = update(ExpertRow).filter_by(project_id=project_id, batch=batch)
        session.execute(own.values(batch=name.strip()))


def leave_out(project_id: int, expert_ids: Sequence[int], *, left_out: bool) -> None:
    with changing(project_id) as session:
        for expert_id in expert_ids:
            existing(session, ExpertRow, expert_id).left_out = left_out
            _forget_tests(session, expert_id)


def remove_experts(project_id: int, expert_ids: Sequence[int]) -> None:
    """With their marks and links."""
    with changing(project_id) as session:
        for expert_id in expert_ids:
            _forget_tests(session, expert_id)
        session.execute(
            delete(ExpertRow).filter_by(project_id=project_id).where(ExpertRow.id.in_(expert_ids))
        )
    empty_log()


def merge_experts(project_id: int, gone_id: int, kept_id: int) -> None:
    """The first one's marks become the second's. No mark is lost, so it refuses where both marked
    one response differently.
    """
    with changing(project_id) as session:
        gone, kept = (existing(session, ExpertRow, i) for i in (gone_id, kept_id))
        if gone is kept or (gone.origin == "model") != (kept.origin == "model"):
            raise XaiError("Choose two people, or two models. A model's marks stay called so.")
        theirs = {(row.response_id, row.dimension_id): row for row in queue_in(session, kept_id)}
        pairs = [
            (row, theirs.get((row.response_id, row.dimension_id)))
            for row in queue_in(session, gone_id)
        ]
        if clashes := sum(
            bool(b and a.annotation and b.annotation and a.annotation != b.annotation)
            for a, b in pairs
        ):
            raise XaiError(
                f"“{gone.name}” and “{kept.name}” marked {counted(clashes, 'response')} "
                "differently. Leave one of them out instead."
            )
        _forget_tests(session, gone_id)
        for row, other in pairs:
            if other is None:
                row.expert_id = kept_id
            elif other.annotation is None:
                other.annotation, other.rubric_id, other.practice = (
                    row.annotation,
                    row.rubric_id,
                    row.practice,
                )
        if kept.link_hash is None and gone.origin == "link":
            kept.origin, kept.link_hash, kept.seat = "link", gone.link_hash, gone.seat
        session.flush()
        session.delete(gone)


def _forget_tests(session: Session, expert_id: int) -> None:
    for row in queue_in(session, expert_id):
        forget_test_of_marks(session, row)
