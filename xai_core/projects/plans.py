"""A plan of work over a project's responses. Running it again does only what is missing."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.marks import Ranking
from xai_core.data.results import EXPERTS, SCORING, Spec, deleting, explaining
from xai_core.jobs.batches import Batch, Case, expected_calls, perform
from xai_core.jobs.workers import HERE, Workers
from xai_core.projects import experts, items, responses, results
from xai_core.scorers.base import Offer
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool
from xai_core.text.edits import edit_named
from xai_core.text.response import Response

_CASES_IN_A_BATCH = {"score": 16, "audit": 16, "explanation": 1, "deletion": 1, "curves": 1}
_TESTS = ("deletion", "curves")
_SAMPLED_FOR_ESTIMATES = 50
_TIMED = 6
# A backward pass in full precision, against scoring one text.
_GRADIENT_COST = 5


class Plan(Frozen):
    steps: tuple[Spec, ...]
    # None for all.
    response_ids: tuple[int, ...] | None = None
    dimension_ids: tuple[int, ...] | None = None


class Missing(NamedTuple):
    spec: Spec
    dimension: ItemDimension
    response_ids: list[int]


class Workload(NamedTuple):
    responses: int
    calls: int
    # None for an API, whose forecast comes from its trial call.
    seconds: float | None
    # Some of the responses, and a dimension, to try the scorer on.
    sample: list[Response]
    dimension: ItemDimension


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


def audit_steps(edits: Sequence[str]) -> list[Spec]:
    for name in edits:
        edit_named(name)
    return [SCORING, *(Spec(kind="audit", edit=name) for name in edits)]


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
    return found


def workload(scorer: SavedScorer, waiting: Sequence[Missing], pool: ScorerPool) -> Workload:
    """The scorer is tried on one dimension, which stands for the rest."""
    dimension = waiting[0].dimension
    model = pool.scorer(dimension.rubric, scorer.settings_for(dimension.name))
    by_spec: dict[Spec, list[int]] = {}
    for spec, _, ids in waiting:
        by_spec.setdefault(spec, []).extend(ids)
    calls, weighted = 0.0, 0.0
    for spec, ids in by_spec.items():
        sample = [row.text for row in responses.by_ids(sample_of(set(ids), _SAMPLED_FOR_ESTIMATES))]
        counts = []
        for response in sample:
            try:
                counts.append(expected_calls(spec, response, model))
            except XaiError:
                counts.append(0)
        slow = spec.kind == "explanation" and METHODS[spec.method].needs == Offer.GRADIENTS
        calls += float(np.mean(counts)) * len(ids)
        weighted += float(np.mean(counts)) * len(ids) * (_GRADIENT_COST if slow else 1)
    seconds = None
    if not is_remote(scorer.settings):
        began = time.perf_counter()
        # A repeat's number that no run uses, so that the cache cannot answer.
        model.outcomes([(response, -time.time_ns()) for response in sample[:_TIMED]])
        seconds = weighted * (time.perf_counter() - began) / len(sample[:_TIMED])
    touched = {i for ids in by_spec.values() for i in ids}
    return Workload(len(touched), round(calls), seconds, sample, dimension)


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
    for spec, dimension, ids in waiting:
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


def _cases(
    scorer: SavedScorer, spec: Spec, dimension: ItemDimension, ids: list[int]
) -> Iterator[list[Case]]:
    """Read a few at a time, so that memory does not grow with the project."""
    size = _CASES_IN_A_BATCH[spec.kind]
    if size > 1 and is_remote(scorer.settings):
        size = max(size, 4 * scorer.settings.concurrency)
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
                cases.append(case._replace(ranking=Ranking(e.spans, e.values), explanation=e))
        yield cases
