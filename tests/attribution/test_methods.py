import json
from unittest.mock import patch

import numpy as np
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from lime.lime_base import LimeBase
from scipy.optimize import approx_fprime
from scipy.stats import chisquare
from sklearn.metrics import pairwise_distances

from tests.support.games import additive, curved_table, shapley_by_definition, table_scorer, text_of
from xai_core import explain
from xai_core.attribution.methods.kernel_shap import KernelShap
from xai_core.attribution.methods.learned_surrogate import GaussianProcess
from xai_core.attribution.methods.lime import Lime
from xai_core.attribution.methods.surrogate import prior_for

SHAPLEY = ["kernel_shap", "shapley_sampling"]
PERTURBING = [*SHAPLEY, "leave_one_out", "lime"]


@pytest.mark.parametrize("method", SHAPLEY)
@pytest.mark.parametrize("units", [1, 2, 3, 6, 7])
def test_shapley_values_are_exact_when_the_budget_allows(method, units):
    table = curved_table(units, seed=units)
    e = explain(text_of(units), table_scorer(table), method, "word", 2**units)
    assert e.values == pytest.approx(shapley_by_definition(table))
    assert e.exact and e.calls == 2**units and not any(e.stderr)


def test_kernel_shap_agrees_with_the_shap_package():
    table = curved_table(8, seed=1)
    explainer = shap.KernelExplainer(
        lambda m: table[(m @ 2 ** np.arange(8)).astype(int)], np.zeros((1, 8))
    )
    theirs = explainer.shap_values(np.ones(8), nsamples=256, l1_reg=0, silent=True)
    assert explain(text_of(8), table_scorer(table), budget=256).values == pytest.approx(theirs)


def test_lime_agrees_with_the_lime_package_on_the_same_masks():
    table, units, budget = curved_table(9, seed=2), 9, 200

    masks = np.vstack([np.ones(units), Lime().design(units, budget - 2, np.random.default_rng(5))])
    scores = table[(masks @ 2 ** np.arange(units)).astype(int)]
    distances = 100 * pairwise_distances(masks, masks[:1], metric="cosine").ravel()
    theirs = LimeBase(lambda d: np.sqrt(np.exp(-(d**2) / 25**2))).explain_instance_with_data(
        masks, scores[:, None], distances, 0, units, feature_selection="none"
    )[1]
    ours = explain(text_of(units), table_scorer(table), "lime", "word", budget, 5)
    assert ours.values == pytest.approx([value for _, value in sorted(theirs)])


def test_leave_one_out_misses_redundancy_and_shapley_does_not():
    def either(texts):
        return [float("sorry" in text) for text in texts]

    assert explain("sorry so sorry", either, "leave_one_out").values == (0, 0, 0)
    assert explain("sorry so sorry", either).values == pytest.approx([0.5, 0, 0.5])


@given(st.sampled_from(PERTURBING), st.integers(1, 11), st.integers(14, 300), st.integers(0, 99))
def test_the_budget_holds_and_the_seed_decides(method, units, budget, seed):
    scorer, seen = table_scorer(curved_table(units, seed)), []

    def counting(texts):
        seen.extend(texts)
        return scorer(texts)

    e = explain(text_of(units), counting, method, "word", budget, seed)
    assert e.calls == len(seen) == len(set(seen)) <= budget
    assert e.values == explain(text_of(units), scorer, method, "word", budget, seed).values
    if method in SHAPLEY:
        assert sum(e.values) == pytest.approx(e.score - e.baseline)


@pytest.mark.parametrize("method", [*SHAPLEY, "leave_one_out"])
def test_an_additive_scorer_gives_back_its_weights(method):
    weights = np.random.default_rng(0).normal(size=70)
    e = explain(text_of(70), additive(weights), method, "word", 600)
    assert e.values == pytest.approx(weights)


def assert_intervals_fit(text, scorer, exact, method, budget):
    """They hold the exact value, and are less than twice as wide as the errors call for."""
    runs = [explain(text, scorer, method, "word", budget, seed) for seed in range(40)]
    errors, stderr = np.array([e.values - exact for e in runs]), np.array([e.stderr for e in runs])
    assert np.mean(np.abs(errors) <= 1.96 * stderr) >= 0.9
    assert np.mean(stderr**2) < 2**2 * np.mean(errors**2)


@pytest.mark.parametrize("method", SHAPLEY)
@pytest.mark.parametrize("budget", [96, 400])
def test_intervals_cover_a_real_model_game(public_data, method, budget):
    game = json.loads((public_data / "games/service.json").read_text())
    scorer = table_scorer(game["scores"], game["words"])
    exact = shapley_by_definition(game["scores"])
    assert_intervals_fit(" ".join(game["words"]), scorer, exact, method, budget)


@pytest.mark.parametrize("method", SHAPLEY)
@pytest.mark.parametrize(
    "table",
    [curved_table(11, seed=3), np.random.default_rng(0).normal(size=2**11)],
    ids=["smooth", "erratic"],
)
def test_intervals_cover_a_made_up_game(method, table):
    exact = shapley_by_definition(table)
    assert_intervals_fit(text_of(11), table_scorer(table), exact, method, 176)


@given(st.integers(3, 40), st.integers(4, 150), st.integers(0, 99))
def test_balancing_keeps_each_size_and_repeats_no_mask(units, count, seed):
    masks = KernelShap().design(units, count, np.random.default_rng(seed))
    with patch("xai_core.attribution.methods.balance._MOST_UNITS", 0):
        drawn = KernelShap().design(units, count, np.random.default_rng(seed))
    assert len(np.unique(masks, axis=0)) == len(masks) and (masks[::2] != masks[1::2]).all()
    assert (masks.sum(axis=1) == drawn.sum(axis=1)).all()


