"""The tasks that pages and several checks ask for: scores, explanations and their tests."""

from collections.abc import Sequence

import numpy as np

from xai_core.attribution import deletion_check, planning
from xai_core.attribution.by_criterion import by_criterion, most_calls
from xai_core.attribution.explaining import EXPECTED_SCORE, column_of, explain, target_class
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.faithfulness import faithfulness, quick_budget
from xai_core.attribution.methods import method_named
from xai_core.attribution.perturbation import Game
from xai_core.base.errors import ScoringError
from xai_core.data.interview import SavedResponse
from xai_core.data.marks import Ranking
from xai_core.data.records import Records, current_value
from xai_core.data.results import EXPERTS, Done, ResultSpec, ScoreDetails, done_with
from xai_core.jobs.appeal.task import ScoringVersions
from xai_core.jobs.task import Batch, Case, OneAtATime, Task, Work
from xai_core.scorers.base import Scorer, ScorerInfo, Verdict
from xai_core.text.response import Response
from xai_core.text.units import split


class Scoring(Task):
    """One score for a response. The spec's seed numbers the draw."""

    kind = "score"
    title = "Scoring the answers"
    is_batched = True
    has_shared_texts = True

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        return 1

    def perform(self, batch: Batch, scorer: Scorer) -> list[Done]:
        verdicts = scorer.verdicts([(case.response, case.spec.seed) for case in batch.cases])
        return [
            _scored(case, verdict, scorer.info if case is batch.cases[0] else None)
            for case, verdict in zip(batch.cases, verdicts, strict=True)
        ]


def _scored(case: Case, verdict: Verdict | ScoringError, info: ScorerInfo | None) -> Done:
    rationale = verdict.rationale if isinstance(verdict, Verdict) else ""
    body = None
    if info or verdict.reply:
        kept = ScoreDetails(rationale=rationale, reply=verdict.reply, scorer=info)
        body = kept.model_dump_json(exclude_defaults=True)
    if isinstance(verdict, ScoringError):
        return Done(case.response_id, body=body, error=str(verdict))
    return Done(case.response_id, verdict.score, body, served=verdict.served)


class ExplanationTask(OneAtATime):
    """A heatmap."""

    kind = "explanation"
    title = "Making heatmaps"
    has_shared_texts = True

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        allowance = planning.allowance(
            method_named(spec.method),
            response,
            _count_units(spec, response),
            spec.budget,
            _repeats_for(spec, scorer),
            scorer.info.repeatable,
            scorer.advised_repeats,
        )
        return allowance.calls

    def perform(self, batch: Batch, scorer: Scorer) -> list[Done]:
        for case in batch.cases:
            planning.checked_method(case.spec.method, scorer)
        return super().perform(batch, scorer)

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        spec = case.spec
        explanation = explain(
            case.response,
            scorer,
            spec.method,
            spec.unit,
            spec.budget,
            spec.seed,
            target=_target_for(batch, scorer, case),
            repeats=_repeats_for(spec, scorer),
            on_progress=batch.between,
        )
        return done_with(case.response_id, explanation.score, explanation, explanation.served)


def _count_units(spec: ResultSpec, response: Response) -> int:
    return len(planning.units_of(response, spec.unit or planning.default_unit(response)))


def _repeats_for(spec: ResultSpec, scorer: Scorer) -> int | None:
    """A cohort's figures are means over its responses, so each needs fewer repeats."""
    return scorer.advised_repeats if method_named(spec.method).anchored else None


def _target_for(batch: Batch, scorer: Scorer, case: Case) -> str | None:
    """People mark the evidence for the true class, so that is the class to explain."""
    for name in scorer.info.classes:
        if case.label and name.casefold() == case.label.casefold():
            return name
    return EXPECTED_SCORE if batch.rubric else None


def _with_explanations(cases: list[Case], work: Sequence[Work], records: Records) -> list[Case]:
    given = []
    for case in cases:
        spec = case.spec.as_kind(ExplanationTask.kind)
        explanation = current_value(records, spec, work[0].dimension, case.response_id, Explanation)
        if explanation:
            given.append(case._replace(given=explanation))
    return given


class DrawingCurves(OneAtATime):
    """The deletion curves of a stored explanation."""

    kind = "curves"
    title = "Testing heatmaps"

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        return quick_budget(_count_units(spec, response)) * scorer.advised_repeats

    def cases(
        self, work: Sequence[Work], responses: dict[int, SavedResponse], records: Records
    ) -> list[Case]:
        return _with_explanations(super().cases(work, responses, records), work, records)

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        explanation: Explanation = case.given
        repeats = planning.testing_repeats(explanation.repeats)
        budget = quick_budget(len(explanation.spans)) * repeats
        test = faithfulness(explanation, scorer, budget=budget, on_progress=batch.between)
        return done_with(case.response_id, test.comprehensiveness, test, test.served)


class DeletionTask(OneAtATime):
    """A cheap deletion test of a ranking: a stored explanation's, or the experts' own."""

    kind = "deletion"
    title = "Testing heatmaps"

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        has_ties = spec.method == EXPERTS or not scorer.info.repeatable
        return deletion_check.most_texts(_count_units(spec, response), has_ties=has_ties)

    def cases(
        self, work: Sequence[Work], responses: dict[int, SavedResponse], records: Records
    ) -> list[Case]:
        cases = super().cases(work, responses, records)
        of_methods = [case for case in cases if case.spec.method != EXPERTS]
        ranked = [
            case._replace(given=Ranking(case.given.spans, tuple(case.given.tied_values)))
            for case in _with_explanations(of_methods, work, records)
        ]
        of_experts = [case for case in cases if case.spec.method == EXPERTS]
        marked = records.marks([work[0].dimension]).responses if of_experts else {}
        return ranked + [
            case._replace(given=marked[case.response_id].consensus(case.spec.unit or "word"))
            for case in of_experts
            if case.response_id in marked
        ]

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        ranking: Ranking = case.given
        target = target_class(case.response, scorer, _target_for(batch, scorer, case))
        column = column_of(scorer, target)
        game = Game(case.response, ranking.spans, scorer, column=column, fresh=True)
        check = deletion_check.deletion_check(game, np.array(ranking.values))
        return done_with(case.response_id, check.comprehensiveness, check, game.served)


class MatchingCriteria(OneAtATime):
    """The sentence that shows each criterion, and what it is worth to the scorer."""

    kind = "criteria"
    title = "Finding the evidence"

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        return most_calls(len(split(response, "sentence")), scorer.info.repeatable)

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        matcher = batch.pool.matcher(batch.rubric, batch.settings)
        evidence = by_criterion(case.response, scorer, matcher)
        return done_with(case.response_id, None, evidence, evidence.served)


SHARED_TASKS = (
    Scoring(),
    ExplanationTask(),
    DrawingCurves(),
    DeletionTask(),
    MatchingCriteria(),
    ScoringVersions(),
)
