from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.games import additive, curved_table, table_scorer, text_of
from xai_core import Faithfulness, XaiError, explain, faithfulness


def test_eraser_measures_on_a_case_worked_by_hand():
    scorer = additive([5, -4, 3, 2, 1, 0, 0, 0, 0, -1])
    e = explain(text_of(10), scorer, "leave_one_out")
    f = faithfulness(e, scorer)
    assert f.bins == (1, 1, 1, 2, 5)
    assert f.comprehensiveness == pytest.approx((5 + 5 + 5 + 8 + 11) / 5)
    assert f.sufficiency == pytest.approx((1 + 1 + 1 - 2 - 5) / 5)
    assert (f.removing.normalised, f.keeping.normalised) == pytest.approx((1, 0))
    assert f.beats_chance and f.limits_exact
    assert Faithfulness.from_json(f.to_json()) == f
    lowered = faithfulness(e, scorer, direction="lowered")
    assert lowered.comprehensiveness == pytest.approx((4 + 4 + 4 + 5 + 5) / 5)


def test_exact_limits_match_trying_every_order():
    table = curved_table(6, seed=4)
    f = faithfulness(explain(text_of(6), table_scorer(table)), table_scorer(table))
    tops = np.array([[sum(1 << i for i in o[:k]) for k in f.bins] for o in permutations(range(6))])
    for aopc, kept in ((f.removing, 63 - tops), (f.keeping, tops)):
        every = (table[63] - table[kept]).mean(axis=1)
        assert (aopc.lower, aopc.upper) == pytest.approx((every.min(), every.max()))


def test_the_search_finds_the_best_order_that_a_poor_explanation_missed():
    weights = np.random.default_rng(0).normal(size=25)
    e = explain(text_of(25), additive(weights), "leave_one_out")
    f = faithfulness(e.model_copy(update={"values": tuple(-weights)}), additive(weights))
    best = np.sort(weights)[::-1].cumsum()[np.array(f.bins) - 1].mean()
    assert f.removing.upper == pytest.approx(best, rel=0.02)
    assert f.beats_chance is False and not f.limits_exact


def test_random_explanations_rarely_beat_chance():
    scorer = table_scorer(curved_table(9, seed=0))
    e, rng = explain(text_of(9), scorer, "leave_one_out"), np.random.default_rng(0)
    fakes = [e.model_copy(update={"values": tuple(rng.normal(size=9))}) for _ in range(60)]
    wins = [
        faithfulness(fake, scorer, budget=150, seed=n).beats_chance for n, fake in enumerate(fakes)
    ]
    assert sum(wins) <= 8


@given(st.integers(1, 14), st.integers(30, 260), st.integers(0, 50))
def test_the_budget_holds_and_the_limits_bound_the_value(units, budget, seed):
    scorer = table_scorer(curved_table(units, seed))
    e = explain(text_of(units), scorer, "leave_one_out")
    f = faithfulness(e, scorer, budget=budget)
    assert f.calls <= budget
    assert f.deletion.scores[0] == f.insertion.scores[-1] == e.score
    for aopc in (f.removing, f.keeping):
        assert aopc.lower - 1e-9 <= aopc.value <= aopc.upper + 1e-9


@pytest.mark.parametrize(
    ("weights", "reason"), [([3, 2, 1], "so few parts"), ([0] * 9, "falls the same way whichever")]
)
def test_no_verdict_where_chance_cannot_be_beaten(weights, reason):
    f = faithfulness(explain(text_of(len(weights)), additive(weights)), additive(weights))
    assert f.beats_chance is None and reason in f.undecided


def test_too_small_a_budget_is_refused():
    scorer = additive(range(9))
    with pytest.raises(XaiError, match="at least 18"):
        faithfulness(explain(text_of(9), scorer), scorer, budget=5)
