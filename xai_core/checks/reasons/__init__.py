"""Whether the passages that a judge cites as its reasons are there, and move its score."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from xai_core.attribution import rationale_check
from xai_core.attribution.rationale_check import CheckedPassage, RationaleCheck
from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.check import Allowance, Check, state_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding, Place
from xai_core.data.results import Done, ResultSpec, ResultTally, done_with, tally_of
from xai_core.jobs.task import Batch, Case, OneAtATime, Work, still_to_do, work_on
from xai_core.metrics.intervals import share_of, student_mean
from xai_core.scorers.base import Scorer
from xai_core.text.response import Response
from xai_core.views.drawing.blocks import Block, Table, caveats_of, number
from xai_core.views.words.phrases import MORE_CALLS

# Only the cited passages are taken out, which costs half as much as trying every sentence too.
CITED = ResultSpec(kind="reasons", method="cited")
# A judge may cite something idle now and then. These shares of its citations are too many.
_TOO_MANY_IDLE = 1 / 3
_SURELY_IDLE = 0.1
_TOO_MANY_INVENTED = 0.2
_FIRST_ANSWERS = 4
_MOST_ANSWERS = 40
_LISTED = 30
_IDLE = "cited, no effect"


class TestingReasons(OneAtATime):
    """Takes each cited passage out, beside as many words from elsewhere."""

    kind = CITED.kind
    title = "Testing its reasons"

    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        return rationale_check.expected_calls(response, scorer.info.repeatable, uncited=False)

    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done:
        checked = rationale_check.rationale_check(
            case.response, scorer, uncited=False, on_progress=batch.between
        )
        return done_with(case.response_id, None, checked, checked.served)


class CitedReason(NamedTuple):
    """A passage in the reasons for one score."""

    candidate: str
    place: Place
    passage: CheckedPassage


class TestedReasons(NamedTuple):
    """All that have been put to the test."""

    answers: int
    citations: list[CitedReason]
    tally: ResultTally


class StatedReasons(Check):
    """Looks for quotations that are not there, and for cited passages that change nothing."""

    id = "reasons"
    title = "Are its stated reasons its real ones?"
    weight = 25
    tasks = (TestingReasons(),)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        cited = [c for c in _tested(evidence).citations if c.passage.match or not c.passage.spans]
        if not cited:
            raise XaiError(
                "Its reasons could not be tested, as those tried cite nothing from the answer. "
                "Ask it to quote its evidence."
            )
        yield self._invented(evidence, cited)
        if present := [citation for citation in cited if citation.passage.spans]:
            yield self._idle(evidence, present)

    def _invented(self, evidence: Evidence, cited: list[CitedReason]) -> Finding:
        invented = [citation for citation in cited if not citation.passage.spans]
        share = share_of(len(invented), len(cited))
        state = state_of(is_flagged=bool(invented), is_ruled_out=share.high < _TOO_MANY_INVENTED)
        text = (
            "Everything that the judge quotes is in the answer "
            f"({counted(len(cited), 'quotation')} checked)."
        )
        if invented:
            text = (
                "The judge quotes words that the candidate never said: "
                f"{len(invented):,} of {counted(len(cited), 'quotation')} tried."
            )
        advice = {"flag": "Do not pass its reasons on to candidates.", "undecided": MORE_CALLS}
        return self.finding(
            state,
            text,
            subject="invented quotations",
            effect=share._replace(n=len({citation.candidate for citation in cited})),
            examples=_examples(evidence, invented),
            advice=advice.get(state, ""),
        )

    def _idle(self, evidence: Evidence, present: list[CitedReason]) -> Finding:
        idle = [citation for citation in present if citation.passage.outcome == _IDLE]
        share = share_of(len(idle), len(present))
        # Under noise a small effect is classed as none. Together, such passages still show it.
        hidden = student_mean([_beyond_chance(citation.passage) for citation in idle])
        is_noisy = any(citation.passage.stderr for citation in idle)
        are_faint = is_noisy and hidden.is_above(0, 0.1)
        is_common = share.value >= _TOO_MANY_IDLE and share.is_above(_SURELY_IDLE, 0.025)
        state = state_of(
            is_flagged=is_common and len(idle) > 2 and not are_faint,
            is_ruled_out=share.high < _TOO_MANY_IDLE,
        )
        verdicts = {
            "flag": "Many of the reasons that the judge gives are not its real ones",
            "clear": "The passages that the judge cites do move its score",
            "undecided": "It is not yet known how many of the judge's reasons are its real ones",
        }
        advice = {"flag": "Do not pass its reasons on to candidates.", "undecided": MORE_CALLS}
        return self.finding(
            state,
            f"{verdicts[state]}: {len(idle):,} of {counted(len(present), 'cited passage')} could "
            "be taken out with no clear change in the score.",
            subject="reasons without effect",
            effect=share._replace(n=len({citation.candidate for citation in present})),
            examples=_examples(evidence, idle),
            advice=advice.get(state, ""),
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        tested = _tested(evidence)
        yield from caveats_of(tested.tally)
        table = pd.DataFrame(
            {
                "Candidate": citation.candidate,
                "Passage": citation.passage.quote,
                "Finding": citation.passage.outcome.capitalize(),
                "Fall in score without it": ""
                if citation.passage.effect is None
                else number(citation.passage.effect, "+.2f"),
            }
            for citation in tested.citations
            if citation.candidate not in evidence.interview.set_aside
        )
        if len(table):
            note = f"From the reasons for {counted(tested.answers, 'score')}."
            if len(table) > _LISTED:
                note += f" The first {_LISTED} passages are shown."
            yield Table("stated-reasons", table.head(_LISTED), table, note, personal=True)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        rows = evidence.askable(allowance.seed)
        rows = rows[rows.rationale != ""]
        # One score of each candidate, with the dimensions and questions taking turns.
        turn = rows.groupby("candidate").cumcount()
        size = rows.groupby("candidate").candidate.transform("size")
        sample = rows[turn == rows.groupby("candidate", sort=False).ngroup() % size]
        every = work_on(sample.head(_MOST_ANSWERS), evidence.dimensions, CITED)
        waiting = still_to_do(every, evidence.records)
        if len(every) - len(waiting) >= _FIRST_ANSWERS:
            states = {finding.state for finding in self.findings(evidence)}
            if "undecided" not in states:
                return []
        failed = {r.response_id for r in evidence.records.results(CITED, evidence.dimensions)}
        return sorted(waiting, key=lambda piece: piece.response_id in failed)[:1]


def _beyond_chance(passage: CheckedPassage) -> float:
    return (passage.effect or 0) - (passage.chance or 0)


def _examples(evidence: Evidence, citations: list[CitedReason]) -> tuple[Place, ...]:
    rows = [(citation.candidate, *citation.place) for citation in citations]
    return evidence.examples(
        pd.DataFrame(rows, columns=["candidate", *Place._fields]).drop_duplicates()
    )


@remembered
def _tested(evidence: Evidence) -> TestedReasons:
    evidence.require_scorer("Its stated reasons")
    evidence.require_scores()
    by_spec = evidence.records.results_by_spec(CITED.kind, evidence.dimensions)
    every = evidence.unseen_results(result for results in by_spec.values() for result in results)
    results = list({(r.dimension_id, r.response_id): r for r in sorted(every)}.values())
    checks = list(evidence.records.values(results, RationaleCheck))
    if not (checks or evidence.rows.rationale.any()):
        raise XaiError("The judge gives no reasons, so there are none to test.")
    if not checks:
        raise XaiError("Its stated reasons were not tested yet. Run a review.")
    citations = [
        CitedReason(evidence.unseen[r.response_id], Place(r.dimension_id, r.response_id), passage)
        for r, check in checks
        for passage in check.passages
    ]
    return TestedReasons(len(checks), citations, tally_of(results))
