"""Whether heatmaps of this scorer are true to it, over a sample of the cohort."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from xai_core.attribution.deletion_check import DeletionCheck
from xai_core.attribution.methods import METHODS
from xai_core.base.errors import XaiError
from xai_core.checks.check import Allowance, Check, state_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding, Place
from xai_core.data.results import EXPERTS, ResultSpec, SavedResult, deleting, explaining, tally_of
from xai_core.jobs.task import Work, still_to_do, work_on
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean
from xai_core.views.drawing.blocks import Block, Table, caveats_of, figures_table, interval
from xai_core.views.words.phrases import MORE_CALLS, points_more_or_less

# The cheapest heatmap and its test.
_STEPS = (explaining("leave_one_out", "sentence"), deleting("leave_one_out", "sentence"))
_FIRST_ANSWERS = 5
_MOST_ANSWERS = 25


class DeletionTests(NamedTuple):
    """Of one method's heatmaps by one unit."""

    spec: ResultSpec
    results: list[SavedResult]
    comprehensiveness: Statistic
    above_chance: Statistic
    sufficiency: Statistic

    @property
    def title(self) -> str:
        return f"{METHODS[self.spec.method].title}, by {self.spec.unit}"


class FaithfulHeatmaps(Check):
    """Takes out what each heatmap ranks highest, and as many parts at random."""

    id = "faithfulness"
    title = "Are its heatmaps true to it?"
    chance = 0.001
    weight = 5

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        tested = _tested(evidence)
        for tests in tested:
            lead = tests.above_chance
            is_enough = lead.n >= _FIRST_ANSWERS
            state = state_of(
                is_flagged=is_enough and lead.is_below(0, self.chance / len(tested)),
                is_ruled_out=is_enough and lead.low > 0,
            )
            verdicts = {
                "flag": "mislead",
                "clear": "show what really moves the score",
                "undecided": "may or may not show what really moves the score",
            }
            advice = {"flag": "Use another method.", "undecided": MORE_CALLS}
            shown = [r for r in tests.results if r.response_id in evidence.in_view.unseen][:3]
            which = f" ({tests.title})" if len(tested) > 1 else ""
            yield self.finding(
                state,
                f"The heatmaps{which} {verdicts[state]}. Compared with text picked at random, "
                f"the highlighted text is worth {points_more_or_less(lead)}.",
                subject=tests.title,
                effect=lead,
                examples=tuple(Place(r.dimension_id, r.response_id) for r in shown),
                advice=advice.get(state, ""),
            )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        tested = _tested(evidence)
        yield from caveats_of(tally_of(result for tests in tested for result in tests.results))
        figures = {
            tests.title: {
                "Comprehensiveness": tests.comprehensiveness,
                "Above chance by": tests.above_chance,
                "Sufficiency": tests.sufficiency,
            }
            for tests in tested
        }
        shown = pd.DataFrame(
            {"Heatmap": title, "Candidates": row["Sufficiency"].n}
            | {measure: interval(figure) for measure, figure in row.items()}
            for title, row in figures.items()
        )
        named = ((f"{title}: {m}", f) for title, row in figures.items() for m, f in row.items())
        note = (
            "Comprehensiveness is the mean fall in score when the top parts are removed, and "
            "sufficiency the fall when only they are kept. Brackets hold 95% intervals."
        )
        yield Table("faithfulness", shown, figures_table("measure", named), note)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        rows = evidence.askable(allowance.seed)
        # A low score has little to lose, so it shows nothing.
        rows = rows[rows.score >= rows.groupby("dimension_id").score.transform("median")]
        sample = rows.drop_duplicates("candidate").head(_MOST_ANSWERS)
        tried = {r.response_id for r in evidence.records.results(_STEPS[-1], evidence.dimensions)}
        if len(tried) >= _FIRST_ANSWERS and "clear" in {f.state for f in self.findings(evidence)}:
            return []
        explained = evidence.records.results(_STEPS[0], evidence.dimensions)
        tried |= {result.response_id for result in explained if result.error}
        following = sample[~sample.response_id.isin(tried)].head(1)
        work = [piece for spec in _STEPS for piece in work_on(following, evidence.dimensions, spec)]
        work = still_to_do(work, evidence.records)
        # A heatmap without its test would tell nothing.
        return work if allowance.cost_of(work) <= allowance.left else []


@remembered
def _tested(evidence: Evidence) -> list[DeletionTests]:
    evidence.require_scorer("Its heatmaps")
    tested = []
    for spec, made in evidence.records.results_by_spec(
        _STEPS[-1].kind, evidence.dimensions
    ).items():
        results = evidence.unseen_results(made)
        checks = list(evidence.records.values(results, DeletionCheck))
        if checks and spec.method != EXPERTS:
            people = [evidence.unseen[result.response_id] for result, _ in checks]
            table = pd.DataFrame(check.model_dump() for _, check in checks)
            columns = [
                table.comprehensiveness,
                table.comprehensiveness - table.chance,
                table.sufficiency,
            ]
            figures = [student_mean(by_candidate(column, people)) for column in columns]
            tested.append(DeletionTests(spec, results, *figures))
    if not tested:
        raise XaiError("Whether its heatmaps are true to it was not tested yet. Run a review.")
    return tested
