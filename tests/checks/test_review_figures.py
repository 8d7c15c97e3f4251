"""Figures that decisions about people rest on, each against a known answer."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, selection_rate
from scipy.stats import fisher_exact
from sklearn.metrics import cohen_kappa_score

from tests.support.cohorts import (
    interview,
    interview_project,
    of_check,
    project_of,
    rubric_on,
    scored_elsewhere,
    with_judge,
)
from xai_core import Project, XaiError
from xai_core.metrics.fairness import Rate, chance_of_so_few

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GENDERS = ["Man"] * 40 + ["Woman"] * 40
TIED = [5] * 36 + [3] * 4 + [5] * 12 + [3] * 28


def finding_on(project, subject, check="groups"):
    findings = of_check(project.findings("GPT"), check)
    (row,) = findings[findings.subject == subject].itertuples()
    return row


def test_adverse_impact_is_found_where_the_median_is_the_top_score(tmp_path):
    project = project_of(scored_elsewhere(TIED, gender=GENDERS))
    women = finding_on(project, "gender: Woman")
    assert (women.state, women.effect) == ("flag", pytest.approx(1 / 3))
    mean = finding_on(project, "gender: Woman, average total")
    assert (mean.state, mean.effect) == ("flag", pytest.approx(-1.2))
    project.report("GPT", tmp_path / "report.html")
    first_page = (tmp_path / "report.html").read_text().partition("<main>")[2].partition("Sign-off")
    assert women.text in first_page[0]


@pytest.mark.parametrize("weights", [(0.4, 0.4, 0.2), (40, 40, 20), (1 / 3, 1 / 3, 1 / 6)])
def test_a_total_at_the_pass_mark_passes_whatever_the_weights_units(weights):
    scores = [3 if score == 5 else 2 for score in TIED]
    table = scored_elsewhere(scores, gender=GENDERS)
    project = project_of(pd.concat(table.assign(item=f"Q{n}") for n in range(3)))
    project.set_weights(items={f"Q{n}": weight for n, weight in enumerate(weights)})
    project.set_cut(3)
    assert finding_on(project, "gender: Woman").effect == pytest.approx(1 / 3)


def test_the_pass_mark_is_stored_travels_and_must_be_on_the_scale(tmp_path):
    project = project_of(scored_elsewhere([5] * 20 + [4] * 40 + [1] * 20, gender=GENDERS))
    project.set_cut(4)
    (tmp_path / "file").write_bytes(project.file.export())
    with (tmp_path / "file").open("rb") as file:
        Project.from_file(file)
    for name in (project.name, f"{project.name} (2)"):
        women = finding_on(Project.open(name), "gender: Woman")
        assert women.effect == 0.5 and "at the pass mark of 4" in women.text
    for wrong in (60, 0.5, float("nan"), "3", True):
        with pytest.raises(XaiError, match="pass mark"):
            project.set_cut(wrong)
    project.set_cut(None)
    assert finding_on(project, "pass mark", "decisions").state == "not tested"


def test_with_mixed_scales_the_pass_mark_is_in_percent():
    table = scored_elsewhere(TIED, gender=GENDERS)
    project = project_of(table.assign(item="Q1"))
    project.set_rubric(rubric_on((0, 10)), item="Q2")
    project.add_responses(table.assign(item="Q2", GPT=table.GPT * 2))
    assert set(project.totals("GPT").total) == {100, 55}
    project.set_cut(55)
    assert finding_on(project, "gender: Woman").effect == 1
    project.set_cut(60)
    assert finding_on(project, "gender: Woman").effect == pytest.approx(1 / 3)


@pytest.mark.parametrize("cut", [None, 4, 70])
def test_scores_of_0_to_100_are_not_held_to_the_raters_pass_mark(cut):
    levels = np.resize([1, 2, 3, 4, 5], 50)
    project = project_of(scored_elsewhere(levels * 20 - 10, **{"Rater 1": levels}))
    project.set_cut(cut)
    decisions = finding_on(project, "same decisions", "decisions")
    assert (decisions.effect, decisions.decisions_changed) == (1, 0)
    assert finding_on(project, "scale", "agreement").state == "flag"


@pytest.mark.parametrize("rated", [14, 10])
def test_without_a_pass_mark_a_harsh_judge_and_the_raters_each_pass_their_better_half(rated):
    # The judge has the raters' order, but for the two who stand on either side of the middle.
    by_raters = np.linspace(2, 5, 14)
    by_judge = np.linspace(1, 1.6, 14)[[0, 1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 11, 12, 13]]
    by_raters[: 14 - rated] = np.nan
    project = project_of(scored_elsewhere(by_judge, **{"Rater 1": by_raters}))
    text = finding_on(project, "same decisions", "decisions").text
    assert f"2 of {rated} candidates (1 passed by the judge alone, 1 by the raters alone)" in text


def test_a_trial_pass_mark_does_not_clear_a_judge_that_a_real_one_flags():
    by_raters = np.linspace(2, 5, 60)
    project = project_of(scored_elsewhere(by_raters / 2, **{"Rater 1": by_raters}))
    decisions = finding_on(project, "same decisions", "decisions")
    assert (decisions.state, decisions.decisions_changed) == ("undecided", 0)
    project.set_cut(3)
    assert finding_on(project, "same decisions", "decisions").state == "flag"


def test_a_trial_pass_mark_shows_no_figure_that_a_rounded_total_could_contradict():
    project = project_of(scored_elsewhere([1.284] * 50 + [1.281] * 30, gender=GENDERS))
    text = finding_on(project, "gender: Woman").text
    assert "trial pass mark" in text and "1.28" not in text


def test_every_two_group_columns_are_crossed_and_the_unknown_are_counted():
    rng = np.random.default_rng(0)
    gender = np.resize(["Woman", "Man"], 200)
    ethnicity = np.resize(["Black", "Black", "White", "White"], 200)
    scores = np.where((gender == "Woman") & (ethnicity == "Black"), 1, 5)
    others = {name: rng.choice(["A", "B"], 200) for name in ("age group", "region", "disability")}
    table = scored_elsewhere(scores, **others, gender=gender, ethnicity=ethnicity)
    table.loc[:6, "gender"] = ""
    project = project_of(table)
    crossed = finding_on(project, "ethnicity and gender")
    assert (crossed.state, crossed.effect) == ("flag", 0) and "Black, Woman" in crossed.text
    assert "7 candidates" in finding_on(project, "gender: not known").text


@pytest.mark.parametrize("seed", range(4))
def test_impact_ratios_equal_fairlearns_on_tied_whole_numbers(seed):
    rng = np.random.default_rng(seed)
    groups = rng.choice(["A", "B", "C", "D"], 160)
    scores = rng.integers(1, 6, 160)
    project = project_of(scored_elsewhere(scores, ethnicity=groups))
    project.set_cut(cut := int(rng.integers(2, 6)))
    passes = scores >= cut
    frame = MetricFrame(
        metrics=selection_rate, y_true=passes, y_pred=passes, sensitive_features=groups
    )
    findings = of_check(project.findings("GPT"), "groups").set_index("subject")
    ratios = findings.effect.reindex([f"ethnicity: {name}" for name in "ABCD"]).fillna(1)
    assert list(ratios) == pytest.approx(list(frame.by_group / frame.group_max()))
    assert ratios.min() == pytest.approx(frame.ratio())


def test_the_chance_of_a_low_rate_is_fishers():
    theirs = fisher_exact([[3, 6], [40, 31]], alternative="less").pvalue
    assert chance_of_so_few(Rate(3, 9), Rate(40, 71)) == pytest.approx(theirs)


def test_a_small_group_is_not_flagged_for_anothers_gap():
    scores = [*TIED, 5, 5, 5, 5, 5, 3, 3, 3, 3]
    project = project_of(scored_elsewhere(scores, gender=[*GENDERS, *["Non-binary"] * 9]))
    assert finding_on(project, "gender: Woman").state == "flag"
    assert finding_on(project, "gender: Non-binary").state == "undecided"


@pytest.mark.parametrize("levels", [(1, 2, 3, 4, 5), (1, 5), (10, 20, 30, 40, 50), (10, 50)])
@pytest.mark.parametrize("has_a_half", [False, True])
def test_a_step_is_one_level_of_the_rubric(levels, has_a_half):
    step = levels[0]
    ratings = np.resize([1.0, 2, 3, 4], 20)
    scores = ratings + 1
    ratings[0] += 0.5 * has_a_half
    table = scored_elsewhere(scores * step, **{"Rater 1": ratings * step})
    row = project_of(table, rubric_on(levels)).agreement("GPT").iloc[0]
    assert (row.adjacent, row.all_raters_adjacent) == (1, 1)
    assert row.exact <= 0.05


def test_raters_who_use_halves_keep_them():
    ratings = np.resize([1, 1.5, 2, 2.5, 3, 3.5, 4], 28)
    row = (
        project_of(scored_elsewhere(ratings + 0.5, **{"Rater 1": ratings})).agreement("GPT").iloc[0]
    )
    assert (row.exact, row.adjacent) == (0, 1)


def test_on_two_levels_adjacent_agreement_is_undefined():
    ratings = np.resize([0, 1], 20)
    table = scored_elsewhere(1 - ratings, **{"Rater 1": ratings})
    assert np.isnan(project_of(table, rubric_on((0, 1))).agreement("GPT").adjacent[0])


@pytest.mark.parametrize(("code", "factor"), [(-1, 1), (0, 1), (99, 1), (-999, 1), (-1, 20)])
@pytest.mark.parametrize("failures", [1, 10])
def test_a_failure_code_is_no_score(code, factor, failures):
    ratings = np.resize([1, 2, 3, 4, 5], 50)
    scores = ratings * factor
    scores[:failures] = code
    project = project_of(scored_elsewhere(scores, **{"Rater 1": ratings}))
    row = project.agreement("GPT").iloc[0]
    assert (row.r, row.n, row.failed + row.unscored) == (pytest.approx(1), 50 - failures, failures)
    assert project.totals("GPT").total.isna().sum() == failures
    assert project.scores("GPT").error[0]


def test_a_column_from_0_to_4_keeps_its_zeros():
    ratings = np.resize([1, 2, 3, 4, 5], 50)
    project = project_of(scored_elsewhere(ratings - 1, **{"Rater 1": ratings}))
    assert project.agreement("GPT").n[0] == 50


def test_flags_use_all_raters_and_the_first_raters_figures_keep_their_names():
    rng = np.random.default_rng(0)
    scores = rng.integers(1, 6, 80)
    raters = {"Rater 1": scores, "Rater 2": rng.integers(1, 6, 80)}
    rows = [
        project_of(scored_elsewhere(scores, **dict(order))).agreement("GPT").iloc[0]
        for order in (raters.items(), reversed(raters.items()))
    ]
    pooled = cohen_kappa_score(
        np.tile(scores, 2), np.concatenate([*raters.values()]), weights="quadratic"
    )
    second = cohen_kappa_score(scores, raters["Rater 2"], weights="quadratic")
    assert [row.qwk for row in rows] == pytest.approx([1, second])
    assert [row.all_raters_qwk for row in rows] == pytest.approx([pooled] * 2)
    assert rows[0]["flags"] == rows[1]["flags"] and "QWK" in rows[0]["flags"]


def test_a_total_is_over_the_questions_that_were_asked():
    project = project_of(
        pd.DataFrame(
            {"candidate": ["a", "b"], "Q1 answer": ["One.", "Two."], "Q2 answer": ["Three.", ""]}
            | {"Q1 GPT": [2, 4], "Q2 GPT": [4, None]}
        )
    )
    project.add_responses(
        pd.DataFrame(
            {"candidate": ["c"], "Q1 answer": ["Four."], "Q3 answer": ["Five."]}
            | {"Q1 GPT": [1], "Q3 GPT": [2]}
        )
    )
    np.testing.assert_equal(project.totals("GPT").total.to_numpy(), [3, np.nan, 1.5])


def test_a_question_with_another_scale_is_not_dropped_from_totals():
    table = scored_elsewhere([1, 2, 3, 4, 5])
    project = project_of(pd.concat([table.assign(item="Q1"), table.assign(item="Q2")]))
    project.set_rubric(rubric_on((0, 10)), item="Q2")
    assert project.totals("GPT").total.isna().all()
    assert "5 of 5 candidates" in finding_on(project, "no total", "decisions").text


def test_with_every_weight_at_0_nobody_has_a_total():
    project = project_of(scored_elsewhere([1, 2, 3, 4, 5], item="Q1"))
    project.set_weights(items={"Q1": 0})
    with pytest.warns(UserWarning, match="Every weight is 0"):
        totals = project.totals("GPT")
    assert len(totals) == 5 and totals.total.isna().all()
    assert "every weight is 0" in finding_on(project, "no total", "decisions").text


def flawed(seed):
    """With flags of several kinds to hold on to."""
    long = with_judge(interview(seed, 60), seed, halo=0.6, squeeze=0.7)
    long["GPT"] = (long.GPT - (long.gender == "Woman")).clip(1)
    long["score"] = (long.score - (long.rater == "Bo") * (long.item == "Q1")).clip(1)
    return long


def figures_of(project):
    keys = ["check", "item", "dimension", "subject"]
    findings = project.findings("GPT").set_index(keys).sort_index()
    agreement = project.agreement("GPT").set_index(["item", "dimension"]).sort_index()
    with_all_raters = agreement.filter(regex="all_raters|between|prmse|flags")
    return findings, with_all_raters, project.totals("GPT").set_index("candidate").sort_index()


@pytest.mark.parametrize("seed", range(3))
def test_nothing_depends_on_the_order_of_rows_raters_and_columns_or_the_weights_units(seed):
    long = flawed(seed)
    plain = interview_project(long)
    plain.set_weights(items={"Q1": 0.3, "Q2": 0.7}, dimensions={"Care": 0.1})
    rng = np.random.default_rng(seed)
    shuffled = long.sample(frac=1, random_state=seed).sort_values("rater", ascending=False)
    other = project_of(
        shuffled[rng.permutation(long.columns)], rubric_on(competencies=long.dimension.unique())
    )
    other.set_weights(
        items={"Q1": 30, "Q2": 70}, dimensions={"Care": 3, "Planning": 30, "Teamwork": 30}
    )
    expected = figures_of(plain)
    assert len(set(expected[0][expected[0].state == "flag"].index.get_level_values("check"))) >= 4
    for ours, theirs in zip(figures_of(other), expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-7)


@pytest.mark.parametrize(("factor", "shift"), [(10, 0), (1, -1), (25, -25), (0.5, 2)])
def test_nothing_depends_on_a_linear_change_of_scale(factor, shift):
    long = flawed(3)
    plain = interview_project(long)
    plain.set_cut(2.5)
    moved = long.assign(score=long.score * factor + shift, GPT=long.GPT * factor + shift)
    levels = np.arange(1, 6) * factor + shift
    other = project_of(moved, rubric_on(levels, long.dimension.unique()))
    other.set_cut(2.5 * factor + shift)
    findings, agreement, totals = figures_of(other)
    expected_findings, expected_agreement, expected_totals = figures_of(plain)
    pd.testing.assert_series_equal(findings.state, expected_findings.state)
    # A group's gap from the raters is said in points, but its effect is in SDs.
    in_sds = findings.index.get_level_values("subject").str.endswith(", against the raters")
    in_points = findings.text.str.contains(" points") & ~in_sds
    numbers = ["effect", "low", "high"]
    findings.loc[in_points, numbers] /= factor
    pd.testing.assert_frame_equal(findings[numbers], expected_findings[numbers], atol=1e-7)
    pd.testing.assert_frame_equal(agreement, expected_agreement, atol=1e-7)
    pd.testing.assert_frame_equal((totals - shift) / factor, expected_totals, atol=1e-7)
