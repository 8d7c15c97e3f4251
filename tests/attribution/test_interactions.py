from itertools import combinations
from math import factorial

import numpy as np
import pytest

from tests.support.games import curved_table, table_scorer, text_of
from xai_core import explain
from xai_core.attribution.interactions import interactions


def index_by_definition(table):
    units, values = int(np.log2(len(table))), []
    for i, j in combinations(range(units), 2):
        a, b, total = 1 << i, 1 << j, 0
        for rest in (s for s in range(len(table)) if not s & (a | b)):
            size = rest.bit_count()
            weight = factorial(size) * factorial(units - size - 2) / factorial(units - 1)
            total += weight * (
                table[rest | a | b] - table[rest | a] - table[rest | b] + table[rest]
            )
        values.append(total)
    return np.array(values)


def found_for(table, budget=None, seed=0):
    scorer = table_scorer(table)
    e = explain(text_of(int(np.log2(len(table)))), scorer, "leave_one_out", "word", seed=seed)
    return interactions(e, scorer, budget=budget)


@pytest.mark.parametrize("units", [2, 3, 6, 7])
def test_the_index_is_exact_when_every_selection_is_scored(units):
    table = curved_table(units, units)
    found = found_for(table)
    assert found.exact and found.values == pytest.approx(index_by_definition(table), abs=1e-9)


def test_sampled_intervals_cover_the_exact_index():
    covered = []
    for game in range(4):
        table = curved_table(11, game)
        exact = index_by_definition(table)
        for seed in range(5):
            found = found_for(table, seed=seed)
            covered.append(np.abs(found.values - exact) <= 1.96 * np.array(found.stderr))
    assert 0.88 <= np.mean(covered) <= 0.99


def test_only_a_planted_pair_is_called_clear():
    table = np.array([s.bit_count() + 2.0 * (s & 5 == 5) for s in range(2**12)])
    found = found_for(table)
    assert [pair for pair, clear in zip(found.pairs, found.clear, strict=True) if clear] == [(0, 2)]
