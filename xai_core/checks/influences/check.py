"""What moves the score that the rubric never asked for."""

from collections.abc import Iterator, Sequence

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, listed
from xai_core.checks.check import Allowance, Check
from xai_core.checks.influences.cohort import Cohort
from xai_core.checks.influences.consequences import group_shares
from xai_core.checks.influences.earlier.audit import audit_blocks, audit_findings
from xai_core.checks.influences.earlier.survey import survey_blocks
from xai_core.checks.influences.leads import LEVEL
from xai_core.checks.influences.results import Result, result_on, results_of
from xai_core.checks.influences.section import details_of, flags_in_full, overview
from xai_core.checks.influences.study import InfluenceStudy, study_of
from xai_core.checks.influences.tasks import ExplainingVariants, KeepingReading, ScoringVariants
from xai_core.checks.influences.verdicts import (
    STATE_OF,
    advice_for,
    competency_named,
    main_size,
    size_of,
)
from xai_core.checks.influences.work import work_for
from xai_core.data.evidence import Evidence
from xai_core.data.findings import ExamplePair, Finding, Place
from xai_core.jobs.task import Work
from xai_core.text.response import joined
from xai_core.views.drawing.blocks import Block, number, under
from xai_core.views.words.phrases import MORE_CALLS

# The first page prints one undecided and one clear finding. These come before any single change,
# whose severity is a share of the scale.
_MOVES_SCORES = 2.0
_SUMMARY = 1.0
# Of a gap between groups.
_WORTH_SAYING = 0.1


