"""A scorer's findings, and the report that is put together from them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

import pandas as pd
from markupsafe import Markup

from xai_core.base.errors import XaiError
from xai_core.base.names import one_named
from xai_core.base.progress import Listener, Progress
from xai_core.checks.agreement.calibration import calibration_for, calibration_section
from xai_core.checks.decisions import totals_section
from xai_core.checks.decisions.second_look import second_look
from xai_core.checks.experts.figures import marks_for, usual_agreement
from xai_core.checks.experts.section import in_brief
from xai_core.checks.pins import pin_work
from xai_core.checks.pins.outcomes import PinOutcome, pin_outcomes, pins_table
from xai_core.checks.registry import (
    CHECKS,
    TASKS,
    all_findings,
    blocks_of,
    findings_of,
    has_had_calls,
)
from xai_core.checks.same_scorer import USUAL_SAMPLE, operational_columns
from xai_core.checks.setup import score_warnings, scorer_infos
from xai_core.data.comparison import Comparison, comparisons, shared_places
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.feedback import FeedbackPart, feedback_for
from xai_core.data.findings import Finding, flag_changes, in_state
from xai_core.data.interview import ItemDimension
from xai_core.data.results import RESCORING
from xai_core.data.second_look import USUAL_AGREEMENT, SecondLook
from xai_core.data.totals import scorer_totals
from xai_core.jobs.scorer_run import ScorerRun
from xai_core.projects.evaluating.pass_marks import pass_mark_for, rubrics_scale
from xai_core.projects.evaluating.sources import ScoreSource
from xai_core.projects.interview import StoredInterview
from xai_core.projects.responses import Responses
from xai_core.projects.running.plans import Plan, plan_over
from xai_core.projects.scorers.records import PassingRecords
from xai_core.projects.scorers.scorers import Scorers
from xai_core.rubric.criteria import criteria_of
from xai_core.scorers.criteria_table import CriterionEvidence
from xai_core.scorers.labels import Scale
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import Calibration, ScorerSettings
from xai_core.text.response import Response
from xai_core.views.candidate.second_look import final_scores_section, second_look_section
from xai_core.views.drawing.blocks import Block, Heading, section
from xai_core.views.report import appendix
from xai_core.views.report.changes import changes_section, flags_section
from xai_core.views.report.document import Report, ReportPart
from xai_core.views.report.first_page import first_page_html

_anonymised = remembered(Evidence.anonymised)


@dataclass(frozen=True)
class Evaluation:
    """What follows from a scorer's scores, or from an imported column's: the findings, their
    charts and the report. Figures are remembered with the evidence, so this is cheap to make.
    """

    evidence: Evidence

    @property
    def check_titles(self) -> dict[str, str]:
        """By id, in the order of the report."""
        return {check.id: check.title for check in CHECKS.values()}

    @property
    def has_had_calls(self) -> bool:
        """Whether a review has got past the scoring."""
        return has_had_calls(self.evidence)

    def findings(self, *, anonymous: bool = False) -> list[Finding]:
        """Worst first."""
        if anonymous:
            return [finding.anonymised() for finding in all_findings(_anonymised(self.evidence))]
        return all_findings(self.evidence)

    def findings_of(self, check_id: str) -> list[Finding]:
        """Without the work of the other checks."""
        return list(findings_of(CHECKS[check_id], self.evidence))

    def warnings(self) -> list[str]:
        """What any figure from these scores must be read with."""
        return score_warnings(self.evidence)

    def detail(self, finding: Finding) -> list[Block]:
        """The charts and tables that it opens to."""
        return blocks_of(CHECKS[finding.check], self.evidence, finding)

    def section(self, check_id: str) -> list[Block]:
        """A check's part of the report."""
        return blocks_of(CHECKS[check_id], self.evidence)

    def totals_section(self) -> Iterable[Block]:
        return totals_section(self.evidence)

    def experts_headline(self) -> list[Block]:
        """How far the heatmaps agree with the experts. Empty where no marks count."""
        marks = marks_for(self.evidence)
        if not marks.responses:
            return []
        return list(in_brief(usual_agreement(self.evidence, marks), marks))

    def calibration(self) -> Calibration:
        """The scorer's own, or one that is fitted to the raters."""
        return calibration_for(self.evidence)

    def calibration_section(self) -> Iterable[Block]:
        return calibration_section(self.evidence)

    @property
    def totals_scale(self) -> Scale | None:
        return scorer_totals(self.evidence).scale or rubrics_scale(self.evidence.interview)

    def set_pass_mark(self, value: float | None) -> None:
        """The project's, on the scale of these totals. None removes it."""
        interview = self.evidence.interview
        mark = None if value is None else pass_mark_for(interview, value, self.totals_scale)
        StoredInterview(interview.project_id).save_pass_mark(mark)

    def second_look(self, agreement: float = USUAL_AGREEMENT) -> SecondLook:
        """Whom a person should rescore, so that this share of the rest match the raters."""
        return _second_look(self.evidence, agreement)

    def pin_outcomes(self) -> list[PinOutcome]:
        return pin_outcomes(self.evidence)

    def pins_table(self) -> pd.DataFrame:
        return pins_table(self.pin_outcomes())

    def with_pins_tried(self, settings: ScorerSettings, pool: ScorerPool) -> "Evaluation":
        """One whose pinned cases were run under other settings. Nothing is stored."""
        scorer = self.evidence.require_scorer()._replace(settings=settings)
        records = PassingRecords(scorer.project_id)
        dimensions = [each for each in self.evidence.dimensions if scorer.can_score(each)]
        run = ScorerRun(scorer, records, TASKS, pool)
        run.perform(pin_work(records, dimensions), lambda _: None)
        return Evaluation(replace(self.evidence, records=records))

    def rescoring_plan(self, column: str) -> Plan:
        """For testing whether the scorer is the one that made a column of imported scores."""
        rows = one_named(column, operational_columns(self.evidence), "column of imported scores")
        return plan_over(self.evidence.dimensions, [RESCORING], {*rows.response_id}, USUAL_SAMPLE)

    def previous(self) -> Evidence | None:
        """The last version before this one that can be compared with it: of the scorer, or else
        of the rubrics.
        """
        evidence = self.evidence
        scorer = evidence.scorer
        if scorer is None or evidence.rubric_version:
            return None
        earlier = [
            ScoreSource(saved)
            for saved in reversed(Scorers(scorer.project_id).all())
            if saved.name == scorer.name and saved.version < scorer.version
        ]
        earlier += ScoreSource.under_earlier_rubrics(scorer, evidence.interview)
        for source in earlier:
            with suppress(XaiError):
                before = source.evidence(evidence.interview).on(evidence.dimensions)
                shared_places(before, evidence)
                return before
        return None

    def flags_since(self, before: Evidence) -> Iterable[Block]:
        """Which flags went, stayed and came."""
        return flags_section(flag_changes(all_findings(before), self.findings()))

    def scores_since(self, before: Evidence) -> list[Comparison]:
        worked_out = self.evidence.worked_out
        if before not in worked_out:
            worked_out[before] = comparisons(before, self.evidence)
        compared: list[Comparison] = worked_out[before]
        return compared

    def first_page(self, *, anonymous: bool = False) -> Markup:
        """The report's, without the work of making the detail."""
        pages = _first_pages(self.evidence)
        if anonymous not in pages:
            findings = self.findings(anonymous=anonymous)
            pages[anonymous] = first_page_html(self.evidence, findings, self.check_titles)
        return pages[anonymous]

    def report(self, *, anonymous: bool = False) -> Report:
        """From what is stored. An `anonymous` one holds no candidate's id or words, no rater's
        name, and no outcome of a group of a few.
        """
        findings = self.findings(anonymous=anonymous)
        evidence = self.evidence
        previous = self.previous()
        if anonymous:
            evidence = _anonymised(evidence)
            previous = previous.anonymised() if previous else None
        parts = list(_report_parts(evidence, previous, anonymous=anonymous))
        if anonymous:
            parts = [_without_personal_blocks(part) for part in parts]
        return Report(evidence, findings, parts, anonymous)

    def feedback(
        self, candidate: str, pool: ScorerPool, on_progress: Listener, *, by_raters: bool
    ) -> list[FeedbackPart]:
        """For one candidate. It calls the criteria scorer only, on this computer."""
        scorer = self.evidence.scorer
        responses = Responses(self.evidence.interview.project_id)
        done = count()

        def matched(
            dimension: ItemDimension, response_id: int
        ) -> tuple[Response, list[CriterionEvidence]]:
            on_progress(Progress(next(done), len(self.evidence.dimensions)))
            if scorer:
                settings = scorer.settings_for(dimension.name)
            else:
                settings = ScorerSettings(dimension=dimension.name)
            response = responses.with_id(response_id).text
            assert dimension.rubric
            if not criteria_of(dimension.rubric.dimension(dimension.name)):
                return response, []
            return response, pool.matcher(dimension.rubric, settings).table(response).shown

        return feedback_for(self.evidence, candidate, matched, by_raters=by_raters)


