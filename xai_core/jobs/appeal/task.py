"""Scoring versions of one answer, several times each."""

from itertools import islice

from xai_core.attribution.perturbation import FRESH
from xai_core.base.errors import ScoringError
from xai_core.base.progress import Progress
from xai_core.data.appeal import TrialScores, VersionsToScore
from xai_core.data.results import Done, ResultSpec, done_with
from xai_core.jobs.appeal.draws import Stage
from xai_core.jobs.task import Batch, Case, OneAtATime
from xai_core.scorers.base import Scorer, Verdict
from xai_core.text.response import Response

# Each stage of each answer has its own run of draw numbers, which no other task uses.
_FIRST_DRAW = 100 * FRESH
_DRAWS_IN_A_RUN = 1_000
# Calls may fail for a reason that goes with the score, so a figure cannot rest on the others.
_MOST_FAILED = 0.2
_FAILURES_LET_PASS = 2


class ScoringVersions(OneAtATime):
    """The spec's `edit` holds the trials, and its `seed` the number of their first draw."""

    kind = "appeal"
    title = "Running the appeal"
    has_shared_texts = True

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        return VersionsToScore.from_json(spec.edit).calls

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        versions = VersionsToScore.from_json(case.spec.edit).versions
        first = 0 if scorer.info.repeatable else case.spec.seed
        draws = []
        for alteration, times in versions:
            text = alteration.applied_to(case.response)
            draws += [(text, first + number) for number in range(times)]
        verdicts: list[Verdict | ScoringError] = []
        for start in range(0, len(draws), scorer.stride):
            batch.between(Progress(start, len(draws)))
            verdicts += scorer.verdicts(draws[start : start + scorer.stride], case.response)

        scores = []
        in_turn = iter(verdicts)
        for _, times in versions:
            of_version = list(islice(in_turn, times))
            failures = [verdict for verdict in of_version if isinstance(verdict, ScoringError)]
            if len(failures) > max(_FAILURES_LET_PASS, _MOST_FAILED * times):
                raise ScoringError(f"{len(failures)} of {times} calls failed. {failures[0]}")
            scores.append(tuple(v.score if isinstance(v, Verdict) else None for v in of_version))
        served = (verdict.served for verdict in verdicts if isinstance(verdict, Verdict))
        return done_with(case.response_id, None, TrialScores(scores=tuple(scores)), served)


def spec_for(stage: Stage, trials: VersionsToScore, place: int) -> ResultSpec:
    """`place` numbers the answer, so that two equal answers do not share their draws."""
    first = _FIRST_DRAW + (place * len(Stage) + stage) * _DRAWS_IN_A_RUN
    edit = trials.model_dump_json(exclude_defaults=True)
    return ResultSpec(kind=ScoringVersions.kind, method=stage.name, seed=first, edit=edit)
