import pytest

from xai_core.metrics.intervals import Statistic
from xai_core.views.words.phrases import points_more_or_less, why_undecided


def gap(value, low, high):
    return Statistic(value=value, low=low, high=high, n=12)


@pytest.mark.parametrize(
    ("figures", "way", "margin"),
    [
        ((-0.87, -1.37, -0.44), "0.87 points less", "0.44 and 1.37"),
        ((0.87, 0.44, 1.37), "0.87 points more", "0.44 and 1.37"),
        ((-0.2, -0.5, 0.1), "0.20 points less", "0.50 less and 0.10 more"),
        ((0.2, -0.1, 0.5), "0.20 points more", "0.10 less and 0.50 more"),
    ],
)
def test_a_gap_is_said_with_its_direction_and_no_sign(figures, way, margin):
    assert points_more_or_less(gap(*figures)) == f"{way} on average (likely between {margin})"


def test_an_undecided_gap_whose_margin_leaves_out_zero_says_why():
    assert "could still be chance" in why_undecided(gap(-0.87, -1.37, -0.44), is_large=True)
    assert "too little to matter" in why_undecided(gap(-0.1, -0.3, -0.01), is_large=False)
    assert why_undecided(gap(-0.87, -1.8, 0.1), is_large=True) == ""
