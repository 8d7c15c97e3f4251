from itertools import permutations

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

from xai_core.metrics.plausibility import MEASURES, Consensus, ExpertPanel, chance, measures
from xai_core.metrics.rater_agreement import krippendorff_alpha, pairwise

seeds = st.integers(0, 10_000)


def one_segment(units):
    return np.arange(units) > 0


def reference(weights):
    return Consensus.of(np.array([weights], dtype=float), one_segment(len(weights)))


def named(numbers):
    return dict(zip(MEASURES, numbers, strict=True))


@given(seeds)
def test_measures_match_scikit_learn_and_scipy_with_ties(seed):
    rng = np.random.default_rng(seed)
    values = np.r_[0, 1, rng.integers(0, 5, 12)].astype(float)
    weights = np.r_[0, 1, rng.integers(0, 3, 12)]
    found = named(measures(values, reference(weights), 3))
    assert found["Average precision"] == pytest.approx(average_precision_score(weights > 0, values))
    assert found["Spearman"] == pytest.approx(stats.spearmanr(values, weights)[0])
    assert found["Pearson"] == pytest.approx(stats.pearsonr(values, weights)[0])
    assert found["Kendall's tau-b"] == pytest.approx(stats.kendalltau(values, weights)[0])


def test_a_case_worked_by_hand():
    # The top four are 0, 1, 4 and 7. The expert marked 0-2 and 4-6 in two spans.
    values = np.array([9, 8, 1, 0, 7, 2, 0.5, 6])
    found = named(measures(values, reference([1, 1, 1, 0, 1, 1, 1, 0]), 4))
    assert found["Top-k precision"] == pytest.approx(5 / 6)
    assert found["Token F1"] == pytest.approx(2 * 3 / (4 + 6))
    assert found["Span IOU F1"] == pytest.approx(2 * (1 / 3) * (1 / 2) / (1 / 3 + 1 / 2))


def test_chance_is_the_mean_over_every_order():
    marks = reference([1, 1, 0, 0, 1, 0])
    every = [measures(np.array(order, dtype=float), marks, 2) for order in permutations(range(6))]
    expected, found = np.mean(every, axis=0), chance(marks, 2)
    assert found[:-1] == pytest.approx(expected[:-1], abs=1e-9)
    assert found[-1] == pytest.approx(expected[-1], abs=0.05)


@pytest.mark.parametrize("weights", [[0, 0, 0], [2, 2, 2]])
def test_constant_marks_are_undefined_and_never_zero(weights):
    assert np.isnan(measures(np.array([1.0, 2, 3]), reference(weights), 1)).all()


def test_an_expert_is_never_compared_with_their_own_marks():
    opposite = np.array([[1.0, 1, 0, 0], [0, 0, 1, 1]])
    assert named(ExpertPanel(opposite, one_segment(4), {1: 0.5}).each_other())[
        "Spearman"
    ] == pytest.approx(-1)
    alone = ExpertPanel(opposite[:1], one_segment(4), {1: 0.5})
    assert np.isnan(alone.each_other()).all()
    assert alone.method(opposite[0]) == pytest.approx(1)


def test_alpha_matches_the_krippendorff_package_when_experts_saw_different_responses():
    rng = np.random.default_rng(0)
    matrix = (rng.integers(0, 3, 40) + rng.integers(0, 2, (3, 40))).astype(float)
    matrix[0, :10] = matrix[1, 10:20] = matrix[1:, 30:] = np.nan
    responses = [part[np.isfinite(part[:, 0])] for part in np.split(matrix, 4, axis=1)]
    expected = krippendorff.alpha(matrix, level_of_measurement="interval")
    assert krippendorff_alpha(responses).value == pytest.approx(expected)
    assert np.isnan(krippendorff_alpha([np.ones((2, 5))]).value)
    assert np.isnan(krippendorff_alpha([matrix[:1, 20:]]).value)


def test_experts_with_no_response_in_common_have_no_figure():
    up = np.array([0.0, 1, 2])
    names, matrix = pairwise([{"A": up, "B": -up}, {"A": up, "C": up}])
    assert names == ["A", "B", "C"]
    assert matrix[0] == pytest.approx([1, -1, 1])
    assert np.isnan(matrix[1, 2])


def test_differences_that_are_only_rounding_are_ties():
    exact, marks = np.array([1, 1, 0, 0, 0, 0.0]), reference([1, 0.5, 0.5, 0, 0, 0])
    blurred = exact + 1e-16 * np.array([-3, 4, -2, 5, 1, 2])
    assert measures(blurred, marks, 2) == pytest.approx(measures(exact, marks, 2))
    assert named(measures(blurred, marks, 2))["Spearman"] == pytest.approx(
        stats.spearmanr(exact, marks.weights).statistic
    )


def test_a_mark_that_lowers_is_a_mark_and_its_direction_counts():
    panel = ExpertPanel(np.array([[1.0, 0, 0, -1]]), one_segment(4), {1: 0.25, -1: 0.25})
    right, silent, wrong = ([2, 0.1, 0, last] for last in (-2, 0.05, 1))
    precision = [
        named(panel.method(np.array(v)))["Average precision"] for v in (right, silent, wrong)
    ]
    assert precision == pytest.approx([1, (1 + 1 / 2) / 2, (1 + 1 / 3) / 2])
    only_lowers = ExpertPanel(np.array([[0, 0, 0, -1.0]]), one_segment(4), {1: 0, -1: 0.25})
    assert named(only_lowers.method(np.array(right)))["Top-k precision"] == 1
