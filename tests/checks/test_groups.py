import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from tests.conftest import RUBRIC
from tests.support import interviews
from tests.support.projects import answers, finding_on, flags_in
from xai_core import Project, Rubric


def project_from(table, rubric, name="Groups", **by_item):
    project = Project.open(name, create=True)
    project.set_rubric(Rubric.from_text(rubric))
    for item, text in by_item.items():
        project.set_rubric(Rubric.from_text(text), item=item)
    project.add_responses(table)
    return project


def judged(candidates, items):
    long = interviews.long_table(candidates, items)
    return long.assign(gpt=list(map(interviews.judged, long.answer, long.dimension)))


def test_six_people_with_five_answers_are_six():
    findings = project_from(judged(12, 5), interviews.RUBRIC).findings("gpt")
    # Of pass rates, of mean totals, and against the raters.
    assert list(findings.candidates[findings.check == "groups"]) == [6, 6, 6]


def test_three_people_with_five_answers_are_too_few_to_judge():
    findings = project_from(judged(6, 5), interviews.RUBRIC).findings("gpt")
    assert list(findings.state[findings.check == "groups"]) == ["not tested"]


def test_the_difference_is_from_the_mean_of_all_raters():
    long = judged(40, 2)
    kinder = (long.rater == "Rater 2") & (long.gender == "Woman")
    long["score"] = np.minimum(5, long.score + 2 * kinder)
    findings = project_from(long, interviews.RUBRIC).findings("gpt")
    means = long.groupby(["gender", "candidate"])[["gpt", "score"]].mean().apply(zscore, ddof=1)
    expected = pd.Series(means.gpt - means.score, means.index).groupby("gender").mean().to_dict()
    women = finding_on(findings, "groups", "gender: Woman, against the raters")
    assert (women.state, women.effect) == ("flag", pytest.approx(expected["Woman"]))
    assert expected["Woman"] < -0.3
    # The raters' totals, given the scorer's mean and spread, against the scorer's own.
    totals = long.groupby(["gender", "candidate"]).gpt.mean()
    shortfalls = totals.mean() + totals.std() * means.score - totals
    points_less = shortfalls["Woman"].mean() - shortfalls["Man"].mean()
    assert f"is {points_less:.2f} points harder on them than on the other candidates" in women.text


def test_items_on_different_scales_are_never_pooled():
    # Each group tops one item. Pooled points would make the men pass and the women fail.
    rows = [
        (n, gender, item, "Some words.", score + n / 100)
        for n, gender in enumerate(["Woman", "Man"] * 10)
        for item, score in {"Woman": {"Q1": 4, "Q2": 10}, "Man": {"Q1": 1, "Q2": 60}}[
            gender
        ].items()
    ]
    table = pd.DataFrame(rows, columns=["id", "gender", "item", "answer", "gpt"])
    findings = project_from(table, RUBRIC, Q2="100 = Good.\n0 = Bad.").findings("gpt")
    men = finding_on(findings, "groups", "gender: Man")
    assert (men.state, men.effect) == ("flag", 0)
    assert "0 of 10 against 10 of 10" in men.text


@pytest.mark.parametrize(("gap", "is_flagged"), [(0, False), (2, True)])
def test_the_reports_first_page_flags_what_groups_flags(gap, is_flagged, tmp_path):
    rows = [(n, "AB"[n % 2], f"Text {n}.", 1 + n // 20 + gap * (n % 2)) for n in range(40)]
    project = project_from(pd.DataFrame(rows, columns=["id", "group", "answer", "gpt"]), RUBRIC)
    flags = project.findings("gpt").query("check == 'groups' and state == 'flag'")
    assert bool(len(flags)) == is_flagged
    project.report("gpt", tmp_path / "report.html")
    flagged = flags_in((tmp_path / "report.html").read_text("utf-8"))
    assert ("Does it treat groups alike?" in flagged) == is_flagged
    assert all(text in flagged for text in flags.text)


def test_impact_ratios_on_a_case_worked_by_hand():
    def findings_with(copies):
        scores = ([5] * 10 + [1] * 10 + [5] * 5 + [1] * 15) * copies + [5, 5, 1]
        groups = (["a"] * 20 + ["b"] * 20) * copies + ["tiny", "tiny", ""]
        table = answers(*(f"Text {n}." for n in range(len(scores))))
        project = project_from(table.assign(group=groups, gpt=scores), RUBRIC, f"{copies} copies")
        project.set_cut(3)
        return project.findings("gpt")

    # 10 of 20 against 5 of 20 is p = 0.19 by Fisher's test, and 40 of 80 against 20 is p = 0.002.
    few = findings_with(1)
    for findings, state in ((few, "undecided"), (findings_with(4), "flag")):
        behind = finding_on(findings, "groups", "group: b")
        assert (behind.state, behind.effect) == (state, 0.5)
    assert "“tiny”" in finding_on(few, "groups", "group: small groups").text
    assert "1 candidate is" in finding_on(few, "groups", "group: not known").text
