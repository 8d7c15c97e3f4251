"""A plan of work over a project's responses. Running it again does only what is missing."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.survey import size_within
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.marks import Ranking
from xai_core.data.results import EXPERTS, SCORING, Spec, deleting, explaining
from xai_core.jobs.batches import Batch, Case, perform
from xai_core.jobs.workers import HERE, Workers
from xai_core.projects import experts, items, responses, results
from xai_core.projects.pins import pins_of
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.edits import edit_named

_CASES_IN_A_BATCH = {"score": 16, "audit": 16}
_TESTS = ("deletion", "curves")


class Plan(Frozen):
    steps: tuple[Spec, ...]
    # None for all.
    response_ids: tuple[int, ...] | None = None
    dimension_ids: tuple[int, ...] | None = None
    # Whether the pinned cases on these dimensions are run too.
    pins: bool = False


class Missing(NamedTuple):
    spec: Spec
    dimension: ItemDimension
    response_ids: list[int]


def sample_of(response_ids: Iterable[int], count: int | None) -> tuple[int, ...]:
    """Scattered and repeatable. A larger sample holds every smaller one."""
    ids = map(int, response_ids)
    return tuple(sorted(ids, key=lambda i: hashlib.sha256(b"%d" % i).digest())[:count])


def plan_over(
    dimensions: Iterable[ItemDimension],
    steps: Iterable[Spec],
    response_ids: Iterable[int] | None = None,
    count: int | None = None,
) -> Plan:
    return Plan(
        steps=tuple(steps),
        response_ids=None if response_ids is None else sample_of(response_ids, count),
        dimension_ids=tuple(dimension.id for dimension in dimensions),
    )


def scoring_plan(dimensions: Iterable[ItemDimension]) -> Plan:
    return plan_over(dimensions, [SCORING]).model_copy(update={"pins": True})


def audit_steps(edits: Sequence[str]) -> list[Spec]:
    for name in edits:
        edit_named(name)
    return [SCORING, *(Spec(kind="audit", edit=name) for name in edits)]


def survey_plan(
    dimensions: Iterable[ItemDimension], response_ids: Collection[int], budget: int
) -> Plan:
    """At most `budget` calls for each dimension."""
    size = size_within(budget, len(response_ids))
    step = Spec(kind="survey", budget=size.calls_each)
    return plan_over(dimensions, [step], response_ids, size.responses)


def tested_steps(methods: Sequence[str], unit: str) -> list[Spec]:
    """EXPERTS, among the methods, is tested and needs no explaining."""
    explained = [explaining(method, unit) for method in methods if method != EXPERTS]
    return explained + [deleting(method, unit) for method in methods]


def missing(scorer: SavedScorer, plan: Plan) -> list[Missing]:
    """A failure, or a result under an earlier wording, is tried again. Dimensions that the
    scorer cannot score are passed over.
    """
    wanted, chosen = set(plan.response_ids or ()), set(plan.dimension_ids or ())
    dimensions = [
        dimension
        for dimension in items.dimensions_of(scorer.project_id)
        if scorer.can_score(dimension) and (plan.dimension_ids is None or dimension.id in chosen)
    ]
    answered = {
        item: [i for i in ids if plan.response_ids is None or i in wanted]
        for item, ids in responses.ids_by_item(scorer.project_id).items()
    }
    found = []
    for spec in plan.steps:
        saved = results.results_of(scorer.id, spec, dimensions)
        finished = {(r.dimension_id, r.response_id) for r in saved if not (r.error or r.stale)}
        for d in dimensions:
            if ids := [i for i in answered.get(d.item, ()) if (d.id, i) not in finished]:
                found.append(Missing(spec, d, ids))
    for pin in pins_of(scorer.project_id) if plan.pins else ():
        for d in (d for d in dimensions if d.id == pin.dimension_id):
            made = results.result_for(scorer.id, pin.demand.spec, d, pin.response_id)
            if not made or made.error or made.stale:
                found.append(Missing(pin.demand.spec, d, [pin.response_id]))
    return found


def run_plan(
    scorer: SavedScorer,
    plan: Plan,
    pool: ScorerPool,
    workers: Workers = HERE,
    *,
    between: Listener = ignore,
    on_progress: Listener = ignore,
) -> int:
    """Saves each batch's results as it ends, and returns how many results are failures."""
    if workers.remote and is_remote(scorer.settings):
        raise XaiError(
            "An API model does not run on a cluster, where its spending cap could not hold. "
            "Leave out the scheduler, and raise the calls at once instead."
        )
    waiting = missing(scorer, plan)
    total, done, failed = sum(len(part.response_ids) for part in waiting), 0, 0
    on_progress(Progress(0, total))
    for spec, dimension, ids in _in_order(waiting, scorer.settings):
        settings, end = scorer.settings_for(dimension.name), done + len(ids)
        batches = (
            Batch(
                spec, dimension.rubric, settings, pool, cases, ignore if workers.remote else between
            )
            for cases in _cases(scorer, spec, dimension, ids)
            if cases
        )
        for _, outcomes in workers.run(perform, batches):
            results.save_results(scorer.id, spec, dimension, outcomes)
            done, failed = done + len(outcomes), failed + sum(bool(o.error) for o in outcomes)
            on_progress(Progress(done, total))
        done = end
    on_progress(Progress(total, total))
    return failed


def _batch_size(spec: Spec, settings: ScorerSettings) -> int:
    size = _CASES_IN_A_BATCH.get(spec.kind, 1)
    return max(size, 4 * settings.concurrency) if size > 1 and is_remote(settings) else size


def _in_order(waiting: Sequence[Missing], settings: ScorerSettings) -> Iterator[Missing]:
    """An API takes a few responses on all their dimensions, then the next. A run that ends early
    has then stored what its replies hold.
    """
    for (spec, _), group in groupby(waiting, lambda part: (part.spec, part.dimension.item)):
        parts = [(part, set(part.response_ids)) for part in group]
        ids = list(dict.fromkeys(i for part, _ in parts for i in part.response_ids))
        is_shared = is_remote(settings) and spec.kind not in _TESTS
        size = _batch_size(spec, settings) if is_shared else len(ids)
        for start in range(0, len(ids), size):
            for part, own in parts:
                yield part._replace(response_ids=[i for i in ids[start : start + size] if i in own])


def _cases(
    scorer: SavedScorer, spec: Spec, dimension: ItemDimension, ids: list[int]
) -> Iterator[list[Case]]:
    """Read a few at a time, so that memory does not grow with the project."""
    size = _batch_size(spec, scorer.settings)
    marked = experts.marks_on([dimension]).responses if spec.method == EXPERTS else {}
    explained = spec.as_kind("explanation")
    for start in range(0, len(ids), size):
        cases = []
        for row in responses.by_ids(ids[start : start + size]):
            case = Case(row.id, row.text, row.label)
            if spec.kind not in _TESTS:
                cases.append(case)
            elif row.id in marked:
                cases.append(case._replace(ranking=marked[row.id].consensus(spec.unit or "word")))
            elif e := results.value_for(scorer.id, explained, dimension, row.id, Explanation):
                cases.append(
                    case._replace(ranking=Ranking(e.spans, tuple(e.tied_values)), explanation=e)
                )
        yield cases
