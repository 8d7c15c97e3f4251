"""One candidate's scores, decision and appeals."""

from dataclasses import dataclass
from functools import cached_property

from xai_core.base.errors import XaiError
from xai_core.checks.setup import scorer_infos
from xai_core.data.evidence import Evidence
from xai_core.data.scorecard import Scorecard, scorecard_of
from xai_core.jobs.appeal.case import AppealCase
from xai_core.jobs.appeal.task import ScoringVersions
from xai_core.projects.running.plans import Plan
from xai_core.views.candidate.appeal import AppealPages


@dataclass(frozen=True)
class CandidateFile:
    """What is on record about one candidate under one scorer. It calls no model."""

    evidence: Evidence
    candidate: str

    @classmethod
    def with_appeals(cls, evidence: Evidence) -> list["CandidateFile"]:
        """Those for whom an appeal has been started, but for any who are set aside."""
        by_spec = evidence.records.results_by_spec(ScoringVersions.kind, evidence.dimensions)
        response_ids = {result.response_id for results in by_spec.values() for result in results}
        candidates = set(evidence.interview.responses.candidate[list(response_ids)])
        return [
            cls(evidence, name)
            for name in sorted(candidates.difference(evidence.interview.set_aside))
        ]

    @cached_property
    def scorecard(self) -> Scorecard:
        return scorecard_of(self.evidence, self.candidate)

    def appeal_plan(self, passage: str | None) -> Plan:
        """Without a passage, it looks for those that matter most."""
        return Plan(appeal=self._case(passage).request)

    def appeal(self, passage: str | None) -> AppealPages | None:
        """None until its plan has been run."""
        case = self._case(passage)
        appeal = case.stored()
        if appeal is None:
            return None
        infos = scorer_infos(self.evidence)
        return AppealPages(self.evidence, case.scorecard, appeal, infos)

    def require_appeal(self, passage: str | None) -> AppealPages:
        if pages := self.appeal(passage):
            return pages
        raise XaiError("The project changed while the appeal ran. Run it again.")

    def disputed_passages(self) -> list[str]:
        """Those that appeals have been about."""
        return self._whole_case.disputed_before()

    def _case(self, passage: str | None) -> AppealCase:
        if passage is None:
            return self._whole_case
        return AppealCase.about(self.evidence, self.candidate, passage)

    @cached_property
    def _whole_case(self) -> AppealCase:
        return AppealCase.about(self.evidence, self.candidate, None)
