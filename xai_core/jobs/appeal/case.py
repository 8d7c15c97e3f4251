"""An appeal in a project: who appeals against what, and its scores in the store."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.base.progress import Listener, Progress
from xai_core.data.appeal import (
    Appeal,
    AppealedAnswer,
    AppealRequest,
    ScoredPart,
    TrialScores,
    VersionsToScore,
)
from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.data.results import SCORING, Done, SavedResult, tally_of
from xai_core.data.scorecard import Scorecard, scorecard_of
from xai_core.data.totals import TotalContribution, scorer_totals, worth_of_scores
from xai_core.jobs.appeal.draws import Stage
from xai_core.jobs.appeal.hearing import Hearing
from xai_core.jobs.appeal.passages import disputed_places, removal_of
from xai_core.jobs.appeal.task import ScoringVersions, spec_for
from xai_core.jobs.cost import CostEstimate
from xai_core.jobs.scorer_run import ScorerRun
from xai_core.jobs.task import Work, still_to_do
from xai_core.rubric.first_person import sentences_above
from xai_core.scorers.kinds import is_repeatable
from xai_core.text.units import Span

_REWORDED = (
    "These scores were made under an earlier wording of the rubric, so a re-run would not repeat "
    "them. Restore that wording, or score the answers again."
)


class _MissingResultError(Exception):
    """A result that the appeal needs is not in the store."""


@dataclass(frozen=True)
class AppealCase:
    """One candidate's appeal against the scorer's own scores. People's final scores play no part
    in it, so it still stands on record once they are given.
    """

    evidence: Evidence
    candidate: str
    # Each place of the disputed passage, with its response's id. Empty for none.
    disputed: tuple[tuple[int, Span], ...] = ()

    @classmethod
    def about(cls, evidence: Evidence, candidate: str, passage: str | None) -> "AppealCase":
        whole = cls(evidence, scorecard_of(evidence, candidate).candidate)
        if passage is None:
            whole._require_grounds()
            return whole
        places = disputed_places(passage, whole._answers)
        ids = whole._response_ids
        spans = tuple((ids[item], span) for item in places for span in places[item])
        return cls(evidence, whole.candidate, spans)

    @classmethod
    def for_request(cls, evidence: Evidence, request: AppealRequest) -> "AppealCase":
        responses = evidence.interview.responses
        if not set(request.response_ids) <= set(responses.index):
            raise XaiError("This candidate's answers have changed. Start the appeal again.")
        return cls(evidence, responses.candidate[request.response_ids[0]], request.disputed)

    @property
    def request(self) -> AppealRequest:
        """Under an earlier rubric, a stored appeal can be read but none can be run."""
        if self.evidence.rubric_version:
            raise XaiError(_REWORDED)
        response_ids = tuple(self._response_ids.values())
        return AppealRequest(response_ids=response_ids, disputed=self.disputed)

    @cached_property
    def scorecard(self) -> Scorecard:
        return scorecard_of(self.evidence, self.candidate)

    def scoring_to_do(self) -> list[Work]:
        """An appeal is against recorded scores, so any that are missing are made first."""
        parts = self.scorecard.parts
        missing = set(parts.dimension_id[parts.score.isna()])
        return [piece for piece in self._scoring if piece.dimension.id in missing]

    def estimate(self, run: ScorerRun) -> CostEstimate:
        """The most that it can take."""
        once = run.estimate(self._scoring)
        calls_a_text = once.calls / len(self._answers)
        texts = self._hearing(passed=False).most_calls + len(self._answers)
        return once.scaled_to(round(texts * calls_a_text))

    def run(self, run: ScorerRun, on_progress: Listener) -> Appeal:
        """Each stage is stored as it ends, and nothing that is stored is made again."""
        self._require_total()
        hearing = self._hearing(passed=bool(self.scorecard.by_scorer.passes))
        most = hearing.most_calls
        scored = 0.0

        def make(work: Sequence[Work]) -> None:
            calls = {p.response_id: VersionsToScore.from_json(p.spec.edit).calls for p in work}
            parts = Counter(piece.response_id for piece in work)

            def on_saved(outcomes: list[Done]) -> None:
                nonlocal scored
                scored += sum(calls[o.response_id] / parts[o.response_id] for o in outcomes)
                on_progress(Progress(min(round(scored), most), most))

            run.perform(still_to_do(work, run.records), on_saved)

        try:
            appeal = self._hold(hearing, make)
        except _MissingResultError as failure:
            raise XaiError(
                f"The appeal has no result. {failure} Run it again: what was scored is kept."
            ) from None
        on_progress(Progress(most, most))
        return appeal

    def stored(self) -> Appeal | None:
        """None unless all of it has been run. It calls no model."""
        passed = self.scorecard.by_scorer.passes
        if passed is None:
            return None
        try:
            return self._hold(self._hearing(passed=passed), lambda work: None)
        except _MissingResultError:
            return None

    def disputed_before(self) -> list[str]:
        """The passages that earlier appeals of this candidate were about."""
        dimensions = [self.evidence.dimension(i) for i in self.scorecard.parts.dimension_id]
        texts = {self._response_ids[answer.item]: answer.text for answer in self._answers}
        passages = []
        for spec, results in self.evidence.records.results_by_spec(
            ScoringVersions.kind, dimensions
        ).items():
            if spec.method != Stage.PILOT.name:
                continue
            removed = [
                a.removed[0] for a, _ in VersionsToScore.from_json(spec.edit).versions if a.removed
            ]
            for response_id in {result.response_id for result in results} & set(texts):
                passages += [span.text_in(texts[response_id]) for span in removed]
        return sorted(set(passages))

    def _hold(self, hearing: Hearing, make: Callable[[Sequence[Work]], None]) -> Appeal:
        results: list[SavedResult] = []

        def measure(stage: Stage, trials: Mapping[str, VersionsToScore]) -> dict[str, list[Floats]]:
            work = {item: list(self._work_on(item, stage, trials[item])) for item in trials}
            make([piece for pieces in work.values() for piece in pieces])
            scores = {}
            for item, pieces in work.items():
                made = self._read(pieces)
                results.extend(result for result, _ in made)
                by_version = zip(*(value.scores for _, value in made), strict=True)
                scores[item] = [np.array(by_part, dtype=float).T for by_part in by_version]
            return scores

        appeal = hearing.hold(measure)
        return appeal._replace(served=tuple(tally_of(results).versions))

    def _read(self, pieces: Sequence[Work]) -> list[tuple[SavedResult, TrialScores]]:
        """The pieces are of one spec and one answer."""
        first = pieces[0]
        dimensions = [piece.dimension for piece in pieces]
        records = self.evidence.records
        results = records.results(first.spec, dimensions, first.response_id)
        current = [result for result in results if not result.stale]
        made = {pair[0].dimension_id: pair for pair in records.values(current, TrialScores)}
        if len(made) < len(pieces):
            reason = next((result.error for result in current if result.error), "it is gone.")
            raise _MissingResultError(f"On the answer to “{first.dimension.item}”, {reason}")
        return [made[dimension.id] for dimension in dimensions]

    def _work_on(self, item: str, stage: Stage, trials: VersionsToScore) -> Iterator[Work]:
        spec = spec_for(stage, trials, list(self._response_ids).index(item))
        on_item = (piece for piece in self._scoring if piece.dimension.item == item)
        return (piece._replace(spec=spec) for piece in on_item)

    def _hearing(self, *, passed: bool) -> Hearing:
        items = {response_id: item for item, response_id in self._response_ids.items()}
        places: dict[str, list[Span]] = {}
        for response_id, span in self.disputed:
            if response_id not in items:
                raise XaiError("The disputed answer no longer counts. Start the appeal again.")
            places.setdefault(items[response_id], []).append(span)
        assert self.scorecard.mark
        return Hearing(
            self._answers,
            self.scorecard.mark,
            passed,
            is_repeatable(self.evidence.require_scorer().settings),
            removal_of(places, self._answers) if places else None,
        )

    @cached_property
    def _scoring(self) -> list[Work]:
        """A piece for each part of the total."""
        self._require_grounds()
        return [
            Work(
                SCORING,
                self.evidence.dimension(part.dimension_id),
                part.response_id,
                self.candidate,
            )
            for part in self.scorecard.parts.itertuples()
        ]

    @cached_property
    def _response_ids(self) -> dict[str, int]:
        return {piece.dimension.item: piece.response_id for piece in self._scoring}

    @cached_property
    def _answers(self) -> list[AppealedAnswer]:
        responses = self.evidence.records.responses(list(self._response_ids.values()))
        if len(responses) < len(self._response_ids):
            raise XaiError("One of this candidate's answers has just been deleted.")
        worth = worth_of_scores(self.evidence, self.candidate)
        parts: dict[str, list[ScoredPart]] = {item: [] for item in self._response_ids}
        for piece, score in zip(self._scoring, self.scorecard.parts.score, strict=True):
            dimension = piece.dimension
            parts[dimension.item].append(self._part(dimension, worth[dimension.id], score))
        return [AppealedAnswer(i, responses[self._response_ids[i]].text, parts[i]) for i in parts]

    def _part(self, dimension: ItemDimension, worth: TotalContribution, score: float) -> ScoredPart:
        scores = self.evidence.rows.score
        low, high = self.evidence.scale_of(dimension) or (scores.min(), scores.max())
        width = float(high - low) if high > low else 1.0
        reached = float(np.nan_to_num((score - low) / width))
        unmet = []
        if dimension.rubric:
            worded = dimension.rubric.dimension(dimension.name)
            unmet = sentences_above(worded, worded.low + reached * (worded.high - worded.low))
        room = (1 - reached) * width
        return ScoredPart(dimension.name, worth.base, worth.per_point, room, unmet, width)

    def _require_grounds(self) -> None:
        self.evidence.require_scorer()
        card = self.scorecard
        if self.evidence.interview.pass_mark is None:
            raise XaiError(
                "An appeal is against a decision. Set the pass mark first, with set_cut() "
                "or under Review › Scores."
            )
        if card.mark is None:
            raise XaiError(
                "The pass mark is not on the scale of this scorer's totals. Set it again."
            )
        parts = scorer_totals(self.evidence).parts
        if not parts.is_answered[parts.candidate == self.candidate].all():
            missing = scorer_totals(self.evidence).missing[self.candidate]
            raise XaiError(
                f"“{self.candidate}” has no total, and so no decision to appeal: there is "
                f"{missing}. Import the answer, or have a person give a final score."
            )
        if card.parts.stale.any():
            raise XaiError(_REWORDED)

    def _require_total(self) -> None:
        parts = self.scorecard.parts
        for part in parts[parts.score.isna()].itertuples():
            raise XaiError(
                f"The answer to “{part.item}” got no score, so there is no decision to appeal. "
                f"Have a person give a final score. {part.error}"
            )
