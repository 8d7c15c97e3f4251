"""The sample that a project's experts mark, and dealing it into their queues."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from xai_core.base.names import folded
from xai_core.data.marks import Assignment, Expert
from xai_core.projects import experts
from xai_core.projects.items import dimensions_of
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    CandidateRow,
    DimensionRow,
    ExpertRow,
    ResponseRow,
    SampledRow,
)


class Sampled(NamedTuple):
    response_id: int
    dimension_id: int
    # 0 for every expert.
    seat: int


def sample_in(project_id: int) -> list[Sampled]:
    """Of current responses on live dimensions."""
    answers = (ResponseRow.candidate_id == CandidateRow.id) & (
        ResponseRow.item_id == DimensionRow.item_id
    )
    query = (
        select(ResponseRow.id, SampledRow.dimension_id, SampledRow.seat)
        .select_from(SampledRow)
        .join(CandidateRow)
        .join(DimensionRow, DimensionRow.id == SampledRow.dimension_id)
        .join(ResponseRow, answers & ResponseRow.current)
        .where(CandidateRow.project_id == project_id, DimensionRow.state == "live")
    )
    with reading() as session:
        return [Sampled(*cells) for cells in session.execute(query.order_by(SampledRow.id))]


def set_sample(project_id: int, sample: Sequence[Sampled]) -> None:
    """In place of the last. What an expert has begun stays in their queue."""
    people = select(CandidateRow.id).filter_by(project_id=project_id)
    seated = select(ExpertRow).filter_by(project_id=project_id).where(ExpertRow.seat > 0)
    with writing() as session:
        session.execute(delete(SampledRow).where(SampledRow.candidate_id.in_(people)))
        for response_id, dimension_id, seat in sample:
            candidate = existing(session, ResponseRow, response_id).candidate_id
            session.add(SampledRow(candidate_id=candidate, dimension_id=dimension_id, seat=seat))
        seats = max((own.seat for own in sample), default=0) or 1
        for number, expert in enumerate(session.scalars(seated.order_by(ExpertRow.id))):
            expert.seat = 1 + number % seats
            untouched = delete(AssignmentRow).filter_by(expert_id=expert.id, annotation=None)
            session.execute(untouched)
    deal(project_id)


def invite(project_id: int, name: str) -> Expert:
    """Gives them the share of the sample that has fewest experts, unless they have one."""
    known = (e for e in experts.experts_of(project_id) if e.origin == "link")
    expert = next((e for e in known if folded(e.name) == folded(name)), None) or experts.add_expert(
        project_id, name
    )
    seats = sorted({own.seat for own in sample_in(project_id)} - {0}) or [1]
    with writing() as session:
        taken = Counter(
            session.scalars(select(ExpertRow.seat).filter_by(project_id=project_id, left_out=False))
        )
        row = existing(session, ExpertRow, expert.id)
        row.seat = row.seat or min(seats, key=taken.__getitem__)
    deal(project_id)
    return expert


def model_answer(project_id: int) -> Assignment | None:
    own = (a for a in experts.assignments_of(project_id) if a.expert.origin == "practice")
    return max((a for a in own if a.counts), key=lambda a: a.id, default=None)


def deal(project_id: int) -> None:
    """Brings the queues up to date with the sample, corrected answers and the practice item."""
    live, sample = {d.id: d for d in dimensions_of(project_id)}, sample_in(project_id)
    with reading() as session:
        seated = select(ExpertRow.id, ExpertRow.seat).filter_by(project_id=project_id)
        seats = session.execute(seated.where(ExpertRow.seat > 0)).all()
    model = model_answer(project_id)
    for expert_id, seat in seats:
        if model and model.annotation and model.annotation.done:
            experts.assign(
                expert_id, [(model.response.id, live[model.dimension_id], None)], practice=True
            )
        experts.assign(
            expert_id, [(i, live[d], None) for i, d, whose in sample if whose in (0, seat)]
        )


def choose_practice(project_id: int, response_id: int, dimension_id: int) -> None:
    """In place of the last, with its model answer and any practice on it that is not begun."""
    owner = experts.owners(project_id, "practice")
    everyone = select(ExpertRow.id).filter_by(project_id=project_id)
    with writing() as session:
        session.execute(delete(AssignmentRow).filter_by(expert_id=owner.id))
        unbegun = delete(AssignmentRow).filter_by(practice=True, annotation=None)
        session.execute(unbegun.where(AssignmentRow.expert_id.in_(everyone)))
        session.add(
            AssignmentRow(expert_id=owner.id, response_id=response_id, dimension_id=dimension_id)
        )
