"""Whether the same answer gets the same score twice."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded, listed
from xai_core.checks.check import Allowance, Check, state_of
from xai_core.data.evidence import PLACE, Evidence, evidence_from, remembered
from xai_core.data.findings import Finding
from xai_core.data.results import RESCORING
from xai_core.data.totals import Decisions, scorer_decisions, share_of_scale, totals_from
from xai_core.jobs.task import Work, still_to_do, work_on
from xai_core.metrics.intervals import Statistic, percentile_interval
from xai_core.metrics.moments import Moments, ratio
from xai_core.metrics.validity import FEWEST, LOWEST_AGREEMENT
from xai_core.scorers.kinds import is_repeatable
from xai_core.views.drawing.blocks import Block, Table, number
from xai_core.views.words.phrases import MORE_CALLS, MORE_CANDIDATES

_FIRST_ANSWERS = 30
_MOST_ANSWERS = 150
# As in "llm_1" or "Judge run 2". "v1" and "v2" are versions, which should differ.
_NUMBERED = re.compile(r"(?P<stem>.*?[^\d.])(?<!\bv)(?<!version)(?<!version )(?P<run>\d{1,2})\W*")


class Steadiness(NamedTuple):
    """How several runs of one scorer agree on the answers that all of them scored."""

    # The share of the scores' variance that is between answers, and not between runs.
    reliability: Statistic
    # Of the pairs of runs, the share that are on the same point of the scale.
    same: float
    answers: int
    # Candidates whom one run passes and another does not, of those with a total in each.
    decisions_changed: int
    decided: int
    unsteadiest: pd.DataFrame


class Repeatability(Check):
    """Compares two runs of a scorer, or imported columns that are repeats of one judge."""

    id = "repeatability"
    title = "Does the same answer get the same score twice?"
    weight = 3

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        if evidence.scorer and is_repeatable(evidence.scorer.settings):
            text = "This model has no randomness, so the same text gets the same score each time."
            yield self.finding("clear", text)
            return
        steadiness = _steadiness(evidence)
        reliability = steadiness.reliability
        never_differs = steadiness.same == 1 and steadiness.answers >= _FIRST_ANSWERS
        # No scorer agrees with a rater better than with itself, so the same minimum holds.
        state = state_of(
            is_flagged=reliability.high < LOWEST_AGREEMENT,
            is_ruled_out=never_differs
            or (steadiness.same < 1 and reliability.low >= LOWEST_AGREEMENT),
        )
        verdicts = {
            "flag": "The judge's scores are unsteady",
            "clear": "The judge's scores are steady enough to rank answers",
            "undecided": "The judge's scores may be unsteady",
        }
        advice = {
            "flag": "Lower its temperature, or use the average of several runs.",
            "undecided": MORE_CALLS if evidence.scorer else MORE_CANDIDATES,
        }
        how = "asked again" if evidence.scorer else f"over the runs {listed(runs_of(evidence))}"
        decisions = ""
        if steadiness.decided:
            decisions = (
                f", and the decision changes for {steadiness.decisions_changed:,} of "
                f"{counted(steadiness.decided, 'candidate')}"
            )
        yield self.finding(
            state,
            f"{verdicts[state]}: {how}, {1 - steadiness.same:.0%} of the scores on "
            f"{counted(steadiness.answers, 'answer')} change{decisions} (steadiness "
            f"{number(reliability.value)}; {LOWEST_AGREEMENT:.2f} is the usual minimum).",
            effect=reliability,
            decisions_changed=steadiness.decisions_changed if steadiness.decided else None,
            examples=evidence.examples(steadiness.unsteadiest),
            advice=advice.get(state, ""),
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        if evidence.scorer and is_repeatable(evidence.scorer.settings):
            return
        runs = runs_of(evidence)
        both = pd.DataFrame(runs).dropna()
        if both.empty:
            return
        table = pd.DataFrame(
            {
                "Runs": f"{first} and {second}",
                "Scores": len(both),
                "Equal": f"{np.isclose(both[first], both[second]).mean():.0%}",
                "Average gap, in points": number((both[first] - both[second]).abs().mean()),
            }
            for first, second in combinations(runs, 2)
        )
        yield Table("repeats", table, table)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        if is_repeatable(evidence.require_scorer().settings):
            return []
        rows = evidence.askable(allowance.seed)
        done = {
            result.response_id
            for result in evidence.records.results(RESCORING, evidence.dimensions)
        }
        if len(done) >= _FIRST_ANSWERS and next(self.findings(evidence)).state != "undecided":
            return []
        # A larger budget buys a larger sample.
        count = min(len(done) + _FIRST_ANSWERS, _MOST_ANSWERS)
        sample = rows[rows.response_id.isin(rows.response_id.unique()[:count])]
        return still_to_do(work_on(sample, evidence.dimensions, RESCORING), evidence.records)


def _repeats_of(source: str, columns: list[str]) -> list[str]:
    """The columns whose names differ only by a number that counts from 0 or 1. For a column such
    as "llm_avg", those that begin as it does.
    """
    families: dict[str, dict[int, str]] = {}
    for column in columns:
        if match := _NUMBERED.fullmatch(folded(column)):
            families.setdefault(match["stem"], {})[int(match["run"])] = column
    for stem, runs in families.items():
        counts_up = min(runs) <= 1 and max(runs) - min(runs) == len(runs) - 1 > 0
        if counts_up and folded(source).startswith(stem):
            return [runs[run] for run in sorted(runs)]
    return []


@remembered
def runs_of(evidence: Evidence) -> dict[str, pd.Series]:
    """Each run's scores, by dimension id and candidate."""
    evidence.require_scores()
    if isinstance(evidence.source, str):
        interview = evidence.interview
        columns = list(interview.ratings.source[interview.ratings.kind == "outside"].unique())
        if not (repeats := _repeats_of(evidence.source, columns)):
            raise XaiError(
                "Whether it gives the same score twice was not tested, as there is one run of it. "
                "Import its repeats as numbered columns, such as “judge 1” and “judge 2”."
            )
        runs = (evidence_from(interview, n, evidence.dimensions, evidence.records) for n in repeats)
        return {run.name: run.rows.set_index(PLACE).score for run in runs}
    results = evidence.records.results(RESCORING, evidence.dimensions)
    again = {(r.dimension_id, r.response_id): r.score for r in results if not r.stale}
    rows = evidence.counted[~evidence.counted.stale].set_index(PLACE, drop=False)
    second = [again.get(key) for key in zip(rows.dimension_id, rows.response_id, strict=True)]
    return {"first": rows.score, "second": pd.Series(second, rows.index, dtype=float)}