def test_balancing_lowers_the_error_and_favours_no_unit():
    table = curved_table(10, seed=4)

    def errors():
        runs = [explain(text_of(10), table_scorer(table), budget=80, seed=s) for s in range(40)]
        return np.array([e.values for e in runs]) - shapley_by_definition(table)

    with patch("xai_core.attribution.methods.balance._MOST_UNITS", 0):
        at_random = errors()
    assert np.mean(errors() ** 2) < 0.75 * np.mean(at_random**2)
    firsts = np.vstack(
        [KernelShap().design(9, 20, np.random.default_rng(s))[::2] for s in range(200)]
    )
    assert chisquare(firsts.sum(axis=0)).pvalue > 0.01


@pytest.mark.parametrize("units", [5, 8])
def test_the_surrogate_knows_its_own_shapley_values(units):
    every = ((np.arange(1, 2**units - 1)[:, None] >> np.arange(units)) & 1).astype(bool)
    signs = 2.0 * every - 1
    tilt = signs.mean(axis=1)
    prior = prior_for(every, signs - tilt[:, None], tilt, np.ones(len(every)), np.arange(units))
    for column in (0, 6, 21):
        game = np.r_[0, prior.covariance[column], 0] / 2
        assert prior.values[:, column] == pytest.approx(shapley_by_definition(game), abs=1e-9)


def process_over_every_selection(units):
    rng = np.random.default_rng(units)
    every = ((np.arange(2**units)[:, None] >> np.arange(units)) & 1).astype(bool)
    process = GaussianProcess(every, rng.normal(size=units))
    return process, rng.normal(size=process.settings)


@pytest.mark.parametrize("units", [4, 7])
def test_the_learned_surrogate_knows_its_own_shapley_values(units):
    process, settings = process_over_every_selection(units)
    shape = process.shape(settings)
    games, values = process.covariance(shape)[0], process.values(shape)
    for column in (1, 6, 13, 2**units - 1):
        exact = shapley_by_definition(games[column])
        assert values[:, column] == pytest.approx(exact - exact.mean(), abs=1e-9)


def test_the_learned_surrogate_knows_how_far_its_values_vary():
    process, settings = process_over_every_selection(6)
    shape = process.shape(settings)
    games = np.linalg.cholesky(process.covariance(shape)[0])
    values = np.array([shapley_by_definition(game) for game in games.T])
    spread = ((values - values.mean(axis=1, keepdims=True)) ** 2).sum(axis=0)
    assert process.variances(shape) == pytest.approx(spread)


@pytest.mark.parametrize(("units", "budget"), [(6, 64), (8, 61), (9, 200), (12, 300), (40, 400)])
@pytest.mark.parametrize("seed", [0, 7])
def test_the_plain_estimator_gives_shaps_values_for_the_same_seed(units, budget, seed):
    weights = np.random.default_rng(units).normal(size=units)
    explainer = shap.KernelExplainer(lambda m: np.tanh(m @ weights), np.zeros((1, units)))
    np.random.seed(seed)
    theirs = explainer.shap_values(np.ones(units), nsamples=budget - 2, l1_reg=0, silent=True)

    def curved(texts):
        return np.tanh(additive(weights, 0)(texts))

    ours = explain(text_of(units), curved, "plain_kernel_shap", "word", budget, seed)
    assert ours.values == pytest.approx(theirs, abs=1e-8)


def test_learning_follows_the_true_gradient():
    process, settings = process_over_every_selection(5)
    scores = curved_table(5, seed=0) - 3
    numeric = approx_fprime(settings, lambda at: process.surprise(at, scores)[0], 1e-6)
    assert process.surprise(settings, scores)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)


def test_learning_lowers_the_error_when_a_few_units_act_together():
    kept = (np.arange(2**12)[:, None] >> np.arange(12)) & 1
    table = kept[:, :4].prod(axis=1) + kept @ np.linspace(-0.05, 0.05, 12)

    def error():
        runs = [explain(text_of(12), table_scorer(table), budget=96, seed=s) for s in range(10)]
        return np.mean((np.array([e.values for e in runs]) - shapley_by_definition(table)) ** 2)

    with patch("xai_core.attribution.methods.kernel_shap._MOST_TEXTS_FOR_LEARNING", 0):
        unlearned = error()
    assert error() < unlearned / 2


@pytest.mark.parametrize("factor", [1e-6, -1e6])
def test_values_follow_the_scale_of_the_scores(factor):
    table = curved_table(10, seed=5)
    e, scaled = (explain(text_of(10), table_scorer(t), budget=80) for t in (table, factor * table))
    assert np.array(scaled.values) / factor == pytest.approx(e.values, abs=1e-6)
    assert np.array(scaled.stderr) / abs(factor) == pytest.approx(e.stderr, abs=1e-6)


@pytest.mark.parametrize("odd_one", [0, 1, -1], ids=["empty", "one word", "whole"])
def test_a_score_that_changes_for_one_text_alone_is_explained(odd_one):
    table = np.ones(2**9)
    table[odd_one] = 5
    e = explain(text_of(9), table_scorer(table), budget=200)
    assert e.values == pytest.approx(shapley_by_definition(table), abs=0.05)
