"""A plan of steps over a project's responses. Running it again does only what is missing."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import DEFAULT_METHOD, METHODS
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.cohort.executors import Workers
from xai_core.cohort.marks import consensus_rankings
from xai_core.cohort.steps import Build, Case, Ranking, Step, Task, kept_scorer, perform
from xai_core.scorers import is_remote
from xai_core.scorers.base import Offer
from xai_core.store import projects, responses, results
from xai_core.store.experts import EXPERTS
from xai_core.store.tables import Result, RubricVersion, SavedScorer
from xai_core.text.edits import edit_named
from xai_core.text.response import Response

SCORING = Step(kind="score")
USUAL = Step(kind="explanation", method=DEFAULT_METHOD)
_CASES_IN_A_TASK = {"score": 16, "audit": 16, "explanation": 1, "deletion": 1, "curves": 1}
_TESTS = ("deletion", "curves")
_SAMPLED_FOR_ESTIMATES = 50
_TIMED = 6
# A backward pass in full precision, against scoring one text.
_GRADIENT_COST = 5


class Plan(Frozen):
    steps: tuple[Step, ...]
    # None for every response.
    response_ids: tuple[int, ...] | None = None


class Estimate(NamedTuple):
    responses: int
    calls: int
    # None for an API, whose forecast comes from its trial call.
    seconds: float | None
    sample: list[Response]


def sample_of(response_ids: Sequence[int], count: int | None) -> tuple[int, ...]:
    """Scattered and repeatable. A larger sample holds every smaller one."""
    return tuple(sorted(response_ids, key=lambda i: hashlib.sha256(b"%d" % i).digest())[:count])


def plan_over(ids: Iterable[int], steps: Iterable[Step], count: int | None = None) -> Plan:
    return Plan(steps=tuple(steps), response_ids=sample_of([int(i) for i in ids], count))


def audit_plan(ids: Iterable[int], edits: Sequence[str], count: int) -> Plan:
    for name in edits:
        edit_named(name)
    return plan_over(ids, [SCORING, *(Step(kind="audit", edit=name) for name in edits)], count)


def missing(scorer: SavedScorer, plan: Plan) -> dict[Step, list[tuple[int, str]]]:
    """For each step, the id and item of each response that lacks its result."""
    listed, wanted = responses.listing(scorer.project_id), set(plan.response_ids or ())
    listed = [row for row in listed if plan.response_ids is None or row[0] in wanted]
    found = {}
    for step in plan.steps:
        finished = results.finished(scorer.id, step.kind, step.variant)
        found[step] = [row for row in listed if row[0] not in finished]
    return found


def estimate(scorer: SavedScorer, plan: Plan, build: Build = kept_scorer) -> Estimate:
    rubrics, calls, weighted, sample = projects.current_rubrics(scorer.project_id), 0.0, 0.0, []
    waiting = {step: rows for step, rows in missing(scorer, plan).items() if rows}
    for step, rows in waiting.items():
        chosen = responses.by_ids(sample_of([i for i, _ in rows], _SAMPLED_FOR_ESTIMATES))
        rubric = rubrics.get(chosen[0].item)
        model = build(rubric.rubric if rubric else None, scorer.settings)
        sample, counts = [row.entry.response for row in chosen], []
        for response in sample:
            try:
                counts.append(step.calls_for(response, model))
            except XaiError:
                counts.append(0)
        slow = step.kind == "explanation" and METHODS[step.method].needs == Offer.GRADIENTS
        calls += float(np.mean(counts)) * len(rows)
        weighted += float(np.mean(counts)) * len(rows) * (_GRADIENT_COST if slow else 1)
    seconds = None
    if sample and not is_remote(scorer.settings):
        began = time.perf_counter()
        # A repeat's number that no run uses, so that the cache cannot answer.
        model.outcomes([(response, -time.time_ns()) for response in sample[:_TIMED]])
        seconds = weighted * (time.perf_counter() - began) / len(sample[:_TIMED])
    touched = {i for rows in waiting.values() for i, _ in rows}
    return Estimate(len(touched), round(calls), seconds, sample)


def run_plan(
    scorer: SavedScorer,
    plan: Plan,
    workers: Workers,
    *,
    build: Build = kept_scorer,
    between: Listener = ignore,
    on_progress: Listener = ignore,
) -> int:
    """Saves each task's results as it ends, and returns how many results are failures."""
    if workers.remote and is_remote(scorer.settings):
        raise XaiError(
            "An API model does not run on a cluster, where its spending cap could not hold. "
            "Leave out the scheduler, and raise the calls at once instead."
        )
    rubrics, waiting = projects.current_rubrics(scorer.project_id), missing(scorer, plan)
    total, done, failed = sum(map(len, waiting.values())), 0, 0
    on_progress(Progress(0, total))
    for step, rows in waiting.items():
        for item, group in groupby(sorted(rows, key=lambda row: row[1]), key=lambda row: row[1]):
            ids, rubric = [i for i, _ in group], rubrics.get(item)
            task = Task(step, rubric.rubric if rubric else None, scorer.settings, [])
            task = task if workers.remote else task._replace(build=build, between=between)
            tasks = (task._replace(cases=some) for some in _cases(scorer, step, ids) if some)
            end = done + len(ids)
            for _, outcomes in workers.run(perform, tasks):
                results.save_results([_result(scorer, step, rubric, *found) for found in outcomes])
                done, failed = done + len(outcomes), failed + sum(bool(o.error) for o in outcomes)
                on_progress(Progress(done, total))
            done = end
    on_progress(Progress(total, total))
    return failed


def _result(
    scorer: SavedScorer,
    step: Step,
    rubric: RubricVersion | None,
    response_id: int,
    score: float | None,
    body: str | None,
    error: str | None,
) -> Result:
    return Result(
        response_id=response_id,
        scorer_id=scorer.id,
        rubric_id=rubric.id if rubric else None,
        kind=step.kind,
        variant=step.variant,
        score=score,
        body=body,
        error=error,
    )


def _cases(scorer: SavedScorer, step: Step, ids: list[int]) -> Iterator[list[Case]]:
    """Read a few at a time, so that memory does not grow with the project."""
    size = _CASES_IN_A_TASK[step.kind]
    size = (
        max(size, 4 * scorer.settings.concurrency)
        if size > 1 and is_remote(scorer.settings)
        else size
    )
    marks = consensus_rankings(scorer, step.unit or "word") if step.method == EXPERTS else {}
    for start in range(0, len(ids), size):
        cases = []
        for row in responses.by_ids(ids[start : start + size]):
            case = Case(row.id, row.entry.response, row.entry.facts.label, marks.get(row.id))
            if step.kind in _TESTS and step.method != EXPERTS:
                saved = results.result_for(scorer.id, row.id, results.EXPLANATION, step.variant)
                if saved and saved.body:
                    e = Explanation.from_json(saved.body)
                    case = case._replace(ranking=Ranking(e.spans, e.values), explanation=e)
            if case.ranking or step.kind not in _TESTS:
                cases.append(case)
        yield cases
