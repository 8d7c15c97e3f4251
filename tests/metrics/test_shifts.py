import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import ttest_1samp

from xai_core.metrics.factorial import fit_effects
from xai_core.metrics.shifts import mean_shift, spread_within


def test_with_one_pair_a_candidate_and_wording_it_is_students_interval():
    values = np.random.default_rng(0).normal(0.3, 1, 15)
    shift = mean_shift(values, range(15), range(15))
    oracle = ttest_1samp(values, 0, alternative="greater")
    assert shift.interval()[1:3] == pytest.approx(ttest_1samp(values, 0).confidence_interval())
    assert shift.p_value(1, 0) == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize(("by_candidate", "by_wording"), [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_the_interval_covers_new_candidates_and_new_wordings(by_candidate, by_wording):
    rng = np.random.default_rng(1)
    candidates = np.arange(90) % 30
    covered = []
    for _ in range(500):
        wordings = rng.permutation(90) % 10
        values = rng.normal(0, 0.5, 90) + by_candidate * rng.normal(size=30)[candidates]
        values += by_wording * rng.normal(size=10)[wordings]
        covered.append(not mean_shift(values, candidates, wordings).interval().excludes_zero)
    assert 0.92 < np.mean(covered) < 0.99


def test_equal_whole_numbers_leave_a_margin_and_one_candidate_leaves_no_figure():
    assert mean_shift([0] * 8, range(8), range(8), step=1).interval().high > 0.3
    assert mean_shift([1, 2, 3], ["a"] * 3, range(3)) is None


def test_effects_are_those_of_a_regression_with_a_dummy_for_each_answer():
    rng = np.random.default_rng(2)
    holds = (rng.random((120, 6)) < 0.3).astype(float)
    answers = np.arange(120) % 8
    scores = holds @ np.arange(6) + answers + rng.normal(size=120)
    oracle = sm.OLS(scores, np.hstack([holds, np.eye(8)[answers]])).fit()
    fit = fit_effects(holds, scores, answers)
    assert fit.effects == pytest.approx(oracle.params[:6], abs=1e-5)
    errors = np.sqrt(fit.unit_variances * np.mean(fit.residuals**2))
    assert errors == pytest.approx(oracle.bse[:6], abs=1e-5)
    assert fit_effects(holds[:20], scores[:20], answers[:20]) is None


@pytest.mark.parametrize("spread", [0, 0.15, 0.4])
def test_the_spread_within_groups_is_found_though_doubtful_things_are_measured_more(spread):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(300), 15)
    truths = rng.normal(0, 1, 300)[groups] * 0.1 + rng.normal(0, spread, len(groups))
    draws = truths[:, None] + rng.normal(0, 0.5, (len(groups), 8))
    is_doubtful = np.abs(draws[:, :2].mean(axis=1)) > 0.3
    counts = np.where(is_doubtful, 8, 2)
    means = np.where(is_doubtful, draws.mean(axis=1), draws[:, :2].mean(axis=1))
    assert spread_within(means, 0.25 / counts, groups) ** 0.5 == pytest.approx(spread, abs=0.04)
