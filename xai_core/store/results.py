"""What scorers made of a project's responses."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Select, delete, func, select

from xai_core.attribution.explanation import Explanation
from xai_core.base.errors import XaiError
from xai_core.data.entry import Entry
from xai_core.rubric import Rubric
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import projects
from xai_core.store.database import existing, reading, writing
from xai_core.store.responses import add_responses, responses_of
from xai_core.store.tables import ResponseVersion, Result, RubricVersion, SavedScorer

EXPLANATION = "explanation"
Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")


class Reopened(NamedTuple):
    explanation: Explanation
    response: ResponseVersion
    rubric: RubricVersion | None
    scorer: SavedScorer


def _up_to_date(query: Query, scorer_id: int) -> Query:
    """Results on a response's current text, under its item's current rubric."""
    latest = (
        select(func.max(RubricVersion.id))
        .where(RubricVersion.project_id == ResponseVersion.project_id)
        .where(RubricVersion.item == ResponseVersion.item)
        .scalar_subquery()
    )
    return query.join(ResponseVersion, Result.response_id == ResponseVersion.id).where(
        Result.scorer_id == scorer_id,
        ResponseVersion.current,
        Result.rubric_id.is_not_distinct_from(latest),
    )


def results_of(scorer_id: int, kind: str, variant: str = "") -> Iterator[Result]:
    query = _up_to_date(select(Result).filter_by(kind=kind, variant=variant), scorer_id)
    with reading() as session:
        yield from session.scalars(query.execution_options(yield_per=500))


def result_for(scorer_id: int, response_id: int, kind: str, variant: str = "") -> Result | None:
    query = select(Result).filter_by(kind=kind, variant=variant, response_id=response_id)
    with reading() as session:
        result: Result | None = session.scalar(_up_to_date(query, scorer_id))
    return result


def finished(scorer_id: int, kind: str, variant: str) -> set[int]:
    """The responses that have a result. A failure is none, so the next job tries again."""
    query = select(Result.response_id).filter_by(kind=kind, variant=variant, error=None)
    with reading() as session:
        return set(session.scalars(_up_to_date(query, scorer_id)))


def variants_of(scorer_id: int, kind: str) -> dict[str, int]:
    """How many responses have each variant, the commonest first."""
    query = select(Result.variant, func.count()).filter_by(kind=kind, error=None)
    query = _up_to_date(query, scorer_id).group_by(Result.variant).order_by(func.count().desc())
    with reading() as session:
        return {row[0]: row[1] for row in session.execute(query)}


def outdated_count(scorer_id: int) -> int:
    with reading() as session:
        every = session.scalar(select(func.count(Result.id)).filter_by(scorer_id=scorer_id))
        current = session.scalar(_up_to_date(select(func.count(Result.id)), scorer_id))
    return int(every or 0) - int(current or 0)


def latest_id(scorer_id: int) -> int:
    """It changes whenever a result is saved."""
    with reading() as session:
        return session.scalar(select(func.max(Result.id)).filter_by(scorer_id=scorer_id)) or 0


def save_results(results: Sequence[Result]) -> None:
    with writing() as session:
        for result in results:
            # Its response may have been deleted while it was being worked on.
            if session.get(ResponseVersion, result.response_id):
                names = ("scorer_id", "kind", "variant", "response_id", "rubric_id")
                session.execute(delete(Result).filter_by(**{n: getattr(result, n) for n in names}))
                session.add(result)


def explanation_variant(method: str, unit: str | None, budget: int | None, seed: int) -> str:
    return f"{method} {unit or 'auto'} {budget or 'auto'} {seed}"


def save_explanation(
    project_id: int,
    explanation: Explanation,
    rubric: Rubric | None,
    settings: ScorerSettings,
    variant: str,
) -> int:
    """Keeps a pasted response with its rubric and scorer, and returns the result's id."""
    rubrics, rows = projects.current_rubrics(project_id), responses_of(project_id)
    items = {row.item for row in rows} | set(rubrics)
    alike = (i for i in sorted(items) if (rubrics[i].rubric if i in rubrics else None) == rubric)
    item = next(alike, None) or projects.unused_name(f"Item {len(items) + 1}", items)
    rubric_id = projects.set_rubric(project_id, item, rubric).id if rubric else None
    same = (r for r in rows if r.item == item and r.entry.response == explanation.response)
    if (row := next(same, None)) is None:
        key = projects.unused_name(f"Pasted {len(rows) + 1}", {r.key for r in rows})
        (row,) = add_responses(
            project_id, [Entry(key=key, item=item, response=explanation.response)]
        ).rows
    scorer_id = projects.save_scorer(project_id, settings).id
    # Replacing an earlier one would break its link.
    if (saved := result_for(scorer_id, row.id, EXPLANATION, variant)) and not saved.error:
        return saved.id
    result = Result(
        response_id=row.id,
        scorer_id=scorer_id,
        rubric_id=rubric_id,
        kind=EXPLANATION,
        variant=variant,
        score=explanation.score,
        body=explanation.model_dump_json(),
    )
    save_results([result])
    return result.id


def saved_explanations(response_id: int) -> list[tuple[int, str, str]]:
    """The id, scorer's name and variant of each, whichever rubric it was made under."""
    query = select(Result.id, SavedScorer.name, Result.variant).join(SavedScorer)
    query = query.where(Result.response_id == response_id, Result.kind == EXPLANATION)
    with reading() as session:
        return [(r[0], r[1], r[2]) for r in session.execute(query.where(Result.error.is_(None)))]


def reopen(result_id: int) -> Reopened:
    with reading() as session:
        result = existing(session, Result, result_id)
        if result.kind != EXPLANATION or result.body is None:
            raise XaiError("This link does not lead to a saved explanation.")
        return Reopened(
            Explanation.from_json(result.body),
            existing(session, ResponseVersion, result.response_id),
            session.get(RubricVersion, result.rubric_id) if result.rubric_id else None,
            existing(session, SavedScorer, result.scorer_id),
        )
