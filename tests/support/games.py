"""Scorers whose attributions are known."""

from itertools import combinations
from math import factorial

import numpy as np


def text_of(units):
    return " ".join(f"w{i}" for i in range(units))


def table_scorer(table, words=None):
    """Bit i of the table's index keeps word i."""
    words = words or text_of(int(np.log2(len(table)))).split()
    return lambda texts: [table[sum(1 << words.index(w) for w in text.split())] for text in texts]


def additive(weights, intercept=1.0):
    return lambda texts: [intercept + sum(weights[int(w[1:])] for w in t.split()) for t in texts]


def curved_table(units, seed):
    """A saturating score with interactions, as language models give."""
    rng = np.random.default_rng(seed)
    kept = (np.arange(2**units)[:, None] >> np.arange(units)) & 1
    hidden = np.tanh((kept - 0.5) @ rng.normal(size=(units, 6)) + rng.normal(size=6))
    return 3 + hidden @ rng.normal(size=6)


def shapley_by_definition(table):
    units = int(np.log2(len(table)))
    values = np.zeros(units)
    for unit in range(units):
        others = [i for i in range(units) if i != unit]
        for size in range(units):
            weight = factorial(size) * factorial(units - size - 1) / factorial(units)
            for group in combinations(others, size):
                index = sum(1 << i for i in group)
                values[unit] += weight * (table[index | 1 << unit] - table[index])
    return values
