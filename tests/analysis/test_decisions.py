import numpy as np
import pingouin
import pytest

from tests.support import revisable
from xai_core import Project, Rubric
from xai_core.analysis.decisions import dependability
from xai_core.analysis.groups import compare_groups
from xai_core.projects.evidence import evidence_on, interview_of


def evidence_of(long, **weights):
    machine = long[long.rater == "Ann"].assign(rater="GPT")
    machine["score"] = (
        machine.score + np.random.default_rng(0).integers(-1, 2, len(machine))
    ).clip(1, 5)
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(revisable.interviews.RUBRIC))
    project.add_responses(long)
    project.add_responses(machine)
    project.set_weights(items=weights)
    return evidence_on(interview_of(project.id), "GPT", cut=3.0), machine


def test_figures_on_totals_equal_those_worked_out_by_hand():
    long, weights = revisable.long_table(40, 3), {"Q1": 2, "Q2": 1, "Q3": 1}
    evidence, machine = evidence_of(long, **weights)

    def parts(rows, by="candidate"):
        return rows.pivot_table("score", by, "item") * list(weights.values()) / 4

    found, totals = dependability(evidence), parts(machine).sum(axis=1).round(10)
    assert found.reliability["Scorer"][0].value == pytest.approx(
        pingouin.cronbach_alpha(parts(machine))[0]
    )
    by_rater = parts(long, ["candidate", "rater"]).sum(axis=1).reset_index(name="total")
    theirs = pingouin.intraclass_corr(by_rater, "candidate", "rater", "total").ICC[1]
    assert (found.raters_icc[0], found.raters_icc[1].value) == ("ICC(2,1)", pytest.approx(theirs))
    assert found.decisions.counts[1, 0] == sum(
        (totals > 3) & ~(parts(long).sum(axis=1).round(10) > 3)
    )

    people = long.groupby("candidate")[["gender", "region"]].first()
    rates = (totals > 3).groupby(people.gender + ", " + people.region).agg(["mean", "size"])
    crossed = compare_groups(evidence)[0].by_column["gender crossed with region"]
    highest = rates["mean"][rates["size"] >= 10].max()
    assert [g.impact_ratio.value for g in crossed] == pytest.approx(list(rates["mean"] / highest))
    assert ["small group" in g.flags for g in crossed] == list(rates["size"] < 10)


def test_a_pool_of_raters_gets_the_one_way_icc():
    long = revisable.long_table(20, 2)
    long["rater"] = long.rater.where(long.rater == "Ann", "Second " + long.candidate.str[-1])
    assert dependability(evidence_of(long)[0]).raters_icc[0] == "ICC(1,1)"
