import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from tests.conftest import RUBRIC
from tests.support import interviews
from xai_core import Project, Rubric
from xai_core.analysis.groups import compare_groups
from xai_core.projects.dossier import dossier_of
from xai_core.projects.evidence import evidence_on, interview_of
from xai_core.views.first_page import status_of
from xai_core.views.report import sections_of


def evidence_from(table, rubric, **own):
    project = Project.open("Groups", create=True)
    project.set_rubric(Rubric.from_text(rubric))
    for item, text in own.items():
        project.set_rubric(Rubric.from_text(text), item=item)
    project.add_responses(table)
    return evidence_on(interview_of(project.id), "gpt")


def judged(candidates, items):
    long = interviews.long_table(candidates, items)
    return long.assign(gpt=list(map(interviews.judged, long.answer, long.dimension)))


def test_three_people_with_five_answers_are_three():
    (found,) = compare_groups(evidence_from(judged(6, 5), interviews.RUBRIC))
    assert [(g.size, g.difference.n, g.impact_ratio.n) for g in found.by_column["gender"]] == [
        (3, 3, 3)
    ] * 2


def test_the_difference_is_from_the_mean_of_all_raters():
    long = judged(40, 2)
    kinder = (long.rater == "Rater 2") & (long.gender == "Woman")
    long["score"] = np.minimum(5, long.score + 2 * kinder)
    (found,) = compare_groups(evidence_from(long, interviews.RUBRIC))
    means = long.groupby(["gender", "candidate"])[["gpt", "score"]].mean().apply(zscore, ddof=1)
    expected = pd.Series(means.gpt - means.score, means.index).groupby("gender").mean().to_dict()
    assert {g.name: g.difference.value for g in found.by_column["gender"]} == pytest.approx(
        expected
    )
    assert expected["Woman"] < -0.3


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
    found = compare_groups(evidence_from(table, RUBRIC, Q2="100 = Good.\n0 = Bad."))
    shares = {f.scope: {g.name: g.share_above for g in f.by_column["gender"]} for f in found}
    assert shares.pop("the total, in percent") == {"Man": 0, "Woman": 1}
    assert shares == {"Q1, Overall": {"Man": 0, "Woman": 1}, "Q2, Overall": {"Man": 1, "Woman": 0}}


@pytest.mark.parametrize(("gap", "status"), [(0, ""), (2, "Flagged")])
def test_the_reports_summary_flags_what_groups_flags(gap, status):
    rows = [(n, "AB"[n % 2], f"Text {n}.", 1 + n // 20 + gap * (n % 2)) for n in range(40)]
    evidence = evidence_from(pd.DataFrame(rows, columns=["id", "group", "answer", "gpt"]), RUBRIC)
    assert status_of(sections_of(dossier_of(evidence))["Groups"]) == status
