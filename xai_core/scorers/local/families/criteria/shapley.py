"""Exact Shapley values of passages, from their strengths and with no further reading."""

import numpy as np
import torch
from scipy.special import comb
from torch import Tensor

from xai_core.base.arrays import Floats
from xai_core.scorers.local.families.criteria.formula import Formula

# Every selection of passages is worked out, so each one more doubles the time and the memory.
MOST_PASSAGES = 18


def shapley_values(formula: Formula, strengths: Tensor) -> Floats:
    """[passages, criteria] -> [passages], as shares of the scale"""
    best = strengths.new_zeros(1, strengths.shape[1])
    second = torch.zeros_like(best)
    # Selection number n holds the passages whose bits are set in n.
    for row in strengths:
        second = torch.cat([second, torch.maximum(second, torch.minimum(best, row))])
        best = torch.cat([best, torch.maximum(best, row)])
    shares = formula.share(formula.credits(best, second)).numpy()

    count = len(strengths)
    selections = np.arange(2**count)
    weight_by_size = 1 / (count * comb(count - 1, np.arange(count)))
    values = []
    for bit in 2 ** np.arange(count):
        without = selections[selections & bit == 0]
        gains = shares[without + bit] - shares[without]
        values.append(gains @ weight_by_size[np.bitwise_count(without)])
    return np.array(values)
