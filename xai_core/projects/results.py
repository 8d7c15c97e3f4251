"""What scorers made of a project's responses."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import delete, func, insert, null, select

from xai_core.base.frozen import Frozen
from xai_core.data.interview import ItemDimension
from xai_core.data.results import Done, ResultKey, SavedResult, Spec, SpecKind
from xai_core.store.database import reading, writing
from xai_core.store.tables import ResponseRow, ResultRow, ScorerRow

Value = TypeVar("Value", bound=Frozen)
_READ_AT_ONCE = 200


def results_of(
    scorer_id: int, spec: Spec, dimensions: Iterable[ItemDimension], response_id: int | None = None
) -> list[SavedResult]:
    """One for each current response and dimension: under today's wording, or else the latest."""
    row, by_id = ResultRow, {dimension.id: dimension for dimension in dimensions}
    reasons = func.json_extract(row.body, "$.rationale") if spec.kind == "score" else null()
    query = (
        select(row.id, row.response_id, row.dimension_id, row.score, row.error, row.rubric_id)
        .add_columns(row.served, func.coalesce(reasons, ""))
        .join(ResponseRow)
        .where(row.scorer_id == scorer_id, row.spec == spec, row.dimension_id.in_(by_id))
        .where(ResponseRow.current, *([row.response_id == response_id] if response_id else []))
    )
    with reading() as session:
        settings = session.scalar(select(ScorerRow.settings).filter_by(id=scorer_id))
        current = {i: d.unchanged_for(settings) for i, d in by_id.items() if settings}
        found = [
            SavedResult._make([*c[:5], c.rubric_id not in current[c.dimension_id], *c[6:]])
            for c in session.execute(query)
            if c.rubric_id not in by_id[c.dimension_id].later
        ]
    found.sort(key=lambda result: (not result.stale, result.id))
    return sorted({(r.response_id, r.dimension_id): r for r in found}.values())


def result_for(
    scorer_id: int, spec: Spec, dimension: ItemDimension, response_id: int
) -> SavedResult | None:
    return next(iter(results_of(scorer_id, spec, [dimension], response_id)), None)


def values_of(
    results: Sequence[SavedResult], kind: type[Value]
) -> Iterator[tuple[SavedResult, Value]]:
    """Those that hold a value, read a few at a time so that memory does not grow."""
    for start in range(0, len(results), _READ_AT_ONCE):
        some = {result.id: result for result in results[start : start + _READ_AT_ONCE]}
        query = select(ResultRow.id, ResultRow.body).where(ResultRow.id.in_(some))
        with reading() as session:
            rows = session.execute(query.order_by(ResultRow.id)).all()
        yield from ((some[i], kind.from_json(body)) for i, body in rows if body)


def value_for(
    scorer_id: int, spec: Spec, dimension: ItemDimension, response_id: int, kind: type[Value]
) -> Value | None:
    """Under today's wording only."""
    found = [r for r in results_of(scorer_id, spec, [dimension], response_id) if not r.stale]
    return next((value for _, value in values_of(found, kind)), None)


def specs_of(scorer_id: int, kind: SpecKind, dimensions: Iterable[ItemDimension]) -> list[Spec]:
    """The one with the most results first. One that has only failed comes last."""
    is_made = ResultRow.error.is_(None)
    query = (
        select(ResultRow.spec)
        .filter_by(scorer_id=scorer_id)
        .join(ResponseRow)
        .where(ResponseRow.current, ResultRow.dimension_id.in_([d.id for d in dimensions]))
        .group_by(ResultRow.spec)
        .order_by(func.count(ResultRow.response_id.distinct()).filter(is_made).desc())
    )
    with reading() as session:
        return [spec for spec in session.scalars(query) if spec.kind == kind]


def explanations_of(scorer_id: int, dimensions: Sequence[ItemDimension]) -> list[SavedResult]:
    """Of whole responses under today's wording, by any method, the newest last."""
    specs = (s for s in specs_of(scorer_id, "explanation", dimensions) if s.sentence is None)
    made = (result for spec in specs for result in results_of(scorer_id, spec, dimensions))
    return sorted(result for result in made if not (result.error or result.stale))


def rubrics_used(scorer_id: int) -> set[int | None]:
    with reading() as session:
        return set(
            session.scalars(select(ResultRow.rubric_id).filter_by(scorer_id=scorer_id).distinct())
        )


def latest_id(scorer_id: int) -> int:
    """It changes whenever a result is saved."""
    with reading() as session:
        return session.scalar(select(func.max(ResultRow.id)).filter_by(scorer_id=scorer_id)) or 0


def save_results(
    scorer_id: int, spec: Spec, dimension: ItemDimension, outcomes: Sequence[Done]
) -> None:
    with writing() as session:
        # A response may have been deleted while it was being worked on.
        wanted = ResponseRow.id.in_([done.response_id for done in outcomes])
        there = set(session.scalars(select(ResponseRow.id).where(wanted)))
        for response_id, score, body, error, served in outcomes:
            if response_id in there:
                key = ResultKey(scorer_id, response_id, dimension.rubric_id, dimension.id, spec)
                session.execute(delete(ResultRow).filter_by(**key._asdict()))
                made = {"score": score, "body": body, "error": error, "served": served}
                session.execute(insert(ResultRow), key._asdict() | made)