@remembered
def _influenced(evidence: Evidence) -> set[str]:
    flags = in_state(list(findings_of(CHECKS["influences"], evidence)), "flag")
    return {candidate for flag in flags for candidate in flag.touched}


def _second_look(evidence: Evidence, agreement: float) -> SecondLook:
    by_agreement = _second_looks(evidence)
    if agreement not in by_agreement:
        by_agreement[agreement] = second_look(evidence, agreement, _influenced(evidence))
    return by_agreement[agreement]


@remembered
def _second_looks(evidence: Evidence) -> dict[float, SecondLook]:
    return {}


@remembered
def _first_pages(evidence: Evidence) -> dict[bool, Markup]:
    """By whether they are anonymous."""
    return {}


@section
def _people_section(evidence: Evidence) -> Iterator[Block]:
    yield from final_scores_section(evidence)
    yield Heading("Whom a person should rescore")
    yield from second_look_section(_second_look(evidence, USUAL_AGREEMENT))


def _report_parts(
    evidence: Evidence, previous: Evidence | None, *, anonymous: bool
) -> Iterator[ReportPart]:
    for check in CHECKS.values():
        yield ReportPart(check.title, blocks_of(check, evidence), check.id)
    yield ReportPart("People's part in the decisions", _people_section(evidence))
    if previous:
        changes = flag_changes(all_findings(previous), all_findings(evidence))
        flags = flags_section(changes.anonymised() if anonymous else changes)
        scores = changes_section(comparisons(previous, evidence))
        yield ReportPart("Since the last version", [*flags, Heading("The scores"), *scores])
    scorer_blocks = appendix.scorer_blocks(evidence, scorer_infos(evidence))
    yield ReportPart("The scorer and its prompt", list(scorer_blocks))
    yield ReportPart("The rubric", list(appendix.rubric_blocks(evidence)))
    yield ReportPart("Limits", list(appendix.LIMITS))
    yield ReportPart("To reproduce it", list(appendix.reproduction_blocks(evidence)))


def _without_personal_blocks(part: ReportPart) -> ReportPart:
    return part._replace(blocks=[block for block in part.blocks if not block.personal])
