"""The pieces of a job. A task holds all that it needs, so that it can run on another machine."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from xai_core.attribution import planning
from xai_core.attribution.explaining import EXPECTED_SCORE, column_of, explain, target_class
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import method_named
from xai_core.attribution.perturbation import Game, calls_for
from xai_core.base.errors import ScoringError, Stopped, Unavailable, XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.metrics import deletion_check
from xai_core.metrics.audit import EditedPair
from xai_core.metrics.faithfulness import faithfulness, quick_budget
from xai_core.rubric import Rubric
from xai_core.rubric.statements import plan_for
from xai_core.scorers import build_scorer, memory
from xai_core.scorers.base import Scorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter
from xai_core.store.experts import EXPERTS
from xai_core.store.results import explanation_variant
from xai_core.text.edits import edit_named
from xai_core.text.response import Response, joined
from xai_core.text.units import Span

Build = Callable[[Rubric | None, ScorerSettings], Scorer]


class Step(Frozen):
    kind: Literal["score", "explanation", "deletion", "curves", "audit"]
    method: str = ""
    unit: str | None = None
    budget: int | None = None
    seed: int = 0
    edit: str = ""

    @property
    def variant(self) -> str:
        """What tells its results apart from others of its kind."""
        if self.kind in ("score", "audit"):
            return self.edit
        return explanation_variant(self.method, self.unit, self.budget, self.seed)

    def calls_for(self, response: Response, scorer: Scorer) -> int:
        """About how many calls one response takes."""
        if self.kind in ("score", "audit"):
            return 1 if self.kind == "score" else 2 if edit_named(self.edit).needs_name else 1
        units = len(planning.units_of(response, self.unit or planning.default_unit(response)))
        if self.kind == "curves":
            return quick_budget(units)
        if self.kind == "deletion":
            return deletion_check.most_texts(units, tied=self.method == EXPERTS)
        cost = (None, scorer.info.repeatable, scorer.advised_repeats)
        method = method_named(self.method)
        return planning.allowance(method, response, units, self.budget, *cost).calls


class Ranking(NamedTuple):
    spans: tuple[Span, ...]
    values: tuple[float, ...]


class Case(NamedTuple):
    response_id: int
    response: Response
    label: str | None = None
    # What a deletion step tests.
    ranking: Ranking | None = None
    explanation: Explanation | None = None


class Done(NamedTuple):
    response_id: int
    score: float | None = None
    body: str | None = None
    error: str | None = None


# A spending cap covers every item and step of a command.
_meter = Meter()


@lru_cache(4)
def _kept_scorer(rubric: str | None, settings: str) -> Scorer:
    read = Rubric.from_json(rubric) if rubric else None
    return build_scorer(read, ScorerSettings.from_json(settings), meter=_meter)


memory.releases.append(_kept_scorer.cache_clear)


def kept_scorer(rubric: Rubric | None, settings: ScorerSettings) -> Scorer:
    return _kept_scorer(rubric.to_json() if rubric else None, settings.to_json())


class Task(NamedTuple):
    step: Step
    rubric: Rubric | None
    settings: ScorerSettings
    cases: list[Case]
    build: Build = kept_scorer
    # Called between batches. It may wait, or raise Stopped.
    between: Listener = ignore


def perform(task: Task) -> list[Done]:
    """A response's own failure is recorded. One that would befall every response is raised."""
    step, scorer = task.step, task.build(task.rubric, task.settings)
    if step.kind == "score":
        task.between(Progress(0, 1))
        outcomes = scorer.outcomes([(case.response, 0) for case in task.cases])
        done = [
            Done(case.response_id, error=str(found))
            if isinstance(found, ScoringError)
            else Done(case.response_id, float(found[0]))
            for case, found in zip(task.cases, outcomes, strict=True)
        ]
        # The first of each batch records the prompt and revision, for reports.
        return [done[0]._replace(body=scorer.info.model_dump_json()), *done[1:]]
    if step.kind == "audit":
        return _audited(task, scorer)
    if step.kind == "explanation":
        planning.checked_method(step.method, scorer)
    done = []
    for case in task.cases:
        try:
            done.append(_explained(task, scorer, case))
        except XaiError as error:
            if isinstance(error, Stopped | Unavailable):
                raise
            done.append(Done(case.response_id, error=str(error)))
    return done


def _explained(task: Task, scorer: Scorer, case: Case) -> Done:
    step, label = task.step, case.label and case.label.casefold()
    # People mark the evidence for the true class, so that is the class to explain.
    known = next((name for name in scorer.info.classes if name.casefold() == label), None)
    target = known or (EXPECTED_SCORE if task.rubric else None)
    task.between(Progress(0, 1))
    if step.kind == "curves" and (e := case.explanation):
        allowed = calls_for(quick_budget(len(e.spans)), e.repeats, e.scorer.repeatable)
        test = faithfulness(e, scorer, budget=allowed, on_progress=task.between)
        return Done(case.response_id, test.comprehensiveness, test.model_dump_json())
    if case.ranking:
        column = column_of(scorer, target_class(case.response, scorer, target))
        game = Game(case.response, case.ranking.spans, scorer, column=column)
        check = deletion_check.deletion_check(game, np.array(case.ranking.values))
        return Done(case.response_id, check.comprehensiveness, check.model_dump_json())
    options = (step.method, step.unit, step.budget, step.seed)
    e = explain(case.response, scorer, *options, target=target, on_progress=task.between)
    return Done(case.response_id, e.score, e.model_dump_json())


def _audited(task: Task, scorer: Scorer) -> list[Done]:
    edit, rubric, good_answer = edit_named(task.step.edit), task.rubric, ""
    if rubric:
        lines = plan_for(rubric.dimension(task.settings.dimension), rubric.question).lines
        good_answer = " ".join(lines)
    task.between(Progress(0, 1))
    pairs = {case.response_id: edit.pair(case.response, good_answer) for case in task.cases}
    if scorer.meter is None:
        # One batch is faster. Paid scores are saved by response, so that they can be erased.
        scorer.outcomes([(text, 0) for pair in pairs.values() for text in pair or ()])

    def scored(case: Case) -> Done:
        if (pair := pairs[case.response_id]) is None:
            return Done(case.response_id)
        before, after = scorer.outcomes([(text, 0) for text in pair], case.response)
        if isinstance(before, ScoringError) or isinstance(after, ScoringError):
            return Done(
                case.response_id, error=str(before if isinstance(before, ScoringError) else after)
            )
        old, new = ({c for s in scorer.unreadable(t) for c in s.text_in(t)} for t in pair)
        edited = EditedPair(
            before=joined(pair[0]),
            after=joined(pair[1]),
            score_before=before[0],
            score_after=after[0],
            unreadable="".join(sorted(new - old)),
        )
        return Done(case.response_id, edited.shift, edited.model_dump_json())

    with ThreadPoolExecutor(task.settings.concurrency if scorer.meter else 1) as pool:
        return list(pool.map(scored, task.cases))
