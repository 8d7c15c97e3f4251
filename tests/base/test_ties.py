import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xai_core.base.ties import step_of, tied


@given(st.lists(st.integers(-3, 3), min_size=1), st.integers(0, 99))
def test_rounding_errors_leave_the_order_and_the_zeros_of_the_exact_values(exact, seed):
    blurred = np.array(exact) / 3 + np.random.default_rng(seed).normal(0, 1e-15, len(exact))
    found = tied(blurred, 1)
    assert (np.sign(found[:, None] - found) == np.sign(np.subtract.outer(exact, exact))).all()
    assert (np.sign(found) == np.sign(exact)).all()


@pytest.mark.parametrize(
    ("scores", "step"),
    [([3, 3], 1), ([1, 5], 1), ([70, 85, 100], 5), ([2, 3.5, 4], 0.5), ([0.3], 0)],
)
def test_the_step_of_a_scale(scores, step):
    assert step_of(scores) == step