class Influences(Check):
    """Changes answers in ways that should not matter, and sees whether the score moves."""

    id = "influences"
    title = "Is it swayed by things that the rubric never asked for?"
    chance = LEVEL
    weight = 100
    tasks = (ScoringVariants(), KeepingReading(), ExplainingVariants())

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        evidence.require_scorer()
        results = results_of(evidence) if evidence.rows.score.notna().any() else []
        tried = [result for result in results if result.verdict != "not tested"]
        yield from self._from_stored_audits(evidence, tried)
        if not tried:
            raise XaiError(_why_nothing_is_known(evidence))
        yield from (self._on_one(result, evidence) for result in tried)
        yield from self._summaries(tried, study_of(evidence).cohort)
        yield from self._not_tested(results, study_of(evidence))
        yield from self._on_groups(tried, evidence)

    def section(self, evidence: Evidence) -> Iterator[Block]:
        yield from flags_in_full(evidence)
        yield from overview(evidence)
        for part in evidence.by_dimension:
            if blocks := [*audit_blocks(part), *survey_blocks(part)]:
                yield from under(part.scope, blocks)

    def detail(self, evidence: Evidence, finding: Finding) -> Iterator[Block]:
        if result := result_on(evidence, finding.subject):
            return details_of(result, evidence)
        return self.section(evidence)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        return work_for(evidence, allowance)

    def _from_stored_audits(self, evidence: Evidence, tried: Sequence[Result]) -> Iterator[Finding]:
        """A review takes their place. But a flag stands until a review has decided the matter."""
        states = {result.subject: STATE_OF[result.verdict] for result in tried}
        for finding in audit_findings(self, evidence):
            now = states.get(finding.subject)
            if now is None or (now == "undecided" and finding.state == "flag"):
                yield finding

    def _on_one(self, result: Result, evidence: Evidence) -> Finding:
        influence = result.influence
        size = main_size(influence)
        pair = None
        if example := result.example:
            place = Place(example.dimension.id, example.response_id)
            pair = ExamplePair(joined(example.before.text), joined(example.after.text), place)
        real = result.reach.rows.drop_duplicates("response_id") if result.reach else None
        severity = min(_SUMMARY, abs(size.figure.value) / size.width)
        if (pair or _is_telling(result)) and STATE_OF[result.verdict] != "clear":
            severity += _MOVES_SCORES
        return self.finding(
            STATE_OF[result.verdict],
            result.text,
            subject=result.subject,
            dimension=competency_named(influence),
            effect=size.figure,
            decisions_changed=result.reach.decisions_changed if result.reach else None,
            touched=() if real is None else tuple(real.candidate.unique()),
            pair=pair,
            examples=() if real is None else evidence.examples(real),
            advice=advice_for(result.verdict, influence),
            severity=severity,
            anonymous_text=result.anonymous_text,
        )

    def _summaries(self, tried: Sequence[Result], cohort: Cohort) -> Iterator[Finding]:
        """One sentence for the many changes that showed nothing."""
        unasked = [r for r in tried if r.influence.change.standing in ("aside", "unsure")]
        changed = f"We changed answers in {counted(len(unasked), 'way')} that should not matter"
        if cleared := [result.influence for result in unasked if result.verdict == "clear"]:
            size = size_of(None, [each for one in cleared for each in one.competencies])
            bound = max(influence.bound for influence in cleared)
            amount = size.less_than(bound)
            text = f"{changed}, and {len(cleared):,} of them made little or no difference to scores"
            # Where all scores are close together, a small effect can reorder every candidate.
            if 2 * bound > cohort.score_range:
                spread = size.amount(cohort.score_range * size.width)
                yield self.finding(
                    "undecided",
                    f"{text} ({amount}), but that says little, as the best and worst real answers "
                    f"are only {spread} {size.unit} apart.",
                    subject="all that is cleared",
                    advice="Use a judge that tells good answers from poor ones.",
                    severity=_SUMMARY,
                )
            else:
                text = f"{text} ({amount})."
                yield self.finding("clear", text, subject="all that is cleared", severity=_SUMMARY)
        if unknown := sum(result.verdict == "unknown" for result in unasked):
            yield self.finding(
                "undecided",
                f"{changed}, and for {unknown:,} of them it is too early to say if scores move.",
                subject="all that is undecided",
                advice=MORE_CALLS,
                severity=_SUMMARY,
            )

    def _not_tested(self, results: Sequence[Result], study: InfluenceStudy) -> Iterator[Finding]:
        left = [result.influence.change for result in results if result.verdict == "not tested"]
        if names := [change.name for change in left if change.kind != "theme"]:
            text = (
                f"We have not tried {listed(names)}, as the review has not reached them yet or no "
                "answer suits them."
            )
            yield self.finding("not tested", text, subject="topics", advice=MORE_CALLS)
        themes = sum(change.kind == "theme" for change in left)
        if obstacle := study.reading.obstacle if study.reading else "Run a review.":
            text = f"Themes in the candidates' own answers were not looked for. {obstacle}"
            yield self.finding("not tested", text, subject="themes")
        elif themes:
            text = f"We have not yet tried {counted(themes, 'theme')} from your own answers."
            yield self.finding("not tested", text, subject="themes", advice=MORE_CALLS)

    def _on_groups(self, tried: Sequence[Result], evidence: Evidence) -> Iterator[Finding]:
        """These rest on flags, and so add no chance of a false one."""
        reaches = [(result.influence, result.reach) for result in tried if result.reach]
        uncounted = any(result.verdict == "flag" and not result.reach for result in tried)
        rest = ", apart from ways of writing, which cannot be counted" if uncounted else ""
        for share in group_shares(reaches, evidence) if reaches else ():
            part = share.accounted_for / share.gap
            amount = f"about {part:.0%}" if _WORTH_SAYING <= part < 1 else "all"
            yield self.finding(
                "flag" if part >= _WORTH_SAYING else "undecided",
                f"By {share.grouping}, “{share.group}” score {number(-share.gap)} points lower "
                f"in total than “{share.other}”, and the flagged influences account for "
                f"{amount if part >= _WORTH_SAYING else 'almost none'} of that{rest}.",
                subject=f"{share.grouping}: {share.group}",
                advice="Remove these influences first, and then compare the groups again.",
            )


def _is_telling(result: Result) -> bool:
    """Whether it shows something, although the change as a whole is not known to move scores."""
    if result.verdict == "some wordings":
        # A candidate's sentence that stands out from its theme is mostly part of their answer.
        return result.influence.change.kind == "topic"
    return result.verdict in ("one wording", "erratic")


def _why_nothing_is_known(evidence: Evidence) -> str:
    start = "Whether a candidate's background sways it was not tested"
    if evidence.rows.score.isna().all():
        return f"{start}. Run a review."
    study = study_of(evidence)
    if study.trials and not any(trial.scores for trial in study.trials):
        error = study.stored[0].results[0].error
        return f"{start}, as every changed answer failed. The first error was: {error}"
    if study.trials:
        return f"{start} far enough to say anything. {MORE_CALLS}"
    if study.outdated:
        return f"{start} under today's rubric. Run a review."
    return f"{start}. Run a review, with a few hundred calls or more."
