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

    def scale(variance: float, diagonal: Floats) -> float:
        typical = float(np.mean(diagonal * weights))
        return variance / typical if typical > 0 else 0.0

    # The tables are masks by masks, so they are built once and changed in place.
    covariance, values = _interactions(masks, tilt)
    interaction = scale(_INTERACTION, np.diag(covariance))
    length, drift = scale(_LENGTH, tilt**2), scale(_DRIFT, (rows**2).sum(axis=1))
    factors = np.column_stack([length**0.5 * tilt, drift**0.5 * rows])
    by_size = factors @ factors.T
    for size in np.unique(sizes):
        by_size[sizes == size] *= likeness[size, sizes]
    covariance *= interaction
    covariance += by_size
    # Length favours no unit, so it moves no value.
    drifted = rows.T * likeness[1:].mean(axis=0)[sizes]
    return Prior(covariance, interaction * values + drift * drifted)


def _interactions(masks: Masks, tilt: Floats) -> Prior:
    """The odd terms, from the third on, of the product of 1 + step·x·y over the units."""
    units = masks.shape[1]
    step = _DEPTH / units
    signs = np.vstack([2.0 * masks - 1, np.ones(units)])
    overlaps = 2 * np.arange(units + 1) - units
    odd_terms = (1 - step**2) ** (units / 2) * np.sinh(np.arctanh(step) * overlaps)
    small = signs.astype(np.float32)
    agreements = (small @ small.T).astype(np.int16)
    agreements += units
    agreements //= 2
    kernel = (odd_terms - step * overlaps)[agreements]
    # A product game's Shapley values are an integral along the diagonal (Owen 1972). It takes one
    # value for a mask's kept units and one for the rest.
    nodes, node_weights = np.polynomial.legendre.leggauss(8)
    sizes = (signs > 0).sum(axis=1, keepdims=True)
    up, down = 1 + step * nodes, 1 - step * nodes
    product = up**sizes * down ** (units - sizes)
    kept, rest = ((product / own - 1) @ node_weights * step / 2 for own in (up, down))
    values = np.where(signs > 0, kept[:, None], -rest[:, None])

    # The fit's targets leave out each mask's share of the total, which is the last row here.
    values = (values[:-1] - tilt[:, None] * values[-1]).T
    with_total = kernel[-1, :-1] - kernel[-1, -1] / 2 * tilt
    covariance = np.column_stack([tilt, with_total]) @ -np.vstack([with_total, tilt])
    covariance += kernel[:-1, :-1]
    return Prior(covariance, values - values.mean(axis=0))
