import numpy as np
import pingouin
import pytest

from tests.support import cohorts, revisable
from tests.support.projects import evidence_named, finding_on
from xai_core import Project, Rubric
from xai_core.checks.groups.figures import groupings_of
from xai_core.checks.raters import raters_icc
from xai_core.projects import Evaluation

WEIGHTS = {"Q1": 2, "Q2": 1, "Q3": 1}


def judged_project(long, **weights):
    """And the rows of its imported scorer, which is one rater with noise added."""
    machine = long[long.rater == "Ann"].assign(rater="GPT")
    noise = np.random.default_rng(0).integers(-1, 2, len(machine))
    machine["score"] = (machine.score + noise).clip(1, 5)
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(revisable.interviews.RUBRIC))
    project.add_responses(long)
    project.add_responses(machine)
    project.set_weights(items=weights)
    project.set_cut(3)
    return project, machine


def parts(rows, by="candidate"):
    return rows.pivot_table("score", by, "item") * list(WEIGHTS.values()) / 4


def passes(rows):
    return parts(rows).sum(axis=1).round(10) >= 3


def test_figures_on_totals_equal_those_worked_out_by_hand():
    long = revisable.long_table(40, 3)
    project, machine = judged_project(long, **WEIGHTS)
    findings = project.findings("GPT")
    alpha, _ = pingouin.cronbach_alpha(parts(machine))
    assert finding_on(findings, "questions", "reliability").effect == pytest.approx(alpha)

    by_rater = parts(long, ["candidate", "rater"]).sum(axis=1).reset_index(name="total")
    theirs = pingouin.intraclass_corr(by_rater, "candidate", "rater", "total").ICC[1]
    kind, icc = raters_icc(evidence_named(project, "GPT"))
    assert (kind, icc.value) == ("ICC(2,1)", pytest.approx(theirs))

    decisions = finding_on(findings, "decisions", "same decisions")
    assert f"({sum(passes(machine) & ~passes(long))} passed by the judge alone" in decisions.text
    assert decisions.decisions_changed == sum(passes(machine) != passes(long))


def test_crossed_groups_pass_at_the_rates_worked_out_by_hand():
    long = revisable.long_table(40, 3)
    project, machine = judged_project(long, **WEIGHTS)
    people = long.groupby("candidate")[["gender", "region"]].first()
    rates = passes(machine).groupby(people.gender + ", " + people.region).agg(["mean", "size"])
    ratios = rates["mean"] / rates["mean"][rates["size"] >= 10].max()
    crossed = groupings_of(evidence_named(project, "GPT"))[-1]
    assert [crossed.ratio_of(group).value for group in crossed.groups] == pytest.approx([*ratios])
    assert [group.size for group in crossed.groups] == list(rates["size"])
    lowest = finding_on(project.findings("GPT"), "groups", "gender and region")
    assert lowest.effect == pytest.approx(ratios.min())


def test_a_pool_of_raters_gets_the_one_way_icc():
    long = revisable.long_table(20, 2)
    long["rater"] = long.rater.where(long.rater == "Ann", "Second " + long.candidate.str[-1])
    project, _ = judged_project(long)
    assert raters_icc(evidence_named(project, "GPT"))[0] == "ICC(1,1)"


def test_a_second_look_without_a_promise_lists_the_nearest_however_many_tie():
    project = cohorts.project_of(cohorts.scored_elsewhere([2, 3] * 6 + [1, 5] * 4))
    project.set_cut(3)
    look = Evaluation(evidence_named(project, "GPT")).second_look()
    assert look.promised is None and sorted(look.candidates.total) == [2] * 6 + [3] * 6
