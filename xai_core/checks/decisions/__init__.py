"""Whether the scorer passes the same candidates as the raters would."""

from collections.abc import Iterator

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, listed
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.data.totals import final_decisions, raters_decisions, scorer_decisions
from xai_core.metrics.reliability import DecisionAgreement, decision_agreement
from xai_core.metrics.validity import FEWEST
from xai_core.views.candidate.second_look import overruled
from xai_core.views.drawing.blocks import Block, Chart, Paragraph, Table, interval, number
from xai_core.views.drawing.histogram import histogram
from xai_core.views.words.pass_marks import at_pass_mark
from xai_core.views.words.phrases import MORE_RATINGS

# Below this, kappa is customarily called no more than moderate.
_LOWEST_KAPPA = 0.6
_NEARLY_ALL = 0.9
_SET_THE_MARK = "Set the pass mark that you will use."


class DecisionsCheck(Check):
    """Sets the scorer's passes against the raters', on the totals."""

    id = "decisions"
    title = "Does it pass the same people as your raters?"

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        evidence.require_scores()
        yield from self._pass_mark(evidence)
        yield from self._without_total(evidence)
        agreement = _agreement(evidence)
        wrongly_passed = int(agreement.counts[1, 0])
        wrongly_failed = int(agreement.counts[0, 1])
        # Where nearly all pass or fail, kappa is low or undefined however few decisions differ.
        nearly_all_alike = agreement.same.low >= _NEARLY_ALL
        agrees = agreement.kappa.low >= _LOWEST_KAPPA or nearly_all_alike
        mark = scorer_decisions(evidence).mark
        # A harsh judge can pick the raters' better half, and still fail them at a real mark.
        is_trial = mark.origin == "middle"
        state = state_of(
            is_flagged=agreement.kappa.high < _LOWEST_KAPPA and agreement.same.value < _NEARLY_ALL,
            is_ruled_out=agrees and not is_trial,
        )
        verdicts = {
            "flag": "The judge often decides differently from your raters",
            "clear": "The judge mostly decides as your raters do",
            "undecided": "It is not yet known whether the judge mostly decides as your raters do",
        }
        advice = {
            "flag": "Revise it, or have a person review everyone near the pass mark.",
            "undecided": _SET_THE_MARK if is_trial else MORE_RATINGS,
        }
        differing = _both_sides(evidence).query("scorer != raters").index
        rows = evidence.counted[evidence.counted.candidate.isin(differing)]
        furthest = (rows.score - rows.human).abs().sort_values(ascending=False).index
        rule = "if each passes its better half" if is_trial else at_pass_mark(mark)
        yield self.finding(
            state,
            f"{verdicts[state]}: {rule}, they differ on "
            f"{wrongly_passed + wrongly_failed:,} of {counted(agreement.same.n, 'candidate')} "
            f"({wrongly_passed:,} passed by the judge alone, {wrongly_failed:,} by the raters "
            "alone).",
            subject="same decisions",
            effect=agreement.same,
            decisions_changed=wrongly_passed + wrongly_failed,
            examples=evidence.examples(rows.loc[furthest]),
            advice=advice.get(state, ""),
        )

    def _pass_mark(self, evidence: Evidence) -> Iterator[Finding]:
        chosen = evidence.interview.pass_mark
        if scorer_decisions(evidence).mark.origin != "middle":
            return
        why = "No pass mark is set"
        if chosen:
            why = f"The pass mark of {chosen.value:g} is not on the scale of these totals"
        yield self.finding(
            "not tested",
            f"{why}, so these findings suppose that the better half of the candidates pass.",
            subject="pass mark",
            advice=_SET_THE_MARK,
        )

    def _without_total(self, evidence: Evidence) -> Iterator[Finding]:
        totals = final_decisions(evidence).totals
        lacking = len(totals.table) - len(totals.total)
        if lacking:
            why = "each lacks an answer or a score" if len(totals.parts) else "every weight is 0"
            yield self.finding(
                "not tested",
                f"No decision can be made for {lacking:,} of "
                f"{counted(len(totals.table), 'candidate')}, as {why}.",
                subject="no total",
                advice=(
                    "What is missing is never counted as 0. The table of totals shows what each "
                    "candidate lacks."
                ),
            )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        return totals_section(evidence)


def totals_section(evidence: Evidence) -> Iterator[Block]:
    totals, mark = final_decisions(evidence)
    yield from (Paragraph(note, "note") for note in totals.notes)
    if totals.total.empty:
        return
    chart, data = histogram(totals.total, totals.scale, "Total", "Candidates", mark)
    reading = (
        f"The totals of {counted(len(totals.total), 'candidate')} average "
        f"{number(totals.total.mean())}. A total is the weighted mean of a candidate's scores "
        "on the questions that they were asked."
    )
    yield Chart("totals-distribution", chart, reading, data)
    if by_people := overruled(evidence):
        yield Paragraph(f"{by_people} These totals include them.", "note")
    if uneven := [d for d in evidence.dimensions if d.weight != 1]:
        weights = listed(f"{d.item}, {d.name}: {d.weight:g}" for d in uneven)
        yield Paragraph(f"Weights other than 1: {weights}.", "note")
    if len(_both_sides(evidence)) >= FEWEST:
        yield _decisions_table(evidence)


@remembered
def _both_sides(evidence: Evidence) -> pd.DataFrame:
    """Whoever helped to train or calibrate the scorer does not count."""
    sides = {
        "scorer": scorer_decisions(evidence).passes,
        "raters": raters_decisions(evidence).passes,
    }
    both = pd.concat(sides, axis=1, join="inner").sort_index()
    return both.drop(evidence.rows.candidate[evidence.rows.seen].unique(), errors="ignore")


@remembered
def _agreement(evidence: Evidence) -> DecisionAgreement:
    both = _both_sides(evidence)
    if len(both) < FEWEST:
        raise XaiError(
            "Its decisions were not compared with your raters', as too few answers are rated. "
            f"Import raters' scores on every answer of {FEWEST} candidates or more."
        )
    return decision_agreement(both.scorer.to_numpy(bool), both.raters.to_numpy(bool))


def _decisions_table(evidence: Evidence) -> Table:
    agreement = _agreement(evidence)
    table = pd.DataFrame(agreement.counts[::-1, ::-1], columns=["Raters pass", "Raters do not"])
    table.insert(0, "Candidates", ["Scorer passes", "Scorer does not"])
    note = (
        f"The raters' totals pass {at_pass_mark(raters_decisions(evidence).mark)}. Kappa is "
        f"{interval(agreement.kappa)}: 1 is full agreement and 0 is chance."
    )
    return Table("decisions", table, table, note)