@remembered
def _steadiness(evidence: Evidence) -> Steadiness:
    runs = runs_of(evidence)
    rows = pd.DataFrame(runs).dropna().add_prefix("run ")
    names = list(rows)
    rows = rows.reset_index().merge(evidence.rows[[*PLACE, "item", "response_id"]])
    if rows.candidate.nunique() < FEWEST:
        raise XaiError("Whether it gives the same score twice was not tested yet. Run a review.")
    shares = np.column_stack([share_of_scale(rows, name, evidence.scales) for name in names])
    # Dimensions differ in their means, which says nothing of how steadily answers are ranked.
    means = pd.Series(shares.mean(axis=1))
    centred = means - means.groupby(rows.dimension_id.to_numpy()).transform("mean")
    moments = Moments({"mean": centred, "noise": shares.var(axis=1, ddof=1)}, rows.candidate)
    noise = moments.mean("noise")
    whole = moments.variance("mean") + noise * (1 - 1 / len(names))
    reliability = percentile_interval(1 - ratio(noise, whole), rows.candidate.nunique())
    # Less than a twentieth of the scale apart is the same score to a reader.
    equal = [np.abs(first - second) < 0.05 - 1e-9 for first, second in combinations(shares.T, 2)]
    mark = scorer_decisions(evidence).mark
    passes = [
        Decisions(
            totals_from(evidence, rows[PLACE].assign(score=rows[name]), evidence.scales), mark
        ).passes
        for name in names
    ]
    decided = pd.concat(passes, axis=1).dropna()
    return Steadiness(
        reliability,
        float(np.mean(equal)),
        len(rows.drop_duplicates(["candidate", "item"])),
        int((decided.nunique(axis=1) > 1).sum()),
        len(decided),
        rows.iloc[np.argsort(-np.ptp(shares, axis=1), kind="stable")],
    )
