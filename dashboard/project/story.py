"""What a project holds of one judge's story: its review, an appeal, and its revision."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dashboard.project.evidence_picker import evidence_for
from xai_core import XaiError
from xai_core.data.appeal import PassageEffect
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding, in_state
from xai_core.data.results import SCORING, SavedResult
from xai_core.projects import CandidateFile, Evaluation, Project, ProjectScorer, ScoreSource
from xai_core.views.candidate.appeal import AppealPages


class AppealedPassage(NamedTuple):
    """One passage of a stored appeal."""

    pages: AppealPages
    row: PassageEffect


@dataclass
class Story:
    """It is read from stored results, and calls no model."""

    # Of any version of the judge.
    chosen: Evidence

    @cached_property
    def latest(self) -> Evidence:
        """The newest version that has scores."""
        name = self.chosen.require_scorer().name
        interview = self.chosen.interview
        for version in reversed(Project.of(interview).scorers.all()):
            if version.name == name and ProjectScorer(version).records.has_results(SCORING.kind):
                return evidence_for(interview, ScoreSource(version))
        return self.chosen

    @cached_property
    def earlier(self) -> Evidence | None:
        previous = Evaluation(self.latest).previous()
        if previous is None:
            return None
        # The kept one has its findings worked out already.
        source = ScoreSource(previous.source, previous.rubric_version)
        return evidence_for(self.latest.interview, source)

    @cached_property
    def reviewed(self) -> Evidence:
        """The version before the revision, if that was reviewed."""
        if self.earlier and Evaluation(self.earlier).has_had_calls:
            return self.earlier
        return self.latest

    @cached_property
    def appeal(self) -> AppealedPassage | None:
        """The passage that cost someone most: by preference one that cost them their pass, and
        then one of someone whom a flag touches.
        """
        flags = in_state(influences_on(self.reviewed), "flag")
        touched = {candidate for flag in flags for candidate in flag.touched}

        def rank(appealed: AppealedPassage) -> tuple[bool, bool, bool, bool, float]:
            effect = appealed.row.effect
            is_a_cost = effect.excludes_zero and effect.value < 0
            pass_with = appealed.pages.appeal.pass_with.value
            cost_the_pass = pass_with < 0.5 < appealed.row.pass_without.value
            is_touched = appealed.pages.card.candidate in touched
            return is_a_cost, cost_the_pass, effect.excludes_zero, is_touched, abs(effect.value)

        return max(_appealed_passages(self.reviewed), key=rank, default=None)

    @cached_property
    def explained(self) -> list[SavedResult]:
        """By the version that was reviewed, so that an answer has one score until the revision.
        First come those of the answer under appeal, then the newest.
        """
        records = ProjectScorer(self.reviewed.require_scorer()).records
        appealed = self.appealed_response_id
        return sorted(
            records.explanations(self.reviewed.dimensions),
            key=lambda result: (result.response_id == appealed, result.id),
            reverse=True,
        )

    @property
    def appealed_response_id(self) -> int | None:
        if self.appeal is None:
            return None
        parts = self.appeal.pages.card.parts
        return int(parts.response_id[parts["item"] == self.appeal.row.passage.items[0]].iloc[0])


def influences_on(evidence: Evidence) -> list[Finding]:
    """Worst first."""
    return [finding for finding in Evaluation(evidence).findings() if finding.check == "influences"]


def _appealed_passages(evidence: Evidence) -> Iterator[AppealedPassage]:
    for file in CandidateFile.with_appeals(evidence):
        # An appeal lapses when the answers, the rubric or the pass mark have changed.
        with suppress(XaiError):
            for passage in [None, *file.disputed_passages()]:
                if pages := file.appeal(passage):
                    yield from (AppealedPassage(pages, row) for row in pages.appeal.passages)
