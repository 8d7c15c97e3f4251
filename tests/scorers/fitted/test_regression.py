import shutil

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tests.conftest import ROOT
from xai_core.scorers.fitted.regression import PENALTIES, Features, Regression, grams_of, ridge


def features_of(texts):
    angles = np.array([len(text) / 20 for text in texts])
    return Features(np.column_stack([np.cos(angles), np.sin(angles)]), grams_of(texts))


@pytest.mark.parametrize("seed", range(4))
def test_the_penalty_is_the_one_that_leave_one_out_prefers(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(25, 6))
    kernel, targets = rows @ rows.T, rows[:, 0] + seed * rng.normal(size=25)
    models = {own: KernelRidge(own, kernel="precomputed") for own in PENALTIES}
    theirs = {a: cross_val_predict(m, kernel, targets, cv=LeaveOneOut()) for a, m in models.items()}
    weights, left_out, penalty = ridge(kernel, targets)
    assert penalty == min(theirs, key=lambda own: np.square(theirs[own] - targets).sum())
    assert left_out == pytest.approx(theirs[penalty])
    assert weights == pytest.approx(models[penalty].fit(kernel, targets).dual_coef_)


@pytest.mark.parametrize("scale", [1, 20])
def test_unseen_scores_have_the_raters_mean_and_spread(scale):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2400, 5))
    given = scale * (3 + rows[:, 0] + rng.normal(size=2400))
    found = Regression.fit(Features(rows[:400]), given[:400]).predict(Features(rows[400:]))
    assert (found.mean(), found.std()) == pytest.approx((given.mean(), given.std()), rel=0.08)


def test_a_stored_regression_gives_the_scores_that_it_gave(tmp_path):
    shutil.copy(ROOT / "tests/stored/regression-2.safetensors", tmp_path / "regression.safetensors")
    found = Regression.load(tmp_path).predict(
        features_of(["I fixed it, and listened.", "I shouted"])
    )
    assert found == pytest.approx([7.57848, 1.12438], abs=1e-5)
