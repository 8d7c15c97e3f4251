import numpy as np
import pandas as pd
import pytest

from tests.support.projects import evidence_named
from xai_core import Project, Rubric
from xai_core.views.report.candidate_tables import totals_table

TWO = "Care\n5 = Listens.\n1 = Ignores.\n\nSpeed\n{high} = Acts at once.\n1 = Waits."
COLUMNS = ["id", "Q1", "Q2", "Q1 Care GPT", "Q1 Speed GPT", "Q2 Care GPT", "Q2 Speed GPT"]
ROWS = [
    ["full", "I said so.", "I did so.", 5, 1, 2, 4],
    ["skipped", "I said no.", "", 3, 3, None, None],
    ["unscored", "I said yes.", "I did not.", 4, 2, 1, None],
]


def project_with(high=5):
    project = Project.open("Totals", create=True)
    project.set_rubric(Rubric.from_text(TWO.format(high=high)))
    project.add_responses(pd.DataFrame(ROWS, columns=COLUMNS))
    return project


def test_weighted_totals_on_a_case_worked_by_hand():
    project = project_with()
    assert project.totals("GPT").iloc[0].tolist() == ["full", 3, 3.5, 2.5]
    project.set_weights(items={"q2": 2}, dimensions={"Care": 3})
    totals = project.totals("GPT").set_index("candidate")
    assert list(totals) == ["total", "Care", "Speed"]
    expected = [[(3 * 5 + 1 + 6 * 2 + 2 * 4) / 12, 3, 3], [np.nan] * 3, [np.nan, 2, np.nan]]
    np.testing.assert_allclose(totals, expected)
    project.set_weights(items={"Q2": 0})
    assert project.totals("GPT").total.tolist() == [4, 3, 3.5]


def test_what_is_missing_is_named():
    table = totals_table(evidence_named(project_with(), "GPT"))
    assert table.missing.tolist() == ["", "no answer to “Q2”", "no score for “Q2”"]


def test_different_scales_meet_only_as_percentages():
    with pytest.warns(match="as a percentage of their scale.*“total”"):
        totals = project_with(high=11).totals("GPT")
    assert totals.iloc[0].tolist() == ["full", (100 + 0 + 25 + 30) / 4, 3.5, 2.5]
