"""Change over the months, and whether the scorer or the candidates are why."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.cohorts import of_check, project_of, scored_elsewhere
from tests.support.months import ChangingJudge, as_imported, judged, month_of, year_of_interviews
from tests.support.projects import evidence_named
from tests.support.scripted_server import ScriptedServer, reply
from xai_core.data.findings import findings_table
from xai_core.metrics.stretches import Stretch, change_in, slope_bounds
from xai_core.projects import Evaluation, Plan, ProjectScorer
from xai_core.scorers.pool import ScorerPool

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


def evaluation_of(table, **choices):
    return Evaluation(evidence_named(project_of(as_imported(table, **choices)), "GPT"))


def drift_in(evaluation):
    return findings_table(evaluation.findings_of("drift")).set_index("subject")


def tables_in(evaluation):
    return {block.name: block for block in evaluation.section("drift")}


@pytest.mark.parametrize("columns", [{}, {"date": "2026-03-04"}])
def test_without_two_periods_nothing_is_tested(columns):
    findings = project_of(scored_elsewhere([1, 2, 3, 4, 5] * 6, **columns)).findings("GPT")
    assert list(of_check(findings, "drift").state) == ["not tested"]
    assert list(of_check(findings, "outcomes").state) == ["not tested"]


def test_a_steady_judge_is_clear_only_on_enough_candidates():
    many = drift_in(evaluation_of(judged(year_of_interviews(0, 60), 0)))
    assert set(many.state[["totals", "against the raters", "agreement"]]) == {"clear"}
    few = drift_in(evaluation_of(judged(year_of_interviews(0, 3), 0)))
    assert few.state["totals"] == "undecided" and "flag" not in {*few.state, *many.state}


def test_a_kinder_judge_is_dated_and_measured():
    year = year_of_interviews(1)
    year = judged(year, 1, 0.5 * (month_of(year) >= 7))
    evaluation = evaluation_of(year)
    findings = drift_in(evaluation)
    moved = findings.loc["against the raters"]
    assert moved.state == "flag" and "from July 2026 on" in moved.text
    # Less than half a point, as no score goes above 5.
    truth = (year.GPT - judged(year, 1).GPT)[month_of(year) >= 7].mean()
    assert moved.low < truth < moved.high
    assert findings.state["totals"] == "flag"

    totals = year.groupby([month_of(year), "candidate"]).GPT.mean()
    by_month = tables_in(evaluation)["drift"].data
    assert list(by_month["mean total"]) == pytest.approx(list(totals.groupby(level=0).mean()))
    assert list(by_month.candidates) == [40] * 12


def test_better_candidates_are_no_fault_of_a_judge_that_squeezes_the_scale():
    year = judged(year_of_interviews(2, 60, candidates_gain=0.6), 2, squeeze=0.7)
    findings = drift_in(evaluation_of(year))
    assert "flag" not in set(findings.state)
    assert "candidates" in findings.text["totals"] and findings.effect["totals"] > 0.25
    without_raters = drift_in(evaluation_of(year, raters=False)).loc["totals"]
    assert without_raters.state == "flag"
    assert "may be the judge or the candidates" in without_raters.text


def test_a_noisier_judge_and_a_widening_gap_are_found():
    year = year_of_interviews(3, 60)
    is_late = month_of(year) >= 7
    noisier = drift_in(evaluation_of(judged(year, 3, noise=0.5 + 0.8 * is_late)))
    assert noisier.state["agreement"] == "flag"
    harsher = drift_in(evaluation_of(judged(year, 3, -0.9 * (is_late & (year.gender == "Woman")))))
    assert harsher.state["groups"] == "flag" and "“Woman”" in harsher.text["groups"]


@pytest.mark.parametrize(
    "order",
    [["Wave 2", "Wave 10", "Wave 11"], ["Autumn 2025", "Spring 2026", "Autumn 2026"]],
)
def test_batches_are_in_the_order_of_time_and_the_undated_are_counted(order):
    batches = [*np.repeat(order[::-1], 15), "", ""]
    table = scored_elsewhere([1 + n % 5 for n in range(47)], Batch=batches)
    evaluation = Evaluation(evidence_named(project_of(table), "GPT"))
    assert list(tables_in(evaluation)["drift"].data.batch) == order
    assert "the 2 without a date" in drift_in(evaluation).text["no date"]


def test_an_anonymous_report_has_no_month_of_a_few():
    year = judged(year_of_interviews(4, 30, months=3), 4)
    year.loc[year.candidate == "C0000", "Interview date"] = "2025-12-01"
    evaluation = evaluation_of(year)
    assert "December 2025" in str(evaluation.report().tables()["drift"])
    parts = evaluation.report(anonymous=True).parts
    assert [part.blocks for part in parts if part.title.endswith("over time?")] == [[]]


@pytest.mark.parametrize(("shift", "gain"), [(0.7, 0), (0, 0.9)])
def test_rescoring_tells_a_changed_judge_from_changed_candidates(shift, gain):
    """Through an API, whose paid replies are kept, at three looks."""
    judge = ChangingJudge(5)
    year = as_imported(year_of_interviews(5, 60, 1, candidates_gain=gain), raters=False)
    asked = []

    def script(body):
        asked.append(body["messages"][-1]["content"])
        return reply(str(judge.score(asked[-1])))

    def look():
        scorer = ProjectScorer(project.scorers.all()[0])
        project.score("v1")
        start = len(asked)
        scorer.run(Plan(budget=400, checks=("drift",)), ScorerPool())
        return drift_in(Evaluation(evidence_named(project, "v1"))), set(asked[start:])

    with ScriptedServer(script) as server:
        project = project_of(year[month_of(year).isin([5, 6])])
        project.add_scorer("v1", "openai:j", base_url=server.url, concurrency=1)
        before, first_set = look()
        assert len(first_set) == 120 and "flag" not in set(before.state)
        assert look()[1] == set()

        judge.shift = shift
        project.add_responses(year[month_of(year) == 7])
        outdated = drift_in(Evaluation(evidence_named(project, "v1")))
        assert outdated.state["rescoring"] == "undecided"
        after, second_set = look()

    assert len(first_set & second_set) >= 80
    if shift:
        rescored = after.loc["rescoring"]
        assert rescored.state == "flag" and "up to June 2026" in rescored.text
        assert rescored.effect == pytest.approx(shift, abs=0.2)
    else:
        assert "flag" not in set(after.state)
        assert "candidates" in after.text["totals"] and after.low["totals"] > 0.3


def test_a_change_has_the_wider_of_scipys_intervals():
    rng = np.random.default_rng(0)
    periods = rng.integers(0, 4, 90)
    values = rng.normal(periods >= 3, 1 + periods)
    sides = values[periods >= 3], values[periods < 3]
    lows = [stats.ttest_ind(*sides, equal_var=e).confidence_interval().low for e in (True, False)]
    assert change_in(Stretch(3, 3), values, periods).low == pytest.approx(min(lows))


@pytest.mark.parametrize("slope", [0.5, 1, 20])
def test_the_true_slope_lies_within_its_bounds(slope):
    rng = np.random.default_rng(1)
    periods = pd.Series(rng.integers(0, 6, 2000))
    truth = rng.normal(periods / 3, 1)
    scorer = slope * rng.normal(truth + (periods > 2), 0.5)
    low, high = slope_bounds(scorer, rng.normal(truth, 0.5), periods)
    assert (low / slope, high / slope) == pytest.approx((0.8, 1.25), abs=0.05)
