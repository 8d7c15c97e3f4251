"""A model of what a straight line misses in a score, whose own Shapley values are known.

Fitted beside KernelSHAP's line, it is a control variate: it takes up error that would otherwise
look like noise. It is a Gaussian process over the difference between a mask's score and its
complement's, with three parts: an effect of length, values that drift with length, and
interactions of three or more units. The constants were tuned on the games in benchmarks/peers.
"""

from typing import NamedTuple

import numpy as np

from xai_core.perturbation import Masks
from xai_core.scorers.base import Floats

# Each part's variance, as a multiple of what is left unexplained.
_LENGTH, _DRIFT, _INTERACTION = 15.0, 8.0, 10.0
# How far likeness between sizes reaches, where all sizes span 1.
_REACH = 1.5
# Larger gives more weight to interactions of five and more units.
_DEPTH = 2.6


class Prior(NamedTuple):
    # [masks, masks]
    covariance: Floats
    # [units, masks]: the Shapley values of the game that each column of `covariance` defines.
    values: Floats


def prior_for(masks: Masks, rows: Floats, tilt: Floats, weights: Floats) -> Prior:
    """`rows` and `tilt` are each mask's ±1 coding, split into its zero-sum part and its mean."""
    units, sizes = masks.shape[1], masks.sum(axis=1)
    every = np.arange(units)
    place = np.log(np.minimum(every, units - every).clip(1)) / np.log(units / 2)
    likeness = np.exp(-np.abs(place[:, None] - place) / _REACH)
    alike = likeness[np.ix_(sizes, sizes)]
    parts = [
        # Length favours no unit, so it moves no value.
        (_LENGTH, Prior(np.outer(tilt, tilt) * alike, np.zeros_like(rows.T))),
        (_DRIFT, Prior(rows @ rows.T * alike, rows.T * likeness[1:].mean(axis=0)[sizes])),
        (_INTERACTION, _interactions(masks, tilt)),
    ]
    total = Prior(np.zeros_like(alike), np.zeros_like(rows.T))
    for variance, part in parts:
        if (typical := np.mean(np.diag(part.covariance) * weights)) > 0:
            total.covariance[:] += variance / typical * part.covariance
            total.values[:] += variance / typical * part.values
    return total


def _interactions(masks: Masks, tilt: Floats) -> Prior:
    """The odd terms, from the third on, of the product of 1 + step·x·y over the units."""
    units = masks.shape[1]
    step = _DEPTH / units
    signs = np.vstack([2.0 * masks - 1, np.ones(units)])
    overlap = signs @ signs.T
    kernel = (1 - step**2) ** (units / 2) * np.sinh(np.arctanh(step) * overlap) - step * overlap
    # A product game's Shapley values are an integral along the diagonal (Owen 1972).
    values = np.zeros_like(signs)
    for node, weight in zip(*np.polynomial.legendre.leggauss(8), strict=True):
        factors = 1 + step * node * signs
        values += weight / 2 * step * signs * (factors.prod(axis=1, keepdims=True) / factors - 1)

    def less_the_total(table: Floats) -> Floats:
        return np.asarray(table[:-1] - tilt[:, None] * table[-1])

    values = less_the_total(values).T
    return Prior(less_the_total(less_the_total(kernel).T), values - values.mean(axis=0))
